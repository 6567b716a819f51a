"""Writes a file or a folder under a hidden name, and puts it in place once it is whole."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

lazy import filelock

from wordbase.errors import InputError, writing_in

PARTIAL_PREFIX = ".partial-"
_LOCK = "lock"


@contextlib.contextmanager
def writing(
    path: str | os.PathLike[str], overwrite: bool, *, is_folder: bool = False
) -> Iterator[Path]:
    """`replacing`, for a name that a user gave. It replaces only a file, and only if asked to."""
    target = Path(path).expanduser()
    if target.is_dir():
        if content(target):
            raise InputError(f"{target} is a folder with files in it. Choose another name.")
        if not is_folder:
            raise InputError(f"{target} is a folder. Name a file in it.")
    elif target.exists():
        if is_folder or not target.is_file():
            kind = "a file, not a folder" if target.is_file() else "a pipe or a device, not a file"
            raise InputError(f"{target} is {kind}. Choose another name.")
        if not overwrite:
            raise InputError(
                f"{target} exists. Choose another name, or pass --overwrite (overwrite=True)."
            )
    with replacing(target) as partial:
        yield partial


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write under. What is written there then takes the place of `path`.

    A link is followed, and who may read the old content decides who may read the new.
    """
    target = Path(os.path.realpath(path))
    # Those folders must stay what they are: someone may stand in one, or have mounted it.
    is_kept = target.is_dir() and (not content(target) or target.samefile(".") or target.is_mount())
    with writing_in(_visible(target.parent)), _private(target if is_kept else target.parent) as own:
        new, old = own / "new" / (path.name or target.name), own / "old"
        yield new
        if target.exists():
            _copy_access(target, new)
        if is_kept:
            old.mkdir()
            moves = [(child, old / child.name) for child in content(target)]
            _move_all(moves + [(child, target / child.name) for child in new.iterdir()])
        elif target.is_dir():
            _move_all([(target, old), (new, target)])
        else:
            new.replace(target)


def content(folder: Path) -> list[Path]:
    """What a folder holds, apart from unfinished writes."""
    return [child for child in folder.iterdir() if not child.name.startswith(PARTIAL_PREFIX)]


def remove_partial(folder: Path) -> None:
    """Clears away all that was half written in a folder that only this process writes in."""
    for path in folder.glob(f"{PARTIAL_PREFIX}*"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


@contextlib.contextmanager
def _private(parent: Path) -> Iterator[Path]:
    """A hidden folder that only its owner can open. It is locked for as long as it is in use."""
    parent.mkdir(parents=True, exist_ok=True)
    for left in list(parent.glob(f"{PARTIAL_PREFIX}*/new")):
        with contextlib.suppress(OSError):  # Which a lock that is held raises too.
            filelock.FileLock(left.with_name(_LOCK)).acquire(blocking=False).lock.release()
            shutil.rmtree(left.parent)
    with (
        tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=parent) as name,
        filelock.FileLock(Path(name, _LOCK)),
    ):
        Path(name, "new").mkdir()
        yield Path(name)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Makes all the moves, or none."""
    done = []
    try:
        for source, destination in moves:
            done.append((source, destination))
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(done):
            if not source.exists():
                destination.rename(source)
        raise


def _copy_access(old: Path, new: Path) -> None:
    for child in new.iterdir() if new.is_dir() else ():
        if (old / child.name).exists():
            _copy_access(old / child.name, child)
    before = old.stat()
    shutil.copystat(old, new)  # The mode, and any access control list.
    os.utime(new)
    if (before.st_uid, before.st_gid) != (new.stat().st_uid, new.stat().st_gid):
        try:
            os.chown(new, before.st_uid if os.geteuid() == 0 else -1, before.st_gid)
        except OSError:  # The old group's rights must not pass to another.
            new.chmod(stat.S_IMODE(before.st_mode) & ~stat.S_IRWXG)


def _visible(folder: Path) -> Path:
    return Path(str(folder).partition(os.sep + PARTIAL_PREFIX)[0])
