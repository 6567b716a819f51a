"""The paper's rule for weights, at a cost that follows the words of an example, not the clauses."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Int, Int16, PRNGKeyArray

from tmjax.any_of.sampling import Batch
from tmjax.feedback import teaches
from tmjax.machine import Info
from tmjax.settings import MAX_WEIGHT
from wordbase.arrays import by_platform, settled, take
from wordbase.randomness import hashed_bits


def step(
    key: PRNGKeyArray,
    weights: Int16[Array, "clauses"],
    batch: Batch,
    clause_of_word: Int[Array, "words+1"],
    margin: ArrayLike,
) -> tuple[Int16[Array, "clauses"], Info]:
    """Learns one word's weights from its batch. All the votes are cast before any weight moves.

    An example teaches with the chance of equation 7. If it does, the weight of each clause that
    it makes true moves one step towards its label.
    """
    clauses = len(weights)
    true = _true_clauses(settled(take(clause_of_word, batch.present)), clauses)
    padded = jnp.pad(weights, (0, 1))
    votes = take(padded, true).sum(axis=0, dtype=jnp.int32)
    is_taught = teaches(hashed_bits(key, votes.shape), votes, batch.label, margin)
    change = settled(jnp.where(batch.label, 1, -1).astype(weights.dtype) * is_taught)

    def add_to(row: Array) -> Array:
        changes = jnp.tile(change, len(true)).astype(row.dtype)
        added = row.at[true.ravel()].add(
            changes, mode="promise_in_bounds", wrap_negative_indices=False
        )
        return added.astype(weights.dtype)

    # A GPU has no atomic addition of 16-bit integers.
    moved = by_platform(cpu=lambda: add_to(padded), accelerator=lambda: add_to(jnp.int32(padded)))
    return moved[:-1].clip(-MAX_WEIGHT, MAX_WEIGHT), Info(votes, jnp.sum(true < clauses, axis=0))


def _true_clauses(found: Int[Array, "slots examples"], none: int) -> Int[Array, "slots examples"]:
    """A clause is true once, however many of its words an example holds."""
    earlier = np.tri(len(found), k=-1, dtype=bool).T[:, :, None]
    repeated = jnp.any((found[:, None] == found) & earlier, axis=0)
    return settled(jnp.where(repeated, none, found))
