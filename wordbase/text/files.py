"""Opens what a path names: a file, a pipe, a folder or an archive, compressed or not."""

import contextlib
import dataclasses
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from xopen import xopen

from wordbase.errors import InputError
from wordbase.runs import storage

STANDARD_INPUT = Path("-")
MAX_LINE = 100_000_000  # Characters, in files that are read line by line.
_MAX_NESTING = 4
_SYSTEM_FILES = ("desktop.ini", "thumbs.db")  # Hidden on Windows, by an attribute.
_DOCUMENTS = (".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pdf", ".rtf")
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_TAR_SUFFIXES = (".tar", ".tgz", ".tbz2", ".txz")
_DAMAGE = (
    OSError,
    EOFError,
    lzma.LZMAError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,
)


@dataclasses.dataclass(frozen=True)
class File:
    """An open, decompressed file. Its `name` is for messages, and gives the format.

    `size` is its bytes before decompression, or 0 if they are not known.
    """

    name: str
    stream: IO[bytes]
    size: int

    @property
    def format(self) -> str:
        """The suffix that names the content: `.csv` for `Notes.CSV.gz`."""
        path = PurePosixPath(self.name.lower())
        return (path.with_suffix("") if path.suffix in _COMPRESSION_SUFFIXES else path).suffix

    def text(self, encoding: str) -> TextIO:
        """The content as text, with any kind of line end read as `\\n`."""
        check_encoding(encoding)
        if self.format in _DOCUMENTS:
            raise InputError(f"{self.name} is not plain text. Save it as text or as CSV.")
        return io.TextIOWrapper(self.stream, encoding=encoding)

    def lines(self, encoding: str) -> Iterator[str]:
        """The content line by line, without byte-order marks."""
        text = self.text(encoding)
        while line := text.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"{self.name} has a line of over {MAX_LINE:,} characters. Split it."
                )
            yield checked_text(line).removeprefix("\ufeff")


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise InputError(
            f"encoding={encoding!r} is not a text encoding. Try utf-8, cp1252 or utf-16."
        ) from error


def checked_text(text: str) -> str:
    if "\0" in text:
        raise UnicodeError("it holds NUL bytes, as binary and UTF-16 files do")
    return text


@contextlib.contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns a failure to read the file `name` into an error that names it."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name} is not text in the expected encoding ({error}). Save it as UTF-8, or name "
            "its encoding with the `encoding` option, such as cp1252 or utf-16."
        ) from error
    except _DAMAGE as error:
        raise InputError(f"Cannot read {name}: {error}.") from error


@contextlib.contextmanager
def open_file(path: Path) -> Iterator[File]:
    """Opens one file, or standard input for `-`."""
    name = "standard input" if path == STANDARD_INPUT else str(path)
    with reading(name), contextlib.ExitStack() as stack:
        raw = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        yield _decompressed(name, raw, 0 if path == STANDARD_INPUT else path.stat().st_size)


def require_exists(path: Path) -> None:
    if path != STANDARD_INPUT and not path.exists():
        raise InputError(f"There is no file or folder at {path}. Check the path.")


def saved_kind(path: Path) -> str | None:
    """What we saved at `path`, if anything. A user's folder may have a manifest of its own."""
    with contextlib.suppress(InputError):
        return storage.kind_of(path)
    return None


def walk(path: Path, skip: Path | None = None) -> Iterator[File]:
    """Yields each file under `path` in turn, less hidden files and the folder `skip`.

    Archives are read in place. A file is open only until the next one is asked for.
    """
    if path.is_dir():
        if kind := saved_kind(path):
            raise InputError(
                f"{path} holds a {kind}, not files to read. Name the text itself. Only training "
                "takes prepared text, and only alone."
            )
        with reading(str(path)):
            children = sorted(path.iterdir())
        for child in children:
            if child.is_symlink() and path.resolve().is_relative_to(child.resolve()):
                raise InputError(f"{child} links to a folder that holds it. Remove the link.")
            if not _is_hidden(child.name) and not (skip and child.resolve() == skip.resolve()):
                yield from walk(child, skip)
    else:
        with open_file(path) as file:
            yield from _members(file, 0)


def _members(file: File, depth: int) -> Iterator[File]:
    if depth > _MAX_NESTING:
        raise InputError(f"{file.name} is inside over {_MAX_NESTING} archives. Unpack some first.")
    if file.format == ".zip":
        with zipfile.ZipFile(file.stream) as zipped:
            for entry in zipped.infolist():
                if entry.is_dir() or _is_hidden(entry.filename):
                    continue
                if entry.flag_bits & 1:
                    raise InputError(f"{file.name} needs a password. Unpack it first.")
                yield from _member(file, entry.filename, zipped.open(entry), entry.file_size, depth)
    elif file.format in _TAR_SUFFIXES:
        with tarfile.open(fileobj=file.stream, mode="r:") as tarred:
            for member in tarred:
                if not member.isfile() or _is_hidden(member.name):
                    continue
                if stream := tarred.extractfile(member):
                    yield from _member(file, member.name, stream, member.size, depth)
    else:
        yield file


def _member(archive: File, name: str, stream: IO[bytes], size: int, depth: int) -> Iterator[File]:
    with stream:
        yield from _members(_decompressed(f"{archive.name}/{name}", stream, size), depth + 1)


def _decompressed(name: str, stream: IO[bytes], size: int) -> File:
    return File(name, xopen(stream, "rb", threads=0), size)


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name.lower()).parts
    return any((part[0] == "." and part != "..") or part in _SYSTEM_FILES for part in parts)
