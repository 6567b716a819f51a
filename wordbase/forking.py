"""polars, JAX and OpenMP keep threads, for which a forked process would wait for ever."""

import os

from wordbase.errors import InputError

_IMPORTED_BY = os.getpid()
_users: set[int] = set()


def openmp_threads() -> int | None:
    """The limit for `threadpool_limits`. On one thread, OpenMP waits for no other."""
    return None if os.getpid() == _IMPORTED_BY else 1


def is_stranded() -> bool:
    """Whether this is a fork of a process that has used polars or JAX."""
    return bool(_users - {os.getpid()})


def claim_thread_pools() -> None:
    """Call it before using polars or JAX. It refuses in a fork of a process that has done so."""
    if is_stranded():
        raise InputError(
            "This process was forked from one that has already read a corpus or trained, and would "
            "hang. Queries work here, but for this start workers with "
            "multiprocessing.get_context('spawn')."
        )
    _users.add(os.getpid())
