"""The text that the experiments run on."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from wordbase.errors import InputError
from wordbase.files import streams
from wordbase.queries import quoting
from wordbase.text import documents
from wordbase.text.settings import ReadingSettings


def paths(argv: list[str]) -> list[Path]:
    """A launcher's positional arguments are its corpus."""
    if len(argv) < 2:
        raise SystemExit("Name the corpus files after the flags. See --help.")
    return [Path(name) for name in argv[1:]]


def opening(corpus: list[Path], tokens: int) -> Iterator[str]:
    """The first lines of `corpus`, up to about that many tokens."""
    for path in corpus:
        for file in streams.walk(path):
            for line in file.lines("utf-8"):
                yield line
                tokens -= len(line.split())
                if tokens <= 0:
                    return
    raise InputError(f"The corpus is {tokens:,} tokens too short.")


def sentences(corpus: list[Path], count: int) -> list[str]:
    """The first sentences of `corpus`."""
    read = documents.read(corpus, ReadingSettings())
    found = (quote.text for each in read for quote, _ in quoting.passages_of(each))
    return list(itertools.islice(found, count))
