"""The text that the experiments run on."""

from collections.abc import Iterator
from pathlib import Path

from wordbase.errors import InputError
from wordbase.files import streams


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
