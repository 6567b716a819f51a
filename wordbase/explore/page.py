"""Makes the page: its code, and the model's words and arrays as data."""

import base64
import dataclasses
import html
import json
import numbers
import os
import string
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordbase.errors import InputError
from wordbase.explore import layout
from wordbase.files import atomic, streams
from wordbase.models.base import WordModel

NEIGHBORS = 20

_HERE = Path(__file__).parent
_GZIP = 16 + zlib.MAX_WBITS


@dataclasses.dataclass(frozen=True, repr=False)
class Page:
    """An explorer, which a notebook shows in a frame. `html` is its whole text."""

    html: str

    def __repr__(self) -> str:
        return f"<An explorer of {len(self.html) / 1e6:.1f} MB. Pass a path to save it as a file.>"

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Word explorer" sandbox="allow-scripts allow-forms" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


class Names:
    """Numbers the words that a page names. Its own `count` keep their ids, and others follow."""

    def __init__(self, model: WordModel, most: int) -> None:
        if not isinstance(most, numbers.Integral) or most < 1:
            raise InputError(f"words={most!r} must be a whole number, 1 or more.")
        self.model: WordModel = model
        self.count: int = min(int(most), len(model))
        self.others: dict[int, int] = {}

    def numbers(self, ids: Iterable[int]) -> list[int]:
        count, others = self.count, self.others
        return [at if at < count else others.setdefault(at, count + len(others)) for at in ids]


def deliver(
    make: Callable[[], Page], path: str | os.PathLike[str] | None, overwrite: bool
) -> Page | None:
    """Returns the page if there is no path. A path is checked before the page is made."""
    if path is None:
        return make()
    with atomic.writing(path, overwrite) as partial, streams.create(partial) as file:
        file.write(make().html.encode())
    return None


def build(
    names: Names,
    scripts: Sequence[Path],
    metadata: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> Page:
    """The `scripts` define `openModel`, which app.js describes.

    Unless `arrays` has the words' `positions` in the unit square, they are laid out here.
    """
    model, count = names.model, names.count
    if "positions" not in arrays:
        arrays = {**arrays, "positions": layout.positions(model, count)}
    described = {
        **metadata,
        "kind": model.KIND,
        "words": model.words[:count],
        "otherWords": [model.words[at] for at in names.others],
        "counts": model.vocabulary.counts[:count],
        "allWords": len(model),
        "neighbours": NEIGHBORS,
        "arrays": {
            name: {"type": array.dtype.name, "shape": array.shape} for name, array in arrays.items()
        },
    }
    parts = {"metadata": _packed([json.dumps(described).encode()])}
    parts |= {name: _packed(_byte_planes(array)) for name, array in arrays.items()}
    own = (_HERE / f"{name}.js" for name in ("spelling", "steering", "map"))
    template = string.Template(_joined(_HERE / "page.html"))
    return Page(
        template.substitute(
            style=_joined(_HERE / "page.css"),
            early=_joined(_HERE / "dom.js", _HERE / "form.js"),
            data="\n".join(
                f'<script type="text/plain" id="data-{name}">{part}</script>'
                for name, part in parts.items()
            ),
            code=_joined(*own, *scripts, _HERE / "app.js"),
        )
    )


def _joined(*files: Path) -> str:
    return "\n".join(file.read_text("utf-8") for file in files)


def _byte_planes(array: np.ndarray) -> list[bytes]:
    """The numbers' high bytes are alike, so apart from the low ones they compress far better."""
    planes = np.ascontiguousarray(array).ravel().view(np.uint8).reshape(-1, array.itemsize).T
    return [plane.tobytes() for plane in planes]


def _packed(parts: Sequence[bytes]) -> str:
    """As base64, no word of the user's can be read as markup."""

    def compressed(strategy: int) -> bytes:
        packer = zlib.compressobj(4, wbits=_GZIP, strategy=strategy)
        return b"".join([*map(packer.compress, parts), packer.flush()])

    # Most arrays have no repeats, and a search for some only makes them longer.
    best = min(map(compressed, (zlib.Z_DEFAULT_STRATEGY, zlib.Z_HUFFMAN_ONLY)), key=len)
    return base64.b64encode(best).decode()
