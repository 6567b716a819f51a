"""A corpus as its documents, each as it is written and with its place in its file."""

import collections
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from wordbase.files import streams
from wordbase.text import sentences, sources
from wordbase.text.corpus import Source
from wordbase.text.formats import wrapping
from wordbase.text.settings import ReadingSettings
from wordbase.text.sources import Content, Items, Lines

_LONGEST = 20_000  # Characters. A longer document is read in parts.


class Document(NamedTuple):
    """A string or a list of tokens, and where it starts. `Quote` describes the other fields."""

    content: Content
    file: str | None
    line: int
    unit: str

    @property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else " ".join(self.content)

    def line_at(self, position: int) -> int:
        """A wrapped paragraph keeps its line ends, so each of its sentences has a line."""
        return self.line + (self.unit == "line") * self.text.count("\n", 0, position)


def read(source: Source, settings: ReadingSettings) -> Iterator[Document]:
    """Yields each line, wrapped paragraph, row or item that is not empty."""
    notes = collections.Counter[str]()
    for _, found in sources.inputs(source, settings, notes):
        if isinstance(found, Items):
            yield from _documents(found, None)
        else:
            with streams.reading(found.name):
                yield from _documents(sources.parse(found, settings, notes), found.name)


def _documents(found: Lines | Items, file: str | None) -> Iterator[Document]:
    unit, texts = found if isinstance(found, Items) else ("line", _paragraphs(found))
    for number, content in texts:
        if len(content) > _LONGEST and isinstance(content, str):
            yield from _parts(Document(content, file, number, unit))
        elif content:
            yield Document(content, file, number, unit)


def _paragraphs(found: Lines) -> Iterator[tuple[int, str]]:
    numbered, begun = enumerate(_lines(found.text), start=1), []
    if not found.width:
        yield from numbered
        return
    for (number, line), (_, below) in itertools.pairwise(itertools.chain(numbered, [(0, "")])):
        begun.append(line)
        if not wrapping.goes_on(line.rstrip(), below.rstrip(), found.width):
            yield number + 1 - len(begun), "\n".join(begun)
            begun.clear()


def _lines(text: streams.Text) -> Iterator[str]:
    """Unlike `Text.lines`, it takes a line of any length, as training does."""
    begun: list[str] = []
    for piece in text.pieces(sources.BLOCK_CHARACTERS):
        *ended, last = piece.split("\n")
        if ended:
            yield "".join([*begun, ended[0]])
            yield from ended[1:]
            begun.clear()
        begun.append(last)
    yield "".join(begun)


def _parts(document: Document) -> Iterator[Document]:
    """Cuts after a sentence if it can, and otherwise between words."""
    text, start, line = document.text, 0, document.line
    while start < len(text):
        part = text[start : start + _LONGEST]
        if start + _LONGEST < len(text):
            part = part[: max(sentences.ends(part), default=part.rfind(" ") + 1) or _LONGEST]
        yield (found := document._replace(content=part, line=line))
        start, line = start + len(part), found.line_at(len(part))
