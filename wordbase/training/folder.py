"""A run's work folder: its settings, corpus, checkpoint, metrics and model."""

import contextlib
import dataclasses
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from wordbase.errors import InputError, writing_in
from wordbase.files import atomic, storage
from wordbase.files.storage import Bundle
from wordbase.text import stop_words
from wordbase.text.corpus import Corpus
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary
from wordbase.training.settings import RunSettings

_LOCK = ".lock"
_CHECKPOINT_PREFIX = "checkpoint-"


@dataclasses.dataclass(frozen=True)
class RunFolder:
    """A work folder that this process has locked, and the settings that it trains with."""

    path: Path
    settings: RunSettings

    @property
    def is_format_1(self) -> bool:
        """Whether the run has not been trained since an earlier release saved it."""
        return storage.format_of(self.path) == 1

    @property
    def saved_settings(self) -> dict[str, Any]:
        return saved_settings(self.path, self.settings.run_kind)

    def claim(self, corpus: Corpus) -> None:
        """Starts a run on `corpus`, or checks that the run that is here had the same one."""
        metadata = {"settings": self.settings.identity(), "corpus": corpus.fingerprint}
        if storage.kind_of(self.path) is None:
            storage.write_manifest(self.path, self.settings.run_kind, metadata)
        elif (
            storage.read_manifest(self.path, self.settings.run_kind)["corpus"] != metadata["corpus"]
        ):
            raise InputError(
                f"{self.path} holds a run on a different corpus. "
                "To resume it, give the same text or none. Otherwise choose another work folder."
            )
        if not (self.path / storage.CORPUS_FOLDER).exists():
            storage.save(self.path / storage.CORPUS_FOLDER, "corpus", corpus.to_bundle())

    def require_replaceable(self, model: Path, kind: str) -> None:
        """Training replaces the model and the checkpoints, so nothing else may be in them."""
        storage.require_replaceable(model, kind)
        for path in self._checkpoints()[-1:]:
            storage.require_replaceable(path, "checkpoint")

    def log(self, metrics: dict[str, float]) -> None:
        with writing_in(self.path), self._metrics.open("a", encoding="utf-8") as file:
            print(json.dumps(metrics), file=file)

    def save_checkpoint(self, checkpoint: Bundle, done: int) -> None:
        """The last checkpoint goes only when the new one is whole."""
        older = self._checkpoints()
        metadata = {**checkpoint.metadata, "metrics_bytes": self._metrics.stat().st_size}
        folder = self.path / f"{_CHECKPOINT_PREFIX}{done:012}"
        storage.save(folder, "checkpoint", Bundle(metadata, checkpoint.arrays))
        for path in set(older) - {folder}:
            shutil.rmtree(path)
        if self.is_format_1:
            metadata = storage.read_manifest(self.path, self.settings.run_kind) | {
                "settings": self.settings.identity()
            }
            storage.write_manifest(self.path, self.settings.run_kind, metadata)

    def restore_checkpoint(self) -> Bundle | None:
        """Returns the last checkpoint, and drops the metrics that were logged after it."""
        found = self._checkpoints()
        checkpoint = storage.load(found[-1], "checkpoint") if found else None
        if checkpoint:
            checkpoint.metadata["format"] = storage.format_of(found[-1])
        for path in found[:-1]:  # A kill can come between saving one and removing the last.
            shutil.rmtree(path)
        logged = checkpoint.metadata["metrics_bytes"] if checkpoint else 0
        self._metrics.touch()
        os.truncate(self._metrics, min(logged, self._metrics.stat().st_size))
        return checkpoint

    @property
    def _metrics(self) -> Path:
        return self.path / "metrics.jsonl"

    def _checkpoints(self) -> list[Path]:
        return sorted(self.path.glob(_CHECKPOINT_PREFIX + "[0-9]" * 12))


def saved_settings(path: Path, kind: str) -> dict[str, Any]:
    """Those of the run in a folder, or none if it holds no run of that kind."""
    if storage.kind_of(path) != kind:
        return {}
    return stop_words.with_digests(storage.read_manifest(path, kind)["settings"])


def saved_tokenizer(path: Path) -> Tokenizer | None:
    """That which read the corpus of the run in a folder, if it has one."""
    if not (path / storage.CORPUS_FOLDER).exists():
        return None
    return Vocabulary.from_json(
        storage.read_manifest(path / storage.CORPUS_FOLDER, "corpus")["vocabulary"]
    ).tokenizer


@contextlib.contextmanager
def open_run(path: Path, settings: RunSettings) -> Iterator[RunFolder]:
    """Locks a folder that is empty or holds this same run. Any other is left untouched."""
    run = RunFolder(path, settings)
    _refuse_other_content(run)
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / _LOCK).acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(
            f"Another process is training in {path}. Wait for it, or choose another work folder."
        ) from error
    try:
        with lock:
            _refuse_other_content(run)  # Another run may have ended since the first look.
            atomic.remove_partial(path)
            yield run
    finally:
        if is_new and not _content(path):
            shutil.rmtree(path)


def _refuse_other_content(run: RunFolder) -> None:
    if run.path.exists() and not run.path.is_dir():
        raise InputError(f"{run.path} is a file. The work folder must be a folder.")
    if not _content(run.path):
        return
    if (found := storage.kind_of(run.path)) != run.settings.run_kind:
        content = f"a {found}" if found else "other files"
        raise InputError(f"{run.path} holds {content}. Choose a new or empty work folder.")
    saved, own = run.saved_settings, json.loads(json.dumps(run.settings.identity()))
    former = run.settings.format_1_defaults() if run.is_format_1 else {}
    changes = [
        f"{name}={saved.get(name)!r:.40} (not {value!r:.40})"
        for name, value in own.items()
        if hasattr(run.settings, name)
        and (name in saved or value)  # A newer setting is off in an older run.
        and saved.get(name) not in (value, former.get(name, value))
    ]
    if changes:
        raise InputError(
            f"{run.path} holds a run with other settings: {', '.join(changes)}. "
            "Use those to resume it, or choose another work folder."
        )


def _content(path: Path) -> list[Path]:
    found = atomic.content(path) if path.exists() else []
    return [child for child in found if not child.name.startswith(_LOCK)]
