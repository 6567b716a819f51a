"""The training loop: progress, metrics and checkpoints around any model's learner."""

import time
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from tqdm import tqdm

from wordbase.errors import InputError
from wordbase.runs import storage
from wordbase.runs.folder import RunFolder


class Advance(NamedTuple):
    """The state after `done` units in all, and figures about the last stretch."""

    state: Any
    done: int
    metrics: dict[str, float]


class Learner(Protocol):
    """A run in stretches of a second or so. A state is a pytree of arrays.

    `advance` must depend on its arguments alone, which is what makes resuming exact.
    """

    @property
    def unit(self) -> str: ...

    @property
    def total(self) -> int: ...

    def start(self) -> Any: ...

    def advance(self, state: Any, done: int) -> Advance: ...


def learn(
    learner: Learner, run: RunFolder | None, *, checkpoint_seconds: float, progress: bool
) -> Any:
    """Returns the learner's last state, going on from the checkpoint in `run` if it has one."""
    state, done, seconds = _resume(learner, run)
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
            if run is None:
                continue
            now = time.monotonic()
            run.log({learner.unit: done, "seconds": round(now - began, 3), **metrics})
            if done == learner.total or now - saved_at >= checkpoint_seconds:
                arrays = {name: np.asarray(leaf) for name, leaf in _named_leaves(state).items()}
                facts = {"done": done, "seconds": now - began}
                run.save_checkpoint(storage.Bundle(facts, arrays), done)
                saved_at = time.monotonic()
    return state


def _resume(learner: Learner, run: RunFolder | None) -> tuple[Any, int, float]:
    if run is None or (checkpoint := run.restore_checkpoint()) is None:
        return learner.start(), 0, 0.0
    facts, arrays = checkpoint
    if facts["done"] > learner.total:
        raise InputError(
            f"{run.path} has already trained for {facts['done']:,} {learner.unit}. "
            "Ask for at least that many, or choose another work folder."
        )
    shapes = jax.eval_shape(learner.start)
    with storage.damage_reported(run.path):
        leaves = [jnp.array(arrays[name]) for name in _named_leaves(shapes)]
    return jax.tree.unflatten(jax.tree.structure(shapes), leaves), facts["done"], facts["seconds"]


def _named_leaves(state: Any) -> dict[str, Any]:
    return {
        jax.tree_util.keystr(path, simple=True, separator="."): leaf
        for path, leaf in jax.tree.leaves_with_path(state)
    }
