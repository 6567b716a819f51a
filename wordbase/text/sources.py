"""Reads any source of text once, as a stream of pieces of bounded size."""

import collections
import itertools
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple

from wordbase.errors import InputError
from wordbase.files import streams
from wordbase.text import bags
from wordbase.text.corpus import Source
from wordbase.text.formats import detection, markup, tables, wrapping
from wordbase.text.settings import ReadingSettings
from wordbase.text.tokenizer import DOCUMENT_END, PARAGRAPH_END

BLOCK_CHARACTERS = 1 << 20
MAX_CHARACTERS = 64 * 10**9  # Several times the text that training can index.
_MOST_TOKEN_WORDS = 8
# What a dataset keeps beside its tables.
_ABOUT_THE_DATA = re.compile(
    r"/(readme|licen[cs]e|copying|changelog|citation|dataset_(infos?|dict))(\.\w+)?$"
    r"|\.(md|py|ya?ml|png|jpe?g)$",
    re.IGNORECASE,
)

Content = str | list[str]  # Text that ends between words, or ready tokens.
Notes = collections.Counter[str]  # What was skipped or changed on the way, and how often.
Place = tuple[int, int, list[str]]


class Lines(NamedTuple):
    """A plain text file, and the `width` at which it is wrapped, or None if it is not."""

    text: streams.Text
    width: float | None


class Items(NamedTuple):
    """Numbered documents, each of which is called a `unit`: an item, a row or a paragraph."""

    unit: str
    texts: Iterator[tuple[int, Content]]


class Piece(NamedTuple):
    """Some of the corpus, in which `DOCUMENT_END` closes each document.

    Sorting by `place` puts an archive's members in name order, whatever order it stores them in.
    """

    place: Place
    content: Content


def read(
    source: Source, settings: ReadingSettings, notes: Notes, skip: Path | None = None
) -> Iterator[Piece]:
    """Yields the text of a path, or of an iterable of paths, strings or token lists."""
    length = 0
    for piece in _pieces(source, settings, notes, skip):
        _refuse_too_long("The corpus", length := length + len(piece.content))
        yield piece


def batches(items: Iterable[Any], size: int, length: Any = len) -> Iterator[list[Any]]:
    """Lists of neighbouring items, whose lengths add up to about `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + length(item) + 1) >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _refuse_too_long(name: str, length: int) -> None:
    if length > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Use a part.")


def inputs(
    source: Source, settings: ReadingSettings, notes: Notes, skip: Path | None = None
) -> Iterator[tuple[Place, streams.File | Items]]:
    """Yields each open file of a source, and each run of strings or token lists in it."""
    if isinstance(source, str | os.PathLike):
        source = [Path(source)]
    _check_collection(source)
    runs = itertools.groupby(enumerate(source), key=lambda item: isinstance(item[1], os.PathLike))
    for group, (are_paths, items) in enumerate(runs):
        if not are_paths:
            yield (group, 0, []), Items("item", _checked(items, "Item {} of the corpus", notes))
            continue
        paths = [Path(path).expanduser() for _, path in items]  # type: ignore[arg-type]
        for path in paths:
            streams.require_exists(path)
        for number, path in enumerate(paths):
            for file in streams.walk(path, skip):
                is_named = file.name == str(path)
                if settings.text_column and not is_named and _ABOUT_THE_DATA.search(file.name):
                    notes["files skipped that are not tables"] += 1
                else:
                    yield (group, number, file.name.split("/")), file


def parse(file: streams.File, settings: ReadingSettings, notes: Notes) -> Lines | Items:
    """Reads a file by its format. What it returns must be used under `streams.reading`."""
    columns, suffix = {"text_column": settings.text_column}, file.suffix
    if (settings.format or detection.BY_SUFFIX.get(suffix)) == "parquet":
        rows = tables.parquet_rows(file, columns)
    else:
        _refuse_too_long(file.name, file.size)
        text = file.text(settings.encoding)
        format = settings.format or detection.detect(suffix, text, bool(settings.text_column))
        if format == "text":
            return Lines(text, _wrapping(text, settings.document, notes))
        if format in markup.READERS:
            paragraphs = (each for each in markup.READERS[format](text) if each.strip())
            return Items("paragraph", enumerate(paragraphs, start=1))
        rows = tables.text_rows(text, format, columns)
    cells = ((number, cell) for number, [cell] in enumerate(rows, start=1))
    name = f"{file.name}, column {settings.text_column!r}".replace("{", "{{").replace("}", "}}")
    return Items("row", _checked(cells, f"Row {{}} of {name}", notes))


def _wrapping(text: streams.Text, document: str | None, notes: Notes) -> float | None:
    if document in ("line", "paragraph"):
        return None if document == "line" else math.inf
    if width := wrapping.width(text.head):
        notes["hard-wrapped files unwrapped"] += 1
    return width


def _pieces(
    source: Source, settings: ReadingSettings, notes: Notes, skip: Path | None
) -> Iterator[Piece]:
    for place, found in inputs(source, settings, notes, skip):
        if isinstance(found, Items):
            yield from (Piece(place, each) for each in _contents(found))
            continue
        with streams.reading(found.name):
            contents = _contents(parse(found, settings, notes))
            if settings.document == "file":
                contents = _as_one_document(contents)
            yield from (Piece(place, each) for each in contents)


def _as_one_document(contents: Iterable[Content]) -> Iterator[Content]:
    for content in contents:
        if isinstance(content, str):
            yield content.replace(DOCUMENT_END, f" {PARAGRAPH_END} ")
        else:
            yield [token for token in content if token != DOCUMENT_END]
    yield DOCUMENT_END


def _contents(found: Lines | Items) -> Iterator[Content]:
    if isinstance(found, Lines):
        pieces = found.text.pieces(BLOCK_CHARACTERS)
        if found.width:
            unwrapped = wrapping.unwrapped(found.text.lines(), found.width)
            pieces = map("".join, batches(unwrapped, BLOCK_CHARACTERS))
        yield from _cut_between_words(pieces, DOCUMENT_END)
        return
    for are_strings, alike in itertools.groupby(found.texts, lambda each: isinstance(each[1], str)):
        texts: Iterator[Any] = (text for _, text in alike)
        if are_strings:
            yield from _joined(texts)
        else:
            for batch in batches(texts, BLOCK_CHARACTERS // 8):
                yield list(itertools.chain.from_iterable(map(_closed, batch)))


def _cut_between_words(pieces: Iterable[str], end: str = "") -> Iterator[str]:
    text = ""
    for piece in pieces:
        if text:
            cut = max(map(text.rfind, " \t\n")) + 1 or len(text) * (len(text) > BLOCK_CHARACTERS)
            yield text[:cut]
            text = text[cut:]
        text += piece
    yield text + end


def _checked(
    items: Iterable[tuple[int, object]], name: str, notes: Notes
) -> Iterator[tuple[int, Content]]:
    """From numbered strings and token lists. `name` makes a number into a place, for messages."""

    def present() -> Iterator[tuple[int, Content]]:
        for number, item in items:
            if text := item if isinstance(item, str) else bags.checked(name.format(number), item):
                yield number, text
            else:
                notes["empty texts skipped"] += 1

    for are_strings, alike in itertools.groupby(present(), lambda each: isinstance(each[1], str)):
        if are_strings:
            yield from ((number, markup.prose(text)) for number, text in alike)  # type: ignore[arg-type]
            continue
        lists = batches(alike, BLOCK_CHARACTERS // 8, lambda each: len(each[1]))
        for at, batch in enumerate(lists):
            _refuse_unsplit(batch, name, is_first=not at)
            yield from batch


def _closed(tokens: list[str]) -> list[str]:
    if DOCUMENT_END in tokens:
        tokens = [token for token in tokens if token != DOCUMENT_END]
    return [*tokens, DOCUMENT_END]


def _joined(documents: Iterable[str]) -> Iterator[str]:
    for batch in batches(documents, BLOCK_CHARACTERS):
        text = "".join(doc.replace(DOCUMENT_END, PARAGRAPH_END) + DOCUMENT_END for doc in batch)
        starts = range(0, len(text), BLOCK_CHARACTERS)
        yield from _cut_between_words(text[start : start + BLOCK_CHARACTERS] for start in starts)


def _refuse_unsplit(batch: list[tuple[int, list[str]]], name: str, is_first: bool) -> None:
    """A token can be a phrase, such as "new york", but not a sentence."""
    are_alone = is_first and all(len(tokens) == 1 for _, tokens in batch)
    most = 1 if are_alone else _MOST_TOKEN_WORDS
    for number, tokens in batch:
        if len(tokens[0].split()) > most and all(" " in token for token in tokens):
            raise InputError(
                f"{name.format(number)} has one token for a whole sentence: {tokens[0]!r:.60}. "
                "Pass the sentence as a string, or split it into tokens."
            )


def _check_collection(source: object) -> None:
    if hasattr(source, "columns") or isinstance(source, Mapping):
        raise InputError("The corpus is a table. Pass its text column, such as table['text'].")
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(
            f"The corpus is of type {type(source).__name__}. "
            "Pass a path, or an iterable of paths, strings or token lists."
        )
    if isinstance(source, Set):
        raise InputError("A set has no order, so a seed could not repeat the run. Pass a list.")
    if isinstance(source, list | tuple) and source and all(map(_names_a_file, source)):
        raise InputError(
            f"Every string in the corpus names a file, such as {source[0]!r}, but strings in a "
            "list are taken as text. Wrap each in pathlib.Path to read the files."
        )


def _names_a_file(item: object) -> bool:
    # Unlike Path.exists, this does not raise on a string that is too long for a file name.
    return isinstance(item, str) and os.path.exists(item)  # noqa: PTH110
