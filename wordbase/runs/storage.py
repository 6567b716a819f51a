"""Folders of plain arrays and JSON, written so that a crash never leaves half of one."""

import contextlib
import itertools
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

import numpy as np

from wordbase.errors import InputError, writing_in

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
PARTIAL_PREFIX = ".partial-"


class Bundle(NamedTuple):
    """What a stored folder holds: `facts` in its manifest, and one `.npy` file an array."""

    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]


def save(folder: Path, kind: str, bundle: Bundle) -> None:
    """Writes `bundle` beside `folder`, then moves it there, in place of what was there."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    new, old = _partial(folder), _partial(folder)
    new.mkdir()
    try:
        for name, array in bundle.arrays.items():
            with _synced(new / f"{name}.npy") as file:
                # Given a real file, NumPy writes behind Python's back, and can miss a full disk.
                np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
        write_manifest(new, kind, {"arrays": list(bundle.arrays), **bundle.facts})
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(new, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def load(folder: Path, kind: str) -> Bundle:
    """Opens a saved folder. Its arrays are memory-mapped, and nothing in it is run."""
    facts = read_manifest(folder, kind)
    with damage_reported(folder):
        arrays = {
            name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))
            for name in facts.pop("arrays")
        }
    return Bundle(facts, arrays)


def write_manifest(folder: Path, kind: str, facts: dict[str, Any]) -> None:
    partial = _partial(folder / MANIFEST)
    with _synced(partial) as file:
        file.write(json.dumps({"kind": kind, "format": FORMAT_VERSION, **facts}).encode())
    partial.replace(folder / MANIFEST)


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    if (found := kind_of(folder)) is None:
        raise InputError(f"There is no {kind} at {folder}. Check the path.")
    if found != kind:
        raise InputError(f"{folder} holds a {found}, not a {kind}.")
    with damage_reported(folder):
        facts = json.loads((folder / MANIFEST).read_bytes())
        if (version := facts.pop("format")) > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format {version}, which is newer than this version reads "
                f"({FORMAT_VERSION}). Upgrade tmjax."
            )
    del facts["kind"]
    return facts


def kind_of(folder: Path) -> str | None:
    """What `folder` says that it holds, or None if it has no manifest of ours."""
    if not (folder / MANIFEST).is_file():
        return None
    with damage_reported(folder):
        facts = json.loads((folder / MANIFEST).read_bytes())
    return facts.get("kind") if isinstance(facts, dict) and "format" in facts else None


def format_of(folder: Path) -> int:
    """The format of a folder that `kind_of` knows."""
    return json.loads((folder / MANIFEST).read_bytes())["format"]


def is_run(folder: Path) -> bool:
    return (kind_of(folder) or "").endswith(" run")


def holds_only(folder: Path, kind: str) -> bool:
    """Whether `folder` is a saved `kind` to which nobody has added files."""
    if kind_of(folder) != kind:
        return False
    ours = {MANIFEST, *(f"{name}.npy" for name in read_manifest(folder, kind)["arrays"])}
    return all(child.name in ours for child in folder.iterdir())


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


@contextlib.contextmanager
def writing(path: str | os.PathLike[str], overwrite: bool) -> Iterator[Path]:
    """Yields a name to write a file or a folder under, which becomes `path` once it is whole."""
    target = Path(path).expanduser()
    if target.is_dir() and any(target.iterdir()):
        raise InputError(f"{target} is a folder with files in it. Choose another name.")
    if target.is_file() and not overwrite:
        raise InputError(
            f"{target} exists. Choose another name, or pass --overwrite (overwrite=True)."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=target.parent) as folder:
        yield Path(folder) / target.name
        (Path(folder) / target.name).replace(target)


def remove_partial(folder: Path) -> None:
    """Clears away what a killed process had half written in `folder`."""
    for path in folder.glob(f"{PARTIAL_PREFIX}*"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _visible(folder: Path) -> Path:
    return Path(
        *itertools.takewhile(lambda part: not part.startswith(PARTIAL_PREFIX), folder.parts)
    )


def _partial(path: Path) -> Path:
    return path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex}")


@contextlib.contextmanager
def _synced(path: Path) -> Iterator[IO[bytes]]:
    with writing_in(_visible(path.parent)), path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
