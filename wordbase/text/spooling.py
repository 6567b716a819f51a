"""Arrays that may be larger than memory. A large one is a mapped temporary file."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import numpy.typing as npt
import scipy
from jaxtyping import Int, Integer

from wordbase.errors import writing_in

IN_MEMORY = 1 << 28  # Bytes.
_CACHE_LINE = 64
CHUNK = 1 << 21  # Elements that are worked on at once.


class Spool:
    """An array that grows at its end."""

    def __init__(self, dtype: npt.DTypeLike) -> None:
        self._dtype, self._length = np.dtype(dtype), 0
        self._waiting = bytearray()  # A list of parts would leave its size in holes in the heap.
        self._file: IO[bytes] | None = None

    def __len__(self) -> int:
        return self._length

    def append(self, chunk: npt.ArrayLike) -> None:
        items = np.ravel(np.asarray(chunk, self._dtype))
        self._waiting += items.data
        self._length += len(items)
        if self._length * self._dtype.itemsize <= IN_MEMORY:
            return
        with writing_in(tempfile.gettempdir(), "Make room there, or set TMPDIR to a larger disk"):
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.write(self._waiting)
            self._file.flush()
        self._waiting.clear()

    def finish(self) -> np.ndarray:
        if self._file is not None:
            with self._file as file:
                return np.asarray(np.memmap(file, self._dtype))
        # JAX uses an array in place only if it starts a cache line.
        room = np.empty(len(self._waiting) + _CACHE_LINE, np.uint8)
        aligned = room[-room.ctypes.data % _CACHE_LINE :][: len(self._waiting)]
        aligned.data[:] = self._waiting
        self._waiting.clear()
        return aligned.view(self._dtype)


def chunks(array: np.ndarray) -> Iterator[np.ndarray]:
    return (array[first : first + CHUNK] for first in range(0, len(array), CHUNK))


def counts(ids: Integer[np.ndarray, "items"], length: int) -> Int[np.ndarray, "length"]:
    """`np.bincount`, without its 64-bit copy of all the ids."""
    found = np.zeros(length, np.int64)
    np.add.at(found, ids, 1)
    return found


def rows_by_column(
    blocks: Iterable["scipy.sparse.csc_array"], room: Int[np.ndarray, "columns"]
) -> tuple[
    Int[np.ndarray, "entries"], Int[np.ndarray, "column_bounds"], Int[np.ndarray, "columns"]
]:
    """Each column's rows in `blocks`, which lie one under another.

    Returns the rows, where each column's `room` starts among them, and how much of it is used.
    """
    starts, zeros = np.r_[0, np.cumsum(room)], Spool(np.int32)
    # Writing claims the disk now. A mapped page that found it full would kill the process.
    for chunk in chunks(np.broadcast_to(np.int32(0), starts[-1])):
        zeros.append(chunk)
    rows, ends, top = zeros.finish(), starts[:-1].copy(), 0
    for block in blocks:
        sizes = np.diff(block.indptr)
        rows[(ends - block.indptr[:-1]).repeat(sizes) + np.arange(block.nnz)] = top + block.indices
        ends += sizes
        top += block.shape[0]
    return rows, starts, ends - starts[:-1]
