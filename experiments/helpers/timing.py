"""What the launchers that measure a device share."""

import resource
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from typing import Any

import jax

import firejax.training
import tmjax.training

# Each model's trainer, and the settings that `train` starts from.
DEFAULTS: dict[str, tuple[Any, Any]] = {
    "tm": (tmjax.training.AnyOfTrainer, tmjax.TMSettings()),
    "paper": (tmjax.training.PaperTrainer, tmjax.PAPER),
    "fire": (firejax.training.FireTrainer, firejax.FireSettings()),
}


def watch_compiling() -> list[Sequence[float]]:
    """A list that gets the start and stop, by `time.time`, of all tracing and compiling."""
    spans: list[Sequence[float]] = []
    jax.monitoring.register_event_time_span_listener(
        lambda event, *span, **_: spans.append(span) if "/compile/" in event else None
    )
    return spans


def covered(spans: list[Sequence[float]]) -> float:
    """The length of the union of spans of time. Tracing is reported again for inner functions."""
    total, reached = 0.0, 0.0
    for start, stop in sorted(map(tuple, spans)):
        total, reached = total + max(stop - max(start, reached), 0), max(reached, stop)
    return total


def peak_bytes() -> int:
    """Of the first device, or on a CPU of the whole process."""
    if stats := jax.local_devices()[0].memory_stats():
        return stats["peak_bytes_in_use"]
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 ** (sys.platform != "darwin")


def in_new_process(function: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """Each case starts with nothing compiled or allocated, and may run out of memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            return pool.submit(function, *arguments).result()
        except (BrokenProcessPool, jax.errors.JaxRuntimeError) as error:
            return {"error": str(error)}
