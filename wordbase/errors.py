"""Errors that a user can put right. Commands print them as one line, without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A file, a setting or a query is at fault. The message names the cause and the remedy."""


class UnknownWordError(InputError, KeyError):
    """The model has no such word. It is a `KeyError` too, as in gensim."""

    __str__ = ValueError.__str__  # KeyError would put the whole message in quotes.


def suggest(name: str, known: Iterable[str]) -> str:
    """Returns a sentence that offers near spellings of `name`, or nothing if there are none."""
    near = difflib.get_close_matches(name, list(known), n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
