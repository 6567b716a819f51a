"""Errors that a user can put right. Commands print them as one line, without a traceback."""

import contextlib
import difflib
import errno
from collections.abc import Iterable, Iterator
from typing import Any

_LONGEST_TYPO = 100  # Comparing two spellings takes the square of their length.


class InputError(ValueError):
    """A file, a setting or a query is at fault. The message names the cause and the remedy."""


class UnknownWordError(InputError, KeyError):
    """The model has no such word. It is a `KeyError` too, as in gensim."""

    def __init__(self, message: str, word: str = "", known: Iterable[str] = ()) -> None:
        super().__init__(message)
        self._word, self._known = word, known

    def __str__(self) -> str:
        # Finding near spellings takes far longer than a lookup, and most handlers never ask.
        return self.args[0] + suggest(self._word, self._known)


def as_list(items: Iterable[Any], name: str) -> list[Any]:
    """Refuses a string, which would be read as its letters."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError(f"Expected a list of {name}, not {items!r:.60}.")
    return list(items)


def suggest(name: str, known: Iterable[str]) -> str:
    """Returns a sentence that offers near spellings of `name`, or nothing if there are none."""
    if len(name) > _LONGEST_TYPO:
        return ""
    near = difflib.get_close_matches(name, list(known), n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""


@contextlib.contextmanager
def writing_in(folder: object, remedy: str = "Make room there, and try again") -> Iterator[None]:
    """The system's error for a full disk does not say which disk."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if not is_full or isinstance(error.__cause__, OSError):  # Or it names the disk already.
            raise
        raise OSError(
            error.errno, f"Cannot write in {folder}: {error.strerror}. {remedy}."
        ) from error
