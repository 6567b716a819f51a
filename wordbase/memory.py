"""How much memory this process may use."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

_LARGEST_THRESHOLD = 31 << 20  # Just under glibc's limit of 32 MB.
JAX_BYTES = 600_000_000  # For its compiler and its threads, however small the model.
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


class Limit(NamedTuple):
    """`size` bytes, of which `used` are taken. It prints as the end of a sentence."""

    size: float
    used: float
    source: str

    def __str__(self) -> str:
        taken = f", of which {gigabytes(self.used)} is in use" if self.used else ""
        return f"{self.source} {gigabytes(self.size)}{taken}"

    @property
    def free(self) -> float:
        return self.size - self.used


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.{1 if size < 1e10 else 0}f} GB"


def tightest() -> Limit:
    """Of the machine's memory, a container's or a job's share of it, and `ulimit`."""
    installed = Limit(psutil.virtual_memory().total, 0, "this machine has")
    limits = [installed, *_cgroup_limits(), *_resource_limits()]
    return min(limits, key=lambda limit: limit.free)


def _resource_limits() -> Iterator[Limit]:
    if psutil.LINUX:  # Other systems hardly enforce them.
        process = psutil.Process()
        usage = process.memory_info()
        for kind, used in ((psutil.RLIMIT_DATA, usage.data), (psutil.RLIMIT_AS, usage.vms)):
            if (size := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield Limit(size, used, "this process's resource limit (ulimit) is")


def _cgroup_limits() -> Iterator[Limit]:
    """The limit of any group above ours holds for ours too."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # Version 1, or 2.
        for group in (Path(path), *Path(path).parents):
            with contextlib.suppress(OSError, ValueError):  # No such group here, or "max".
                size = int((_CGROUPS / controllers / group.relative_to("/") / name).read_text())
                usage = psutil.Process().memory_info()
                yield Limit(size, usage.rss - usage.shared, "this container or job (cgroup) has")


def reuse_large_blocks() -> None:
    """Makes glibc keep freed blocks of up to 31 MB for reuse. Other allocators ignore it.

    glibc maps every block above a threshold afresh, so temporary arrays cause page faults
    each time. Freeing one large block raises the threshold to its size, for the whole process.
    """
    np.empty(_LARGEST_THRESHOLD, np.uint8)
