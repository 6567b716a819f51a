"""Writes the page: its code, and the model's words and arrays as data."""

import base64
import gzip
import json
import numbers
import string
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordbase.errors import InputError
from wordbase.explore import layout
from wordbase.files import streams
from wordbase.models.base import WordModel

_HERE = Path(__file__).parent


def word_count(model: WordModel, most: int) -> int:
    if not isinstance(most, numbers.Integral) or most < 1:
        raise InputError(f"words={most!r} must be a whole number, 1 or more.")
    return min(most, len(model))


def write(
    path: Path,
    model: WordModel,
    count: int,
    scripts: Sequence[Path],
    metadata: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> None:
    """The `scripts` define `openModel`, which app.js describes.

    Unless `arrays` has the words' `positions` in the unit square, they are laid out here.
    """
    if "positions" not in arrays:
        arrays = {**arrays, "positions": layout.positions(model, count)}
    described = {
        **metadata,
        "kind": model.KIND,
        "words": model.words[:count],
        "counts": model.vocabulary.counts[:count],
        "allWords": len(model),
        "arrays": {
            name: {"type": array.dtype.name, "shape": array.shape} for name, array in arrays.items()
        },
    }
    # As base64, no word of the user's can be read as markup.
    parts = {"metadata": json.dumps(described).encode()} | {
        name: array.tobytes() for name, array in arrays.items()
    }
    data = "\n".join(
        f'<script type="text/plain" id="data-{name}">{_packed(part)}</script>'
        for name, part in parts.items()
    )
    code = "\n".join(
        file.read_text("utf-8")
        for file in (_HERE / "dom.js", _HERE / "map.js", *scripts, _HERE / "app.js")
    )
    template = string.Template((_HERE / "page.html").read_text("utf-8"))
    with streams.create(path) as file:
        file.write(template.substitute(data=data, code=code).encode())


def _packed(part: bytes) -> str:
    return base64.b64encode(gzip.compress(part, compresslevel=4, mtime=0)).decode()
