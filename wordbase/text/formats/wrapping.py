"""Finds hard-wrapped text, such as a Gutenberg book, and joins its lines into paragraphs."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator

_WIDTHS = range(40, 161)
_SAMPLE_LINES = 2_000
_MOST = 0.7
_RAGGED = 0.85  # People who wrap by hand end a line anywhere past this share of the width.
_STOP = re.compile(r"""[.!?…؟।]["'”’»)\]]*(?:\s|$)""")
_BROKEN_WORD = re.compile(r"\w-$")


def width(head: str) -> float | None:
    """The width at which the text that begins with `head` was wrapped, or None if it was not.

    Wrapping ends a line when the next word does not fit, wherever that falls in the sentence.
    Lines that are each a text have no such limit, or end with their sentences. The width is
    infinite if blank lines set the paragraphs apart, so that any other line goes on.
    """
    lines = [line.rstrip() for line in head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    followed = [(line, below) for line, below in itertools.pairwise(lines) if line and below]
    if not followed:
        return None
    lengths = sorted(len(line) for line, _ in followed)
    usual = lengths[len(lengths) * 95 // 100]
    if usual not in _WIDTHS:
        return None
    is_prose = _STOP.search(head) is not None
    unfinished = [pair for pair in followed if not _STOP.search(pair[0].rsplit(None, 1)[-1])]
    full = sum(_needed(*pair) > usual * (_RAGGED if is_prose else 1) for pair in unfinished)
    if full < max(_MOST * len(unfinished), (1 - _MOST) * len(followed), 1 if is_prose else 3):
        return None
    if not is_prose and len({len(line.split()) for line in lines if line}) == 1:
        return None  # Text that was cut every so many words.
    limit = max(length for length in lengths if length * _RAGGED <= usual)
    is_exact = sum(_needed(*pair) > limit for pair in unfinished) >= 0.9 * full
    gaps = sum(bool(line) and not below for line, below in itertools.pairwise(lines[:-1]))
    short = sum(_needed(*pair) <= limit for pair in followed)
    if gaps and (gaps >= short or not is_exact):
        return math.inf
    return limit if is_exact else usual * _RAGGED


def unwrapped(lines: Iterable[str], width: float) -> Iterator[str]:
    """Yields the text again, with a line end only after each paragraph."""
    for line, below in itertools.pairwise(itertools.chain(map(str.rstrip, lines), [""])):
        gap = " " * (not _BROKEN_WORD.match(line[-2:]))
        yield line + (gap if goes_on(line, below, width) else "\n")


def goes_on(line: str, below: str, width: float) -> bool:
    """Whether two lines, without their trailing space, are of one paragraph."""
    return bool(line and below) and (width == math.inf or _needed(line, below) > width)


def _needed(line: str, below: str) -> int:
    """The width that `line` would need, to hold the next word too."""
    return len(line) + 1 + len(below.split(None, 1)[0])
