"""Reads the default machine's checkpoints of format 1."""

import dataclasses
from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Int

from tmjax.any_of import clauses, neighbors, weights
from tmjax.any_of.machine import AnyOfState
from tmjax.positions import MEMORIZED


def from_format_1(
    arrays: Mapping[str, np.ndarray],
    old_words: Int[np.ndarray, "old"],
    start: AnyOfState,
    literal_words: Int[np.ndarray, "literals"],
    counts: Int[np.ndarray, "literals"] | None,
) -> AnyOfState:
    """Converts a checkpoint that has an automaton for each literal and clause, and no word order.

    Args:
      arrays: the checkpoint.
      old_words: the word of each of its literals.
      start: an untrained state, which gives the shapes.
      literal_words: the word of each of that state's literals.
      counts: their counts, if training goes on. Clauses are then numbered by them, which gives
        columns to frequent words that were not literals before.

    Returns:
      A state with the checkpoint's clauses, weights and hard negatives.
    """
    words, old_width = arrays["weights"].shape
    literal, held_by = np.nonzero(arrays["memory"] >= MEMORIZED)
    label = old_width + np.arange(words)
    label[old_words[literal]] = held_by
    old_column, clause = np.unique(label[literal_words], return_inverse=True)
    positions = start.memory.positions.at[:, 0].set(MEMORIZED)
    memory = dataclasses.replace(start.memory, clause=jnp.int32(clause), positions=positions)
    sources = np.full(memory.columns.width, old_width)
    near = min(memory.columns.near, len(old_column))
    sources[:near] = old_column[:near].clip(max=old_width)
    if counts is not None:
        memory, moved = clauses.renumber(memory, memory.clause, jnp.asarray(counts))
        sources = np.append(sources, old_width)[moved]
    rows = jax.vmap(weights.carry_over, (0, None))(*map(jnp.asarray, (arrays["weights"], sources)))
    rivals = np.array(start.rivals)
    is_other = arrays["rivals"] != np.arange(words)[:, None]
    rivals[:, : is_other.shape[1]] = np.where(is_other, arrays["rivals"], neighbors.NO_WORD)
    return AnyOfState(memory, rows, jnp.asarray(rivals))
