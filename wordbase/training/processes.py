"""The processes of one run, of which the first leads: it alone touches the work folder.

Every process must make these calls in the same order. For one process they cost nothing.
"""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh

from wordbase.arrays.sharding import AXIS
from wordbase.errors import InputError


def connect(coordinator: str | None, processes: int | None, process: int | None) -> None:
    """Joins the other processes, if any. With `auto`, JAX asks Slurm, Open MPI or a TPU pod."""
    options: dict[str, Any] = {}
    if coordinator not in (None, "auto") or processes is not None or process is not None:
        if ":" not in (coordinator or "") or processes is None or process is None:
            raise InputError("Give all of --coordinator=HOST:PORT, --processes and --process.")
        options = {"num_processes": processes, "process_id": process}
        # JAX would listen on every interface, even for a run on loopback.
        options |= {"coordinator_address": coordinator, "coordinator_bind_address": coordinator}
        # Under Slurm, JAX would still give each process only the GPU of its SLURM_LOCALID.
        options["cluster_detection_method"] = "deactivate"
    try:
        if coordinator:
            jax.distributed.initialize(**options)
    except (ValueError, RuntimeError) as error:
        raise InputError(f"Cannot join the processes at {coordinator}: {error}") from error


@contextlib.contextmanager
def leaving_on_failure() -> Iterator[None]:
    """Exits at once on a crash. At a normal exit, JAX waits minutes for a process that is gone."""
    try:
        yield
    except InputError, OSError:
        raise  # All the processes have heard of it.
    except (Exception, KeyboardInterrupt) as error:
        if jax.process_count() == 1:
            raise
        cause = " ".join(repr(error).split())
        print(
            f"A process stopped: {cause}. Start them all again to resume.",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)


def mesh(devices: int) -> Mesh:
    """That many devices of each process, or all for 0."""
    found = [jax.local_devices(process) for process in range(jax.process_count())]
    if devices > (fewest := min(map(len, found))):
        raise InputError(
            f"devices={devices}, but JAX sees {fewest} in a process. Lower it, or on a CPU set "
            "JAX_NUM_CPU_DEVICES."
        )
    return Mesh([device for own in found for device in own[: devices or None]], AXIS)


def is_leader() -> bool:
    return jax.process_index() == 0


def all_gather(value: Any) -> list[Any]:
    """Each process's `value`, which must suit JSON, the leader's first."""
    if jax.process_count() == 1:
        return [value]
    text = json.dumps(value).encode()
    width = multihost_utils.process_allgather(len(text)).max()
    rows = multihost_utils.process_allgather(np.frombuffer(text.ljust(width), np.uint8))
    return [json.loads(row.tobytes()) for row in rows]


def require_same(value: Any, what: str) -> None:
    first, *others = all_gather(value)
    for number, other in enumerate(others, start=1):
        if other != first:
            raise InputError(f"Processes 0 and {number} differ in their {what}. Give all the same.")


@contextlib.contextmanager
def errors_shared() -> Iterator[None]:
    """Raises an error of one process in all of them, which would otherwise wait for it for ever."""
    try:
        yield
    except (InputError, OSError) as error:
        all_gather(str(error))
        raise
    for number, fault in enumerate(all_gather(None)):
        if fault is not None:
            raise InputError(f"Process {number} stopped: {fault}")
