"""The words of an exported `.npz` file."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

_BLOCK_BYTES = 1 << 22


def add_words(path: Path, words: Sequence[str]) -> None:
    """NumPy pads every word to the longest, so they are compressed, a block at a time."""
    dtype = np.dtype(f"<U{max(map(len, words))}")
    header = {"descr": dtype.str, "fortran_order": False, "shape": (len(words),)}
    step = _BLOCK_BYTES // dtype.itemsize + 1
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open("words.npy", "w", force_zip64=True) as member,
    ):
        np.lib.format.write_array_header_1_0(member, header)
        for first in range(0, len(words), step):
            member.write(np.array(words[first : first + step], dtype).tobytes())
