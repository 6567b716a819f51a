"""Runs NumPy, SciPy and polars, which release the interpreter's lock, on several cores."""

import collections
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

_WORKERS = min(os.cpu_count() or 1, 8)


def in_threads(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Like `Executor.map`, but it bounds the items and results that wait in memory."""
    running = collections.deque[Future[Any]]()
    with ThreadPoolExecutor(_WORKERS) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * _WORKERS:
                yield running.popleft().result()
        yield from (job.result() for job in running)
