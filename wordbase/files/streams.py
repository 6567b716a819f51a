"""Opens what a path names: a file, a pipe, a folder or an archive, compressed or not."""

import contextlib
import io
import itertools
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from xopen import xopen

from wordbase.errors import InputError
from wordbase.files import storage

STANDARD_INPUT = Path("-")
MAX_LINE = 100_000_000  # Characters, in files that are read line by line.
HEAD_CHARACTERS = 1 << 17
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_MAX_NESTING = 4
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?(/|$))|(desktop\.ini|thumbs\.db)$)", re.IGNORECASE)
_DOCUMENTS = (".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pptx", ".epub", ".pdf", ".rtf")
_TAR_SUFFIXES = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst")
_DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)
_CODEC_ERRORS = ("IsalError", "ZstdError", "error")  # xopen picks the modules that define them.
_NOT_TEXT = {
    rb"\x80[\x02-\x05]": "a Python pickle, as gensim's own models are. Nothing in it is run here: "
    "save gensim's vectors with save_word2vec_format, or text as text",
    rb"PK\x03\x04": "a zip archive. End its name in .zip, or unpack it",
    rb"(?s:.{257})ustar\0": "a tar archive. End its name in .tar, or unpack it",
    rb"%PDF-|\{\\rtf": "a document, not plain text. Save it as text",
    rb"PAR1[\0-\x1f]|ARROW1|\xff{4}": "a Parquet or Arrow table. Save it as a .parquet file",
    rb"\x93NUMPY": "a NumPy array, not text",
    rb"\xba\x16O/": "a binary model. For fastText, use its .vec file",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _NOT_TEXT))


class Text(NamedTuple):
    """A file's content, to be read once. Its `head` can be looked at first.

    It is read with any kind of line end as `\\n`, and without byte-order marks.
    """

    name: str
    head: str
    rest: IO[str]

    def pieces(self, size: int) -> Iterator[str]:
        yield self.head  # Which is all of a small file, less perhaps its byte-order mark.
        while len(self.head) >= HEAD_CHARACTERS - 1 and (piece := self.rest.read(size)):
            yield _checked(piece)

    def whole(self) -> str:
        return "".join(self.pieces(MAX_LINE))

    def lines(self) -> Iterator[str]:
        *complete, begun = self.head.split("\n")
        last = begun + self.rest.readline(MAX_LINE + 1)
        later = iter(lambda: self.rest.readline(MAX_LINE + 1), "")
        for line in itertools.chain(
            (f"{line}\n" for line in complete), filter(None, [last]), later
        ):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"{self.name} has a line of over {MAX_LINE:,} characters. Split it."
                )
            yield _checked(line).removeprefix("\ufeff")


class File(NamedTuple):
    """An open, decompressed file. Its `name` is for messages, and its `suffix` names the content.

    `size` is its bytes before decompression, or 0 if they are not known.
    """

    name: str
    stream: io.BufferedReader
    size: int
    suffix: str

    def refuse_other_kinds(self) -> None:
        """Names what the file is, where an error about its encoding would mislead."""
        if self.suffix in _DOCUMENTS:
            raise InputError(f"{self.name} is not plain text. Save it as text or as CSV.")
        if found := _SIGNATURE.match(self.stream.peek(512)):
            raise InputError(f"{self.name} is {[*_NOT_TEXT.values()][(found.lastindex or 0) - 1]}.")

    def text(self, encoding: str, errors: str = "strict") -> Text:
        check_encoding(encoding)
        self.refuse_other_kinds()
        rest = io.TextIOWrapper(self.stream, encoding, errors)
        return Text(self.name, _checked(rest.read(HEAD_CHARACTERS)).removeprefix("\ufeff"), rest)

    def lines(self, encoding: str) -> Iterator[str]:
        return self.text(encoding).lines()


def suffixes(name: str) -> tuple[str, str | None]:
    """The suffix that names the content, and the compression.

    >>> suffixes("Notes.CSV.GZ"), suffixes("notes.txt")
    (('.csv', 'gz'), ('.txt', None))
    """
    stem, last = os.path.splitext(name.lower())  # noqa: PTH122  # A `Path` is slower than a read.
    if last in _COMPRESSIONS:
        return suffixes(stem)[0], _COMPRESSIONS[last]
    return last, None


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise InputError(
            f"encoding={encoding!r} is not a text encoding. Try utf-8, cp1252 or utf-16."
        ) from error


def _checked(text: str) -> str:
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
    except Exception as error:
        if (
            isinstance(error, (*_DAMAGE, NotImplementedError))
            or type(error).__name__ in _CODEC_ERRORS
        ):
            raise InputError(f"Cannot read {name}: {error}.") from error
        raise


@contextlib.contextmanager
def open_file(path: Path | str) -> Iterator[File]:
    """Opens one file, or standard input for `-`."""
    if (name := str(path)) == "-":
        with reading("standard input"):
            yield _decompressed("standard input", sys.stdin.buffer, 0)
    else:
        with reading(name), open(name, "rb", io.DEFAULT_BUFFER_SIZE) as raw:  # noqa: PTH123
            yield _decompressed(name, raw, os.fstat(raw.fileno()).st_size)


def create(path: Path) -> IO[bytes]:
    """Opens a file to write, which is compressed if its name says so."""
    return xopen(path, "wb", format=suffixes(path.name)[1])


def require_exists(path: Path) -> None:
    if path != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110  # Takes any length.
        raise InputError(f"There is no file or folder at {path!s:.300}. Check the path.")


def saved_kind(path: Path) -> str | None:
    """What we saved at `path`, if anything. A user's folder may have a manifest of its own."""
    with contextlib.suppress(InputError):
        return storage.kind_of(path)
    return None


def walk(path: Path, skip: Path | None = None) -> Iterator[File]:
    """Yields each file under `path` in turn, less hidden files and the folder `skip`.

    Archives are read in place. A file is open only until the next one is asked for.
    """
    for name in _file_names(path, skip) if path.is_dir() else [str(path)]:
        with open_file(name) as file:
            yield from _members(file, 0)


def _file_names(folder: Path, skip: Path | None) -> Iterator[str]:
    if kind := saved_kind(folder):
        raise InputError(
            f"{folder} holds a {kind}, not files to read. Name the text itself. Only training "
            "takes prepared text, and only alone."
        )
    with reading(str(folder)):
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    for entry in entries:
        if _HIDDEN.search(entry.name):
            continue
        if not entry.is_dir():
            yield entry.path
        elif folder.resolve().is_relative_to(target := Path(entry).resolve()):
            raise InputError(f"{entry.path} links to a folder that holds it. Remove the link.")
        elif not (skip and target == skip.resolve()):
            yield from _file_names(Path(entry), skip)


def _members(file: File, depth: int) -> Iterator[File]:
    if depth > _MAX_NESTING:
        raise InputError(f"{file.name} is inside over {_MAX_NESTING} archives. Unpack some first.")
    if (suffix := file.suffix) == ".zip":
        with zipfile.ZipFile(file.stream) as zipped:
            for entry in zipped.infolist():
                if entry.is_dir() or _HIDDEN.search(entry.filename):
                    continue
                if entry.flag_bits & 1:
                    raise InputError(f"{file.name} needs a password. Unpack it first.")
                yield from _member(file, entry.filename, zipped.open(entry), entry.file_size, depth)
    elif suffix in _TAR_SUFFIXES:
        with tarfile.open(fileobj=file.stream, mode="r:") as tarred:
            for member in tarred:
                if not member.isfile() or _HIDDEN.search(member.name):
                    continue
                if stream := tarred.extractfile(member):
                    # It would have the archive's name, from which xopen takes the compression.
                    stream.raw.name = member.name  # type: ignore[attr-defined]
                    yield from _member(file, member.name, stream, member.size, depth)
        # tarfile stops quietly at a spoilt header, and before a compressed file's checksum.
        while rest := file.stream.read(1 << 20):
            if any(rest):
                raise tarfile.ReadError("it is damaged, or has more after its end")
    else:
        yield file


def _member(archive: File, name: str, stream: IO[bytes], size: int, depth: int) -> Iterator[File]:
    with stream:
        yield from _members(_decompressed(f"{archive.name}/{name}", stream, size), depth + 1)


def _decompressed(name: str, stream: IO[bytes], size: int) -> File:
    return File(name, xopen(stream, "rb", threads=0), size, suffixes(name)[0])  # type: ignore[arg-type]
