"""Reads any source of text once, as a stream of blocks of bounded size."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple

from wordbase.errors import InputError
from wordbase.text import bags, files, tables
from wordbase.text.corpus import Source
from wordbase.text.tokenizer import DOCUMENT_END, PARAGRAPH_END

BLOCK_CHARACTERS = 1 << 21
MAX_CHARACTERS = 64 * 10**9  # Several times the text that training can index.


class Block(NamedTuple):
    """Text that ends between words, or ready tokens. `DOCUMENT_END` closes each document.

    Sorting by `place` puts an archive's members in name order, whatever order it stores them in.
    """

    place: tuple[int, list[str]]
    content: str | list[str]


def read_blocks(
    source: Source, *, encoding: str, text_column: str, skip: Path | None = None
) -> Iterator[Block]:
    """Yields the text of a path, or of an iterable of paths, strings or token lists."""
    length = 0
    for block in _blocks(source, encoding, text_column, skip):
        _refuse_too_long("The corpus", length := length + len(block.content))
        yield block


def _refuse_too_long(name: str, length: int) -> None:
    if length > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Use a part.")


def _blocks(source: Source, encoding: str, text_column: str, skip: Path | None) -> Iterator[Block]:
    if isinstance(source, str | os.PathLike):
        source = [Path(source)]
    _check_collection(source)
    items = (_checked(number, item) for number, item in enumerate(source))
    for group, (kind, alike) in enumerate(itertools.groupby(items, key=_kind)):
        if kind is Path:
            paths = list(alike)
            for path in paths:
                files.require_exists(path)
            yield from _file_blocks(group, paths, encoding, text_column, skip)
        else:
            contents = _text_blocks(alike) if kind is str else _token_blocks(alike)
            yield from (Block((group, []), content) for content in contents)


def _file_blocks(
    group: int, paths: list[Path], encoding: str, text_column: str, skip: Path | None
) -> Iterator[Block]:
    for number, path in enumerate(paths):
        for file in files.walk(path, skip):
            place = (group, [f"{number:020}", *Path(file.name).parts])
            with files.reading(file.name):
                if text_column or file.format in tables.TABLE_FORMATS:
                    contents = _text_blocks(tables.read_column(file, text_column, encoding))
                else:
                    contents = _plain_blocks(file, encoding)
                yield from (Block(place, content) for content in contents)


def _plain_blocks(file: files.File, encoding: str) -> Iterator[str]:
    _refuse_too_long(file.name, file.size)
    text = file.text(encoding)
    pieces = iter(lambda: text.read(BLOCK_CHARACTERS), "")
    yield from _cut_between_words(map(files.checked_text, pieces))
    yield DOCUMENT_END


def _cut_between_words(pieces: Iterable[str]) -> Iterator[str]:
    rest = ""
    for piece in pieces:
        text = rest + piece
        cut = max(map(text.rfind, " \t\n")) + 1 or len(text) * (len(text) > 2 * BLOCK_CHARACTERS)
        yield text[:cut]
        rest = text[cut:]
    yield rest


def _text_blocks(documents: Iterable[str]) -> Iterator[str]:
    for batch in _batches(documents):
        text = "".join(doc.replace(DOCUMENT_END, PARAGRAPH_END) + DOCUMENT_END for doc in batch)
        starts = range(0, len(text), BLOCK_CHARACTERS)
        yield from _cut_between_words(text[start : start + BLOCK_CHARACTERS] for start in starts)


def _token_blocks(sentences: Iterable[list[str]]) -> Iterator[list[str]]:
    for batch in _batches(sentences, size=BLOCK_CHARACTERS // 8):
        yield [token for sentence in batch for token in (*sentence, DOCUMENT_END)]


def _batches(items: Iterable[Any], size: int = BLOCK_CHARACTERS) -> Iterator[list[Any]]:
    batch, length = [], 0
    for item in items:
        batch.append(item)
        length += len(item) + 1
        if length >= size:
            yield batch
            batch, length = [], 0
    yield batch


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


def _checked(number: int, item: object) -> Any:
    """Returns the item as a `Path`, a string or a list of tokens."""
    if isinstance(item, os.PathLike):
        return Path(item).expanduser()
    if isinstance(tokens := bags.checked(number, item), str):
        return tokens
    if len(tokens) == 1 and len(tokens[0].split()) > 1:
        raise InputError(
            f"Item {number} of the corpus is one token with spaces in it: {tokens[0]!r:.60}. "
            "Pass the sentence as a string, or split it into tokens."
        )
    return [token for token in tokens if token != DOCUMENT_END]


def _kind(item: object) -> type:
    return next(kind for kind in (str, list, Path) if isinstance(item, kind))
