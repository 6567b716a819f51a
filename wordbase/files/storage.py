"""Folders of plain arrays and JSON, with checksums."""

import contextlib
import json
import mmap
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

import numpy as np
from zlib_ng.zlib_ng import crc32  # Several times as fast as the standard library's.

from wordbase.errors import InputError
from wordbase.files import atomic

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
MODEL_FOLDER, CORPUS_FOLDER = "model", "corpus"  # Their places in a work folder.
_THREADED_BYTES = 1 << 24


class Bundle(NamedTuple):
    """What a stored folder holds: `metadata` in its manifest, and one `.npy` file an array."""

    metadata: dict[str, Any]
    arrays: dict[str, np.ndarray]


def save(folder: Path, kind: str, bundle: Bundle) -> None:
    """Writes `bundle` in place of what was in `folder`. A crash leaves the old or the new."""
    with atomic.replacing(folder) as partial:
        write(partial, kind, bundle)


def write(folder: Path, kind: str, bundle: Bundle) -> None:
    """Writes `bundle` as a new folder."""
    folder.mkdir()
    checksums = {
        name: _write_array(folder / f"{name}.npy", each) for name, each in bundle.arrays.items()
    }
    metadata = {"arrays": list(bundle.arrays), "checksums": checksums, **bundle.metadata}
    _write_json(folder / MANIFEST, kind, metadata)


def load(folder: Path, kind: str) -> Bundle:
    """Opens and checks a saved folder. Its arrays are memory-mapped, and nothing in it is run."""
    metadata = read_manifest(folder, kind)
    with damage_reported(folder):
        paths = {name: folder / f"{name}.npy" for name in metadata.pop("arrays")}
        checksums = metadata.pop("checksums", {})  # Format 1 has none.
        _verify({paths[name]: checksum for name, checksum in checksums.items()})
        arrays = {
            name: np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
            for name, path in paths.items()
        }
    return Bundle(metadata, arrays)


def write_manifest(folder: Path, kind: str, metadata: dict[str, Any]) -> None:
    with atomic.replacing(folder / MANIFEST) as partial:
        _write_json(partial, kind, metadata)


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"There is no {kind} at {folder}. Check the path.")
    with damage_reported(folder):
        metadata = json.loads((folder / MANIFEST).read_bytes())
        if not isinstance(metadata, dict) or not {"kind", "format"} & metadata.keys():
            raise InputError(f"There is no {kind} at {folder}. Check the path.")
        checksum = metadata.pop("checksum", None)
        is_whole = checksum == _json_checksum(metadata) or (
            checksum is None and metadata["format"] == 1
        )
        found, version = metadata.pop("kind"), metadata.pop("format")
        if found != kind or version > FORMAT_VERSION:
            fault = (
                f"holds a {found}, not a {kind}"
                if found != kind
                else f"has format {version}, which is newer than this version reads "
                f"({FORMAT_VERSION}). Upgrade tmjax"
            )
            raise InputError(f"{folder} {fault}." + " Or else it is damaged." * (not is_whole))
        if not is_whole:
            raise ValueError(f"{MANIFEST} does not match its checksum")
    return metadata


def kind_of(folder: Path) -> str | None:
    """What `folder` says that it holds, or None if it has no manifest of ours."""
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113  # Takes a name of any length.
        return None
    with damage_reported(folder):
        metadata = json.loads((folder / MANIFEST).read_bytes())
    return metadata.get("kind") if isinstance(metadata, dict) and "format" in metadata else None


def format_of(folder: Path) -> int:
    """The format of a folder that `kind_of` knows."""
    return json.loads((folder / MANIFEST).read_bytes())["format"]


def is_run(folder: Path) -> bool:
    return (kind_of(folder) or "").endswith(" run")


def require_replaceable(folder: Path, kind: str) -> None:
    """Refuses a folder in which saving a `kind` would destroy something else."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a new or empty folder.")
    ours = []
    if kind_of(folder) == kind:  # It is not checked, because a damaged one can be replaced too.
        arrays = json.loads((folder / MANIFEST).read_bytes()).get("arrays", [])
        ours = [MANIFEST, *(f"{name}.npy" for name in arrays)]
    if others := sorted(child.name for child in atomic.content(folder) if child.name not in ours):
        raise InputError(
            f"{folder} holds other files, such as {others[0]}. Move them, or choose another folder."
        )


@contextlib.contextmanager
def damage_reported(folder: Path) -> Iterator[None]:
    """Turns a failure to make sense of `folder` into an error that says so."""
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, EOFError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} is truncated or damaged ({type(error).__name__}: {error}). "
            "Copy it again, or train again."
        ) from error


def _verify(checksums: dict[Path, int]) -> None:
    sizes = {path: path.stat().st_size for path in checksums}
    paths = sorted(checksums, key=lambda path: -sizes[path])
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        each = threads.map if sum(sizes.values()) > _THREADED_BYTES else map
        for path, found in zip(paths, each(_checksum, paths), strict=True):
            if found != checksums[path]:
                raise ValueError(f"{path.name} does not match its checksum")


def _write_array(path: Path, array: Any) -> int:
    """Returns the file's checksum, for which it need not be read back."""
    checksum = 0

    def write(data: bytes) -> None:
        nonlocal checksum
        checksum = crc32(data, checksum)
        file.write(data)

    with _synced(path) as file:
        # Given a real file, NumPy writes behind Python's back, and can miss a full disk.
        np.save(SimpleNamespace(write=write), array, allow_pickle=False)
    return checksum


def _checksum(path: Path) -> int:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return crc32(content)


def _json_checksum(metadata: dict[str, Any]) -> int:
    return crc32(json.dumps(metadata).encode())


def _write_json(path: Path, kind: str, metadata: dict[str, Any]) -> None:
    metadata = {"kind": kind, "format": FORMAT_VERSION, **metadata}
    with _synced(path) as file:
        file.write(json.dumps({**metadata, "checksum": _json_checksum(metadata)}).encode())


@contextlib.contextmanager
def _synced(path: Path) -> Iterator[IO[bytes]]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
