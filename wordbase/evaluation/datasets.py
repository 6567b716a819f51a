"""Public evaluation sets: downloaded on first use, checked, and kept in a cache folder."""

import csv
import functools
import os
from pathlib import Path

import pooch

from wordbase.errors import InputError


@functools.cache
def registry() -> dict[str, tuple[str | None, str]]:
    """Each file's SHA-256 and URL, by its place in the cache.

    A file without a digest is checked by its reader.
    """
    with Path(__file__).with_name("files.tsv").open(encoding="utf-8") as file:
        return {
            row["path"]: (row["sha256"].strip("-") or None, row["url"])
            for row in csv.DictReader(file, delimiter="\t")
        }


def fetch(name: str) -> Path:
    """Returns the cached file. The environment variable WORDBASE_DATA moves the cache."""
    path = Path(os.environ.get("WORDBASE_DATA") or pooch.os_cache("wordbase")).expanduser() / name
    sha256, url = registry()[name]
    try:
        return Path(pooch.retrieve(url, sha256, path.name, path.parent))
    except (OSError, ValueError) as error:
        raise download_error(name, path, type(error).__name__) from error


def download_error(name: str, path: Path, cause: str) -> InputError:
    """Returns the error for a file that is missing or wrong, with how to get it by hand."""
    return InputError(
        f"Could not get an intact copy of {path.name} ({cause}). Download {registry()[name][1]} "
        f"into {path.parent}, or set WORDBASE_DATA to a folder that has it."
    )


def lines(name: str, encoding: str = "utf-8") -> list[str]:
    """Blank lines included. `splitlines` would also cut at Latin-1's control characters."""
    with fetch(name).open(encoding=encoding) as file:
        return [line.rstrip("\n") for line in file]
