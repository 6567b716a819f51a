"""The embedding in the formats that other tools read."""

import collections
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy

from wordbase.errors import InputError
from wordbase.runs import storage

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
_COMPRESSED = (".gz", ".bz2", ".xz")
_PROJECTOR_CONFIG = """embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def write(
    model: "Model", path: str | os.PathLike[str], format: str | None, overwrite: bool
) -> None:
    name = Path(Path(path).name.lower())
    is_compressed = name.suffix in _COMPRESSED
    format = format or _SUFFIXES.get((name.with_suffix("") if is_compressed else name).suffix)
    if format not in FORMATS:
        raise InputError(
            f"Name the format, one of {', '.join(FORMATS)}, or end the file's name in one of "
            f"{', '.join(_SUFFIXES)}."
        )
    if is_compressed and not format.startswith("word2vec"):
        raise InputError(f"Only word2vec files can be compressed. Leave out {name.suffix}.")
    with storage.writing(path, overwrite) as partial:
        FORMATS[format](model, partial)


def _word2vec(model: "Model", path: Path, *, binary: bool = False) -> None:
    from xopen import xopen

    rows = (
        (row.astype("<f4").tobytes() + b"\n" for block in _blocks(model) for row in block)
        if binary
        else _lines(model, " ")
    )
    with xopen(path, "wb") as file:
        file.write(f"{len(model)} {len(model.clauses)}\n".encode())
        for word, row in zip(_unspaced(model), rows, strict=True):
            file.write(f"{word} ".encode() + row)


def _sparse(model: "Model", path: Path, *, binary: bool = False) -> None:
    with path.open("wb") as file:
        scipy.sparse.save_npz(
            file, model.binary_embedding if binary else model.embedding, compressed=False
        )
    with (
        zipfile.ZipFile(path, "a") as archive,
        archive.open("words.npy", "w", force_zip64=True) as member,
    ):
        np.save(member, np.array(model.words))


def _bits(model: "Model", path: Path) -> None:
    bits = np.concatenate([np.packbits(block > 0, axis=1) for block in _blocks(model)])
    with path.open("wb") as file:
        np.savez(file, bits=bits, clauses=len(model.clauses), words=np.array(model.words))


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
    import polars as pl

    for block in _blocks(model):
        text = pl.DataFrame(block, orient="row").write_csv(
            include_header=False, separator=separator
        )
        yield from text.encode().splitlines(keepends=True)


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
