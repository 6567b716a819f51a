"""Reads word2vec's text and binary formats, and GloVe's, which is the text without a header."""

import codecs
import itertools
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from jaxtyping import Float

from wordbase import memory
from wordbase.errors import InputError
from wordbase.files import streams

Table = tuple[list[str], Float[np.ndarray, "words width"]]

_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([0-9]{1,9})\s*")
_BINARY_START = re.compile(rb"[0-9]+ [0-9]+\r?\n[^ ]* (?s:.*?)[\0-\x08\x0e-\x1f]")
_NUMBER = r"[-+]?(?:\d[\d.,]*|\.\d+|nan|inf)(?:e[-+]?\d+)?"
# A word ends before the first number that follows it. Some of GloVe's hold spaces, as ". . ." does.
_WORD_END = re.compile(rf"[ \t]+(?={_NUMBER}(?:\s|$))", re.IGNORECASE)
_UNDECODED = "surrogateescape"  # Keeps the bytes of a word that is not valid, for `_is_readable`.
_BLOCK_LINES = 1024
_BLOCK_BYTES = 1 << 22


def read(path: Path, encoding: str, member: str) -> Table:
    """A name that ends in `.bin`, before any compression's suffix, means the binary format."""
    streams.require_exists(path)
    streams.check_encoding(encoding)
    table: Table = [], np.zeros(0)
    names, fault = [], None
    for file in streams.walk(path):
        if file.name.endswith(member):
            names.append(file.name)
            if len(names) == 1:
                try:
                    table = _table(file, encoding)
                except InputError as error:  # It may be only a note that comes with the vectors.
                    fault = error
    if len(names) > 1:
        raise InputError(
            f"{path} holds several files: {', '.join(Path(name).name for name in names):.200}. "
            "Unpack the one that you want, or in Python name it with `member`."
        )
    if fault or not table[0]:
        raise fault or InputError(f"{path / member} holds no vectors.")
    return table


def _table(file: streams.File, encoding: str) -> Table:
    with streams.reading(file.name):
        words, rows = (_binary if file.suffix == ".bin" else _text)(file, encoding)
        kept = [at for at, word in enumerate(words) if _is_readable(word, encoding)]
    if len(kept) == len(words):
        return words, rows
    lost = len(words) - len(kept)
    message = f"{file.name}: left out {lost:,} words that are empty or cut in mid-character."
    warnings.warn(message, stacklevel=4)
    return [words[at] for at in kept], rows[kept]


def _is_readable(word: str, encoding: str) -> bool:
    """word2vec cuts a long word at any byte. Any other invalid word means a wrong encoding."""
    if word.isprintable():
        return bool(word)
    spelling = word.encode(encoding, _UNDECODED)
    decoder = codecs.getincrementaldecoder(encoding)()
    whole, (rest, _) = decoder.decode(spelling), decoder.getstate()
    if len(rest) == 1 and rest >= b"\xdf" and whole.isascii():  # As "café" is in cp1252.
        decoder.decode(b"", final=True)
    return not rest


def _text(file: streams.File, encoding: str) -> Table:
    """A word can hold control bytes too, so they count only in a file that fails as text."""
    looks_binary = _BINARY_START.match(file.stream.peek(4096))
    try:
        return _text_lines(file, encoding)
    except (InputError, UnicodeError) as error:
        if not looks_binary:
            raise
        message = f"{file.name} is in word2vec's binary format. End its name in .bin."
        raise InputError(message) from error


def _text_lines(file: streams.File, encoding: str) -> Table:
    numbered = enumerate(file.text(encoding, _UNDECODED).lines(), start=1)
    lines = ((number, line) for number, line in numbered if not line.isspace())
    opening = list(itertools.islice(lines, 1))
    header = _HEADER.fullmatch(opening[0][1]) if opening else None
    if header:
        _require_room(file, int(header[1]), int(header[2]))
    rest = lines if header else itertools.chain(opening, lines)
    words: list[str] = []
    blocks, width, overlong = [], int(header[2]) if header else 0, []
    while block := list(itertools.islice(rest, _BLOCK_LINES)):
        parts = [_split(line) for _, line in block]
        width = width or len(parts[0][1].split())
        if (rows := _numbers((numbers for _, numbers in parts), width)) is None:
            for at, (number, line) in enumerate(block):
                if _numbers([parts[at][1]], width) is None:
                    parts[at] = _split_by_width(line, width, bool(header))
                    if _numbers([parts[at][1]], width) is None:
                        raise _bad_line(file, number, line, width)
                    overlong += [(number, line)] * bool(parts[at][0])
            rows = _numbers((numbers for _, numbers in parts), width)
        words += [word for word, _ in parts]
        blocks.append(rows)
    if len(words) > 1 and len(overlong) == len(words):  # Then it is the header that is wrong.
        raise _bad_line(file, *overlong[0], width)
    if header:
        _require_count(file, len(words), int(header[1]))
    return words, np.concatenate(blocks or [np.zeros((0, 0))])  # type: ignore[arg-type]


def _split(line: str) -> tuple[str, str]:
    """A word and its numbers. If there is a tab, that ends the word."""
    line = line.lstrip(" \t")
    word, tab, numbers = line.rstrip().partition("\t")
    if not tab:
        word, numbers, *_ = *_WORD_END.split(line, maxsplit=1), "?"
    return word.strip(" "), numbers


def _split_by_width(line: str, width: int, has_header: bool) -> tuple[str, str]:
    """For a word that is empty, or that ends in a number, as "apollo 11" does."""
    word, *numbers = line.rsplit(None, width)
    if len(numbers) == width - 1 and line[0] in " \t":
        return "", line
    return word.strip(" \t"), " ".join(numbers) if has_header and numbers else "?"


def _bad_line(file: streams.File, number: int, line: str, width: int) -> InputError:
    numbers = f"{width} numbers" if width > 1 else "its numbers"
    return InputError(
        f"{file.name}, line {number} is not a word and {numbers} between spaces: "
        f"{line.strip()!r:.80}. Expected word2vec's or GloVe's text format, with decimal points. "
        "Only a file named .bin is read as binary."
    )


def _numbers(lines: Iterable[str], width: int) -> Float[np.ndarray, "lines width"] | None:
    try:
        rows = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
    except ValueError:
        return None
    return rows if rows.shape[1] == width else None


def _binary(file: streams.File, encoding: str) -> Table:
    file.refuse_other_kinds()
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
        and len(content) - start < streams.MAX_LINE
        and (more := file.stream.read(_BLOCK_BYTES))
    ):
        content, start = content[start:] + more, 0
        while 0 <= (space := content.find(b" ", start)) < len(content) - 4 * width:
            words.append(content[start:space].lstrip(b"\n").decode(encoding, _UNDECODED))
            start = space + 1 + 4 * width
            rows += content[space + 1 : start]
    _require_count(file, len(words), count)
    return words, np.frombuffer(rows, "<f4").reshape(count, width)


def _require_room(file: streams.File, count: int, width: int) -> None:
    if 4 * count * width > (limit := memory.tightest()).free:
        raise InputError(
            f"{file.name} promises {count:,} vectors of {width:,} numbers, which is more than this "
            f"machine's memory allows: {limit}. Keep only its first lines, and correct the count."
        )


def _require_count(file: streams.File, found: int, promised: int) -> None:
    if found != promised:
        raise InputError(
            f"{file.name} holds {found:,} vectors, but its first line promises {promised:,}. "
            "It is truncated, or not in the format of its name: only .bin is read as binary."
        )
