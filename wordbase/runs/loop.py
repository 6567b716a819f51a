"""The training loop: progress, metrics and checkpoints around any model's learner."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
from jax.experimental import multihost_utils
from tqdm import tqdm

from wordbase.errors import InputError
from wordbase.runs import processes, storage
from wordbase.runs.folder import RunFolder
from wordbase.sharding import Layout

_QUEUED = 4


class Advance(NamedTuple):
    """The state after `done` units in all, and figures about the last stretch."""

    state: Any
    done: int
    metrics: dict[str, float]


class Learner(Protocol):
    """A run in stretches of a second or so. A state is a pytree of arrays.

    `advance` takes a state that `layout` has spread. It must depend on its arguments alone, which
    is what makes resuming exact.
    """

    @property
    def unit(self) -> str: ...

    @property
    def total(self) -> int: ...

    @property
    def layout(self) -> Layout: ...

    def start(self) -> Any: ...

    def advance(self, state: Any, done: int) -> Advance: ...

    def upgrade(self, checkpoint: storage.Bundle, settings: dict[str, Any]) -> storage.Bundle:
        """Brings a checkpoint of format 1, which was saved with `settings`, up to date."""


def stretch(
    step: Callable[[Any, int], tuple[Any, Any]], state: Any, numbers: range
) -> tuple[Any, list[float]]:
    """Runs `step(state, number) -> (state, figures)` in turn, and returns the figures' means.

    The host stays a few steps ahead, so devices never wait for it. It must not run further: several
    CPU devices can deadlock once XLA's own queue is full.
    """
    results = []
    for number in numbers:
        state, figures = step(state, number)
        results.append(figures)
        jax.block_until_ready(results[-_QUEUED - 1 : -_QUEUED])
    return state, np.mean(jax.device_get(results), axis=0).tolist()


def learn(
    learner: Learner, run: RunFolder | None, *, checkpoint_seconds: float, progress: bool
) -> Any:
    """Returns the learner's last state, going on from the checkpoint in `run` if it has one.

    Only the leading process has a `run`. A checkpoint holds whole arrays, and no trace of devices.
    """
    shapes = jax.eval_shape(learner.start)
    state, done, seconds = _resume(learner, run, shapes)
    saved_at = time.monotonic()
    began = saved_at - seconds
    bar = tqdm(
        desc="Training",
        total=learner.total,
        initial=done,
        unit=f" {learner.unit}",
        unit_scale=learner.total > 1e5,
        disable=not progress,
    )
    with bar:
        while done < learner.total:
            state, done, metrics = learner.advance(state, done)
            bar.update(done - bar.n)
            now = time.monotonic()
            with processes.together():
                if run:
                    run.log({learner.unit: done, "seconds": round(now - began, 3), **metrics})
            is_due = done == learner.total or now - saved_at >= checkpoint_seconds
            if processes.exchange(run is not None and is_due)[0]:
                facts = {"done": done, "seconds": now - began}
                _save(run, facts, learner.layout.gather(state, shapes))
                saved_at = time.monotonic()
    return learner.layout.gather(state, shapes)


def _save(run: RunFolder | None, facts: dict[str, Any], state: Any) -> None:
    with processes.together():
        if run:
            run.save_checkpoint(storage.Bundle(facts, named_leaves(state)), facts["done"])


def _resume(learner: Learner, run: RunFolder | None, shapes: Any) -> tuple[Any, int, float]:
    facts, named = None, named_leaves(shapes)
    leaves = [np.zeros(leaf.shape, leaf.dtype) for leaf in named.values()]
    with processes.together():
        if run and (checkpoint := run.restore_checkpoint()):
            if checkpoint.facts["format"] == 1:
                with storage.damage_reported(run.path):
                    checkpoint = learner.upgrade(checkpoint, run.saved_settings)
            facts = checkpoint.facts
            if facts["done"] > learner.total:
                raise InputError(
                    f"{run.path} has already trained for {facts['done']:,} {learner.unit}. "
                    "Ask for at least that many, or choose another work folder."
                )
            with storage.damage_reported(run.path):
                for leaf, name in zip(leaves, named, strict=True):
                    leaf[...] = checkpoint.arrays[name]
    if (facts := processes.exchange(facts)[0]) is None:
        return learner.layout.spread(learner.start()), 0, 0.0
    state = jax.tree.unflatten(
        jax.tree.structure(shapes), multihost_utils.broadcast_one_to_all(leaves)
    )
    return learner.layout.spread(state), facts["done"], facts["seconds"]


def named_leaves(state: Any) -> dict[str, Any]:
    """A state's arrays, under their names in a checkpoint."""
    return {
        jax.tree_util.keystr(path, simple=True, separator="."): leaf
        for path, leaf in jax.tree.leaves_with_path(state)
    }
