"""The embedding in the formats that other tools read."""

import collections
import functools
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import scipy

from tmjax.embedding.pool import Pool
from tmjax.embedding.table import WeightTable
from wordbase.errors import InputError
from wordbase.files import atomic, npz, streams

_BLOCK = 1024
_SUFFIXES = {
    ".txt": "word2vec",
    ".vec": "word2vec",
    ".bin": "word2vec_binary",
    ".npz": "sparse",
    ".json": "clauses",
}
_PROJECTOR_CONFIG = """embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def write(
    pool: Pool,
    table: WeightTable,
    path: str | os.PathLike[str],
    format: str | None,
    overwrite: bool,
) -> None:
    suffix, compression = streams.suffixes(os.fspath(path))
    format = format or _SUFFIXES.get(suffix)
    if format not in FORMATS:
        raise InputError(
            f"Name the format, one of {', '.join(FORMATS)}, or end the file's name in one of "
            f"{', '.join(_SUFFIXES)}."
        )
    if compression and not format.startswith("word2vec"):
        raise InputError(f"Only word2vec files can be compressed. Leave out .{compression}.")
    with atomic.writing(path, overwrite, is_folder=format == "projector") as partial:
        FORMATS[format](pool, table, partial)


def _word2vec(pool: Pool, table: WeightTable, path: Path, *, binary: bool = False) -> None:
    rows = (
        (row.astype("<f4").tobytes() + b"\n" for block in _blocks(table) for row in block)
        if binary
        else _lines(table, " ")
    )
    with streams.create(path) as file:
        file.write(f"{table.rows.shape[0]} {len(pool.clauses)}\n".encode())
        for word, row in zip(_unspaced(pool), rows, strict=True):
            file.write(f"{word} ".encode() + row)


def _sparse(pool: Pool, table: WeightTable, path: Path, *, binary: bool = False) -> None:
    with path.open("wb") as file:
        scipy.sparse.save_npz(file, table.binary() if binary else table.widened(), compressed=False)
    npz.add_words(path, pool.vocabulary.words)


def _bits(pool: Pool, table: WeightTable, path: Path) -> None:
    bits = np.concatenate([np.packbits(block > 0, axis=1) for block in _blocks(table)])
    with path.open("wb") as file:
        np.savez(file, bits=bits, clauses=len(pool.clauses))
    npz.add_words(path, pool.vocabulary.words)


def _projector(pool: Pool, table: WeightTable, folder: Path) -> None:
    folder.mkdir()
    (folder / "projector_config.pbtxt").write_text(_PROJECTOR_CONFIG, "utf-8")
    (folder / "metadata.tsv").write_bytes("".join(f"{word}\n" for word in _unspaced(pool)).encode())
    with (folder / "vectors.tsv").open("wb") as file:
        file.writelines(_lines(table, "\t"))


def _clauses(pool: Pool, table: WeightTable, path: Path) -> None:
    found = [{**vars(each), "firing_rate": pool.firing_rate(each.number)} for each in pool.clauses]
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in found)
    path.write_text(f"[\n{lines}\n]\n", "utf-8")


def _blocks(table: WeightTable) -> Iterator[np.ndarray]:
    for first in range(0, table.rows.shape[0], _BLOCK):
        yield table.rows[first : first + _BLOCK].toarray()


def _lines(table: WeightTable, separator: str) -> Iterator[bytes]:
    """Weights are small integers, so each is formatted once and then looked up."""
    heaviest = int(table.rows.data.max(initial=0))
    spellings = np.array([f"{weight}{separator}" for weight in range(heaviest + 1)], bytes)
    for block in _blocks(table):
        for row in block:
            yield spellings.take(row).tobytes().translate(None, b"\0")[:-1] + b"\n"


def _unspaced(pool: Pool) -> list[str]:
    """These formats end a word at white space, so that becomes word2vec's underscore."""
    words = [re.sub(r"[\s\0]", "_", word) for word in pool.vocabulary.words]
    [(commonest, count)] = collections.Counter(words).most_common(1)
    if count > 1:
        raise InputError(
            f"With underscores for spaces, {count} words would be written as {commonest!r}. "
            "Export to a .npz file, which keeps every word as it is."
        )
    return words


FORMATS: dict[str, Callable[[Pool, WeightTable, Path], None]] = {
    "word2vec": _word2vec,
    "word2vec_binary": functools.partial(_word2vec, binary=True),
    "sparse": _sparse,
    "sparse_binary": functools.partial(_sparse, binary=True),
    "bits": _bits,
    "projector": _projector,
    "clauses": _clauses,
}
