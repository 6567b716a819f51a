"""From text to a saved model, for any kind of model."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

from wordbase import forking, memory
from wordbase.errors import InputError
from wordbase.files.storage import MODEL_FOLDER
from wordbase.text.corpus import Corpus, Source
from wordbase.text.preparing import prepare
from wordbase.text.tokenizer import Tokenizer
from wordbase.training import loop, processes
from wordbase.training.callbacks import Callback
from wordbase.training.folder import open_run, saved_settings, saved_tokenizer
from wordbase.training.settings import RunSettings
from wordbase.training.trainer import Trainer

_MOST_ALONE = 0.8  # Of the tokens, the share that may have a context to themselves.
_SMALL_CORPUS_SAVES = 700_000_000  # Bytes, if it has far fewer words than `vocab_size`.


def train[Chosen: RunSettings](
    make_trainer: Callable[[Corpus, Chosen], Trainer],
    source: Source | Corpus | None,
    settings: Chosen,
    workdir: str | os.PathLike[str] | None,
    progress: bool,
    callback: Callback | None = None,
) -> Any:
    """Trains on `source`, or on the corpus that `workdir` keeps if there is no source."""
    if not (callback is None or callable(callback)):
        raise InputError(f"callback={callback!r:.60} must be a function of one argument.")
    forking.claim_thread_pools()
    progress = progress and processes.is_leader()
    folder = None if workdir is None else Path(workdir).expanduser()
    processes.require_same(settings.recipe(), "settings")
    with processes.errors_shared():
        saved = (
            saved_settings(folder, settings.run_kind) if folder and processes.is_leader() else {}
        )
    settings = settings.resuming(processes.all_gather(saved)[0])
    with contextlib.ExitStack() as stack:
        run = None
        with processes.errors_shared():
            # A huge vocab_size often means "every word", so it is judged once words are counted.
            likely = min(settings.vocab_size, RunSettings.vocab_size)
            _refuse_too_large(settings, likely, slack=_SMALL_CORPUS_SAVES)
            processes.mesh(settings.devices)  # Refuses too many before the corpus is read.
            if folder and processes.is_leader():
                run = stack.enter_context(open_run(folder, settings))
                run.require_replaceable(folder / MODEL_FOLDER, f"{settings.KIND} model")
            earlier = run and saved_tokenizer(run.path)
        version = processes.all_gather((earlier or settings.tokenizer).version)[0]
        tokenizer = dataclasses.replace(settings.tokenizer, version=version)
        with processes.errors_shared():
            corpus = _corpus(source, settings, tokenizer, folder, progress)
            _refuse_too_large(settings, len(corpus.vocabulary))
            trainer = make_trainer(corpus, settings)
        if jax.process_count() > 1:  # The fingerprint reads the whole corpus.
            processes.require_same(corpus.fingerprint, "corpus")
        with processes.errors_shared():
            if run:
                run.claim(corpus)
        del corpus
        state, done = loop.fit(
            trainer,
            run,
            checkpoint_seconds=settings.checkpoint_seconds,
            progress=progress,
            callback=callback,
        )
        with processes.errors_shared():
            model = trainer.model(state, done)
            if run and run.is_format_1 and (run.path / MODEL_FOLDER).exists():
                return model.load(run.path)  # It had finished, so its answers must not change.
            if run:
                model.save(run.path / MODEL_FOLDER, overwrite=True)
    return model


def _corpus(
    source: Source | Corpus | None,
    settings: RunSettings,
    tokenizer: Tokenizer,
    folder: Path | None,
    progress: bool,
) -> Corpus:
    if isinstance(source, Corpus):
        corpus = source
    elif source is not None:
        if tokenizer.version == 1:  # The run began when each line was a document.
            settings = dataclasses.replace(settings, document="line")
        corpus = prepare(source, settings, tokenizer=tokenizer, skip=folder, progress=progress)
        _refuse_lone_words(corpus)
    elif folder:
        corpus = Corpus.of_run(folder)
    else:
        raise InputError("Name a corpus to train on, or a work folder to resume.")
    if progress:
        print(f"Corpus: {corpus}.", file=sys.stderr)
    return corpus


def _refuse_lone_words(corpus: Corpus) -> None:
    alone = np.count_nonzero(np.diff(corpus.offsets) == 1) / len(corpus.tokens)
    if alone > _MOST_ALONE and corpus.vocabulary.tokenizer.version > 1:  # An old run goes on.
        raise InputError(
            f"{alone:.0%} of the words are alone in their context, and only words that share a "
            "context can teach each other. Is each item or line one word, as in text.split()? Then "
            "pass sentences, or set document='paragraph' if blank lines end them. Otherwise lower "
            "`min_count` or raise `vocab_size`."
        )


def _refuse_too_large(settings: RunSettings, words: int, slack: int = 0) -> None:
    """`slack` is how many bytes less the run may turn out to need."""
    needed = settings.memory_needed(words) + memory.JAX_BYTES
    least, limit = max(needed - slack, memory.JAX_BYTES), memory.tightest()
    # Starting JAX under a tight limit can hang, so the device is asked only if the host has room.
    if least <= limit.free and (device := jax.local_devices()[0].memory_stats()):
        # The whole state passes through the first device, at the start and at each checkpoint.
        limit = memory.Limit(device.get("bytes_limit", np.inf), 0, "the device has")
    if least > limit.free:
        values = dataclasses.asdict(settings)
        causes = ", ".join(f"{name}={values[name]:,}" for name in settings.SIZES if values[name])
        raise InputError(
            f"Training needs about {memory.gigabytes(needed)} of memory, and {limit}. "
            f"Allow it more, or lower one of {causes}."
        )
