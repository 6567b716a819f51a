"""From text to a saved model, for any kind of model."""

import contextlib
import dataclasses
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

import jax
import psutil

from wordbase.errors import InputError
from wordbase.queries.model import MODEL_FOLDER, WordModel
from wordbase.runs import loop, processes
from wordbase.runs.folder import open_run, saved_corpus, saved_settings
from wordbase.runs.run_settings import RunSettings
from wordbase.text.corpus import Corpus, Source
from wordbase.text.preparing import prepare

Model = TypeVar("Model", bound=WordModel, covariant=True)
Chosen = TypeVar("Chosen", bound=RunSettings)


class Trainer(loop.Learner, Protocol[Model]):
    def model(self, state: Any) -> Model: ...


def train(
    make_trainer: Callable[[Corpus, Chosen], Trainer[Model]],
    source: Source | Corpus | None,
    settings: Chosen,
    workdir: str | os.PathLike[str] | None,
    progress: bool,
) -> Model:
    """Trains on `source`, or on the corpus that `workdir` keeps if there is no source."""
    progress = progress and processes.is_leader()
    folder = None if workdir is None else Path(workdir).expanduser()
    processes.require_same(settings.recipe(), "settings")
    kind = f"{settings.KIND} run"
    with processes.together():
        saved = saved_settings(folder, kind) if folder and processes.is_leader() else {}
    settings = settings.resuming(processes.exchange(saved)[0])
    with contextlib.ExitStack() as stack:
        run = None
        with processes.together():
            # A huge vocab_size often means "every word", so it is judged once words are counted.
            _refuse_too_large(settings, min(settings.vocab_size, type(settings).vocab_size))
            processes.mesh(settings.devices)  # Refuses too many before the corpus is read.
            if folder and processes.is_leader():
                run = stack.enter_context(
                    open_run(folder, kind, settings.identity(), settings.format_1_defaults())
                )
        with processes.together():
            corpus = _corpus(source, settings, folder, progress)
            _refuse_too_large(settings, len(corpus.vocabulary))
            trainer = make_trainer(corpus, settings)
        if jax.process_count() > 1:  # The fingerprint reads the whole corpus.
            processes.require_same(corpus.fingerprint, "corpus")
        with processes.together():
            if run:
                run.claim(corpus)
        del corpus
        state = loop.learn(
            trainer, run, checkpoint_seconds=settings.checkpoint_seconds, progress=progress
        )
        with processes.together():
            model = trainer.model(state)
            if run and run.is_format_1 and (run.path / MODEL_FOLDER).exists():
                return model.load(run.path)  # It had finished, so its answers must not change.
            if run:
                model.save(run.path / MODEL_FOLDER, overwrite=True)
    return model


def _corpus(
    source: Source | Corpus | None, settings: RunSettings, folder: Path | None, progress: bool
) -> Corpus:
    if isinstance(source, Corpus):
        corpus = source
    elif source is not None:
        corpus = prepare(source, settings, skip=folder, progress=progress)
    elif folder:
        corpus = saved_corpus(folder)
    else:
        raise InputError("Name a corpus to train on, or a work folder to resume.")
    if progress:
        print(f"Corpus: {corpus}.", file=sys.stderr)
    return corpus


def _refuse_too_large(settings: RunSettings, words: int) -> None:
    # The whole state passes through the first device, at the start and at each checkpoint.
    on_device = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", math.inf)
    needed, installed = settings.memory_needed(words), min(psutil.virtual_memory().total, on_device)
    if needed > installed:
        values = dataclasses.asdict(settings)
        causes = ", ".join(f"{name}={values[name]:,}" for name in settings.SIZES if values[name])
        raise InputError(
            f"Training needs about {needed / 1e9:,.0f} GB of memory, and this machine has "
            f"{installed / 1e9:,.0f} GB. Lower one of {causes}."
        )
