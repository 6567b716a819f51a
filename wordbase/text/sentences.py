"""Splits a document into sentences to quote.

Where a stop is in doubt it ends no sentence, since two sentences read better than half of one.
"""

import itertools
from typing import NamedTuple

from wordbase.text.tokenizer import PARAGRAPH_END, compiled

LONGEST = 1_000  # Characters. Text without a stop for that long is quoted in pieces.
_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*"""
# As in "J. Smith", "Dr. Lung", "e.g. Paris" and "Roe v. Wade".
_ABBREVIATED = r"(?<!(?:\b\p{Lu}\p{Ll}{0,2}|\b\p{L}|\b(?:vs|cf|ca|al|Prof|Capt))\.)"
_STOP = rf"[.!?…؟।॥。！？]{_ABBREVIATED}{_CLOSERS}\s+"
_BREAK = rf"[{PARAGRAPH_END}\n](?:(?<={PARAGRAPH_END})|[^\S\n]*\n)\s*"
_PIECE = r"\S(?s:.){0,240}(?=\s|$)|\S{1,240}"


class Span(NamedTuple):
    """Where a sentence is in its text. It is not whole if it is a piece of a longer one."""

    start: int
    stop: int
    is_whole: bool


def ends(text: str) -> list[int]:
    """Where each sentence but the first starts. If the text has capitals, one starts with them."""
    before_capital = "" if text.islower() else r"(?![\p{Ll}\s])"
    return [found.end() for found in compiled(f"{_STOP}{before_capital}|{_BREAK}").finditer(text)]


def spans(text: str) -> list[Span]:
    """The sentences of a text, without the space around them.

    >>> text = "Dr. J. Lung came, e.g. on foot. He left!"
    >>> [text[start:stop] for start, stop, _ in spans(text)]
    ['Dr. J. Lung came, e.g. on foot.', 'He left!']
    """
    found = []
    for start, stop in itertools.pairwise([0, *ends(text), len(text)]):
        if stop - start > LONGEST:
            pieces = compiled(_PIECE).finditer(text, start, stop)
            found += [Span(piece.start(), piece.end(), False) for piece in pieces]
        elif bare := (sentence := text[start:stop]).strip():
            first = start + sentence.index(bare[0])
            found.append(Span(first, first + len(bare), True))
    return found
