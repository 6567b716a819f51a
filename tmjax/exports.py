"""The embedding in the formats that other tools read."""

import collections
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy

from wordbase.errors import InputError
from wordbase.queries import npz
from wordbase.runs import atomic
from wordbase.text import files

if TYPE_CHECKING:
    from tmjax.model import Model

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
    model: "Model", path: str | os.PathLike[str], format: str | None, overwrite: bool
) -> None:
    suffix, compression = files.suffixes(os.fspath(path))
    format = format or _SUFFIXES.get(suffix)
    if format not in FORMATS:
        raise InputError(
            f"Name the format, one of {', '.join(FORMATS)}, or end the file's name in one of "
            f"{', '.join(_SUFFIXES)}."
        )
    if compression and not format.startswith("word2vec"):
        raise InputError(f"Only word2vec files can be compressed. Leave out .{compression}.")
    with atomic.writing(path, overwrite, is_folder=format == "projector") as partial:
        FORMATS[format](model, partial)


def _word2vec(model: "Model", path: Path, *, binary: bool = False) -> None:
    rows = (
        (row.astype("<f4").tobytes() + b"\n" for block in _blocks(model) for row in block)
        if binary
        else _lines(model, " ")
    )
    with files.create(path) as file:
        file.write(f"{len(model)} {len(model.clauses)}\n".encode())
        for word, row in zip(_unspaced(model), rows, strict=True):
            file.write(f"{word} ".encode() + row)


def _sparse(model: "Model", path: Path, *, binary: bool = False) -> None:
    with path.open("wb") as file:
        scipy.sparse.save_npz(
            file, model.binary_embedding if binary else model.embedding, compressed=False
        )
    npz.add_words(path, model.words)


def _bits(model: "Model", path: Path) -> None:
    bits = np.concatenate([np.packbits(block > 0, axis=1) for block in _blocks(model)])
    with path.open("wb") as file:
        np.savez(file, bits=bits, clauses=len(model.clauses))
    npz.add_words(path, model.words)


def _projector(model: "Model", folder: Path) -> None:
    folder.mkdir()
    (folder / "projector_config.pbtxt").write_text(_PROJECTOR_CONFIG, "utf-8")
    (folder / "metadata.tsv").write_bytes(
        "".join(f"{word}\n" for word in _unspaced(model)).encode()
    )
    with (folder / "vectors.tsv").open("wb") as file:
        file.writelines(_lines(model, "\t"))


def _clauses(model: "Model", path: Path) -> None:
    found = [
        {**vars(each), "firing_rate": model.firing_rate(each.number)} for each in model.clauses
    ]
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in found)
    path.write_text(f"[\n{lines}\n]\n", "utf-8")


def _blocks(model: "Model") -> Iterator[np.ndarray]:
    for first in range(0, len(model), _BLOCK):
        yield model.table.rows[first : first + _BLOCK].toarray()


def _lines(model: "Model", separator: str) -> Iterator[bytes]:
    """Weights are small integers, so each is spelt once and then looked up."""
    heaviest = int(model.table.rows.data.max(initial=0))
    spellings = np.array([f"{weight}{separator}" for weight in range(heaviest + 1)], bytes)
    for block in _blocks(model):
        for row in block:
            yield spellings.take(row).tobytes().translate(None, b"\0")[:-1] + b"\n"


def _unspaced(model: "Model") -> list[str]:
    """These formats end a word at white space, so that becomes word2vec's underscore."""
    words = [re.sub(r"[\s\0]", "_", word) for word in model.words]
    [(commonest, count)] = collections.Counter(words).most_common(1)
    if count > 1:
        raise InputError(
            f"With underscores for spaces, {count} words would be written as {commonest!r}. "
            "Export to a .npz file, which keeps every word as it is."
        )
    return words


FORMATS: dict[str, Callable[["Model", Path], None]] = {
    "word2vec": _word2vec,
    "word2vec_binary": lambda model, path: _word2vec(model, path, binary=True),
    "sparse": _sparse,
    "sparse_binary": lambda model, path: _sparse(model, path, binary=True),
    "bits": _bits,
    "projector": _projector,
    "clauses": _clauses,
}
