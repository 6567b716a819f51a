"""Reads word2vec's text and binary formats, and GloVe's, which is the text without a header."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import psutil
from jaxtyping import Float

from wordbase.errors import InputError
from wordbase.text import files

Table = tuple[list[str], Float[np.ndarray, "words width"]]

_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([0-9]{1,9})\s*")
_NUMBER = r"[-+]?(?:\d[\d.,]*|\.\d+|nan|inf)(?:e[-+]?\d+)?"
# A word ends before the first number that follows it. Some of GloVe's hold spaces, as ". . ." does.
_WORD_END = re.compile(rf"[ \t]+(?={_NUMBER}(?:\s|$))", re.IGNORECASE)
_BLOCK_LINES = 1024
_BLOCK_BYTES = 1 << 22


def read(path: Path, encoding: str, member: str) -> Table:
    """A name that ends in `.bin`, before any compression's suffix, means the binary format."""
    files.require_exists(path)
    files.check_encoding(encoding)
    found: dict[str, Table] = {}
    for file in files.walk(path):
        if not file.name.endswith(member):
            continue
        if found:
            raise InputError(
                f"{path} holds several files, such as {next(iter(found))} and {file.name}. "
                "Unpack the one that you want, or in Python name it with `member`."
            )
        with files.reading(file.name):
            found[file.name] = (_binary if file.format == ".bin" else _text)(file, encoding)
    words, rows = next(iter(found.values()), ([], np.zeros(0)))
    if not words:
        raise InputError(f"{path / member} holds no vectors.")
    return words, rows


def _text(file: files.File, encoding: str) -> Table:
    numbered = enumerate(file.lines(encoding), start=1)
    lines = ((number, line.lstrip(" \t")) for number, line in numbered if not line.isspace())
    opening = list(itertools.islice(lines, 1))
    header = _HEADER.fullmatch(opening[0][1]) if opening else None
    if header:
        _require_room(file, int(header[1]), int(header[2]))
    rest = lines if header else itertools.chain(opening, lines)
    words: list[str] = []
    blocks, width = [], int(header[2]) if header else 0
    while block := list(itertools.islice(rest, _BLOCK_LINES)):
        parts = [[*_WORD_END.split(line, maxsplit=1), "?"] for _, line in block]
        width = width or len(parts[0][1].split())
        rows = _numbers((part[1] for part in parts), width)
        if rows is None:
            number, line = next(
                numbered
                for numbered, part in zip(block, parts, strict=True)
                if _numbers([part[1]], width) is None
            )
            numbers = f"{width} numbers" if width > 1 else "its numbers"
            raise InputError(
                f"{file.name}, line {number} is not a word and {numbers} between spaces: "
                f"{line.strip()!r:.80}. Expected word2vec's or GloVe's format, with decimal points."
            )
        words += [part[0] for part in parts]
        blocks.append(rows)
    if header:
        _require_count(file, len(words), int(header[1]))
    return words, np.concatenate(blocks or [np.zeros((0, 0))])


def _numbers(lines: Iterable[str], width: int) -> Float[np.ndarray, "lines width"] | None:
    try:
        rows = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
    except ValueError:
        return None
    return rows if rows.shape[1] == width else None


def _binary(file: files.File, encoding: str) -> Table:
    header = _HEADER.fullmatch(file.stream.readline(100).decode("latin-1"))
    if not header:
        raise InputError(
            f"{file.name} does not start as word2vec's binary format does, with a count of words "
            "and a width. For fastText, use its .vec file."
        )
    count, width = int(header[1]), int(header[2])
    _require_room(file, count, width)
    words: list[str] = []
    rows, content, start = bytearray(), b"", 0
    while (
        len(words) <= count
        and len(content) - start < files.MAX_LINE
        and (more := file.stream.read(_BLOCK_BYTES))
    ):
        content, start = content[start:] + more, 0
        while 0 <= (space := content.find(b" ", start)) < len(content) - 4 * width:
            words.append(content[start:space].lstrip(b"\n").decode(encoding))
            start = space + 1 + 4 * width
            rows += content[space + 1 : start]
    _require_count(file, len(words), count)
    return words, np.frombuffer(rows, "<f4").reshape(count, width)


def _require_room(file: files.File, count: int, width: int) -> None:
    if 4 * count * width > psutil.virtual_memory().total:
        raise InputError(
            f"{file.name} promises {count:,} vectors of {width:,} numbers, which is more than this "
            "machine's memory. Keep only its first lines, and correct the count."
        )


def _require_count(file: files.File, found: int, promised: int) -> None:
    if found != promised:
        raise InputError(
            f"{file.name} holds {found:,} vectors, but its first line promises {promised:,}. "
            "It is truncated, or not in the format of its name: only .bin is read as binary."
        )
