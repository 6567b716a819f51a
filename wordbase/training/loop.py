"""The training loop: progress, metrics and checkpoints around any `Trainer`."""

import contextlib
import functools
import time
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from tqdm import tqdm

from wordbase.errors import InputError
from wordbase.files import storage
from wordbase.training import processes
from wordbase.training.callbacks import Callback, Snapshot
from wordbase.training.folder import RunFolder
from wordbase.training.trainer import Trainer


def fit(
    trainer: Trainer,
    run: RunFolder | None,
    *,
    checkpoint_seconds: float,
    progress: bool,
    callback: Callback | None = None,
) -> tuple[Any, int]:
    """Returns the last state and the units done, going on from the checkpoint in `run` if any.

    Only the leading process has a `run`. A checkpoint holds whole arrays, and no trace of devices.
    """
    shapes = jax.eval_shape(trainer.start)
    state, done, seconds = _resume(trainer, run, shapes)
    saved_at = time.monotonic()
    began, metadata = saved_at - seconds, {}
    bar = tqdm(
        desc="Training",
        total=trainer.total,
        initial=done,
        unit=f" {trainer.UNIT}",
        unit_scale=trainer.total > 1e5,
        disable=not progress,
    )
    with bar:
        while done < trainer.total:
            state, done, metrics = trainer.advance(state, done)
            bar.update(done - bar.n)
            now = time.monotonic()
            metrics = {trainer.UNIT: done, "seconds": round(now - began, 3), **metrics}
            with processes.errors_shared():
                if run:
                    run.log(metrics)
            metadata = {"done": done, "seconds": now - began}
            if callback and _asks_to_stop(callback, trainer, state, shapes, done, metrics):
                break
            is_due = done < trainer.total and now - saved_at >= checkpoint_seconds
            if processes.all_gather(run is not None and is_due)[0]:
                _save(run, metadata, trainer.layout.gather(state, shapes))
                saved_at = time.monotonic()
    state = trainer.layout.gather(state, shapes)
    if metadata:  # A run that had already finished keeps its checkpoint.
        _save(run, metadata, state)
    return state, done


def _asks_to_stop(
    callback: Callback,
    trainer: Trainer,
    state: Any,
    shapes: Any,
    done: int,
    metrics: dict[str, float],
) -> bool:
    """Every process calls its callback, and any of them can stop the run."""
    make = functools.cache(lambda: trainer.model(trainer.layout.gather(state, shapes), done))
    with contextlib.closing(Snapshot(metrics, done, trainer.total, make)) as snapshot:
        answer = callback(snapshot)
    # A callback such as `lambda run: file.write(...)` returns a number, and means nothing by it.
    is_true = answer is True or (getattr(answer, "dtype", None) is np.dtype(bool) and bool(answer))
    return any(processes.all_gather(is_true))


def _save(run: RunFolder | None, metadata: dict[str, Any], state: Any) -> None:
    with processes.errors_shared():
        if run:
            run.save_checkpoint(storage.Bundle(metadata, named_leaves(state)), metadata["done"])


def _resume(trainer: Trainer, run: RunFolder | None, shapes: Any) -> tuple[Any, int, float]:
    metadata, named = None, named_leaves(shapes)
    leaves = [np.zeros(leaf.shape, leaf.dtype) for leaf in named.values()]
    with processes.errors_shared():
        if run and (checkpoint := run.restore_checkpoint()):
            if checkpoint.metadata["format"] == 1:
                with storage.damage_reported(run.path):
                    checkpoint = trainer.upgrade(checkpoint, run.saved_settings)
            metadata = checkpoint.metadata
            if metadata["done"] > trainer.total:
                raise InputError(
                    f"{run.path} has already trained for {metadata['done']:,} {trainer.UNIT}. "
                    "Ask for at least that many, or choose another work folder."
                )
            with storage.damage_reported(run.path):
                for leaf, name in zip(leaves, named, strict=True):
                    leaf[...] = checkpoint.arrays[name]
    if (metadata := processes.all_gather(metadata)[0]) is None:
        return trainer.layout.place(trainer.start()), 0, 0.0
    state = jax.tree.unflatten(
        jax.tree.structure(shapes), multihost_utils.broadcast_one_to_all(leaves)
    )
    return trainer.layout.place(state), metadata["done"], metadata["seconds"]


def named_leaves(state: Any) -> dict[str, Any]:
    """A state's arrays, under their names in a checkpoint."""
    return {
        jax.tree_util.keystr(path, simple=True, separator="."): leaf
        for path, leaf in jax.tree.leaves_with_path(state)
    }
