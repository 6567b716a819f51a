"""The paper's rule for weights, at a cost that follows the words of an example, not the clauses."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, ArrayLike, Bool, Int, Int16, Integer, PRNGKeyArray

from tmjax.any_of.sampling import Batch
from tmjax.feedback import gets_feedback
from tmjax.machine import Info
from tmjax.settings import MAX_WEIGHT, TMSettings
from wordbase.arrays import by_platform, fusion_barrier, take
from wordbase.arrays.randomness import hashed_bits

_UNROLLED = 64
_MOST_COMPARED = 1024  # With more slots, sorting them beats comparing every pair.
_DOUBLE_STEP_ROUNDS = 38


WeightRule = Callable[..., Int[Array, "examples"]]


def weight_feedback(
    key: PRNGKeyArray,
    votes: Int[Array, "examples"],
    label: Bool[Array, "examples"],
    margin: ArrayLike,
) -> Int[Array, "examples"]:
    """The default machine's feedback rule (equation 7), and the model for a rule of your own.

    An example gives feedback with the probability (T - vote) / 2T if it is positive, and
    (T + vote) / 2T if it is negative. It then moves the weights towards its label.

    Args:
      key: decides which examples give feedback.
      votes: for each of one word's examples, the sum of the word's weights on the true clauses.
      label: whether each example was drawn around the word.
      margin: T.

    Returns:
      For each example, the whole steps by which the weights of its true clauses move.
    """
    return jnp.where(label, 1, -1) * gets_feedback(
        hashed_bits(key, votes.shape), votes, label, margin
    )


def step(
    key: PRNGKeyArray,
    weights: Int16[Array, "clauses"],
    batch: Batch,
    clause_of_word: Integer[Array, "entries"],
    margin: ArrayLike,
    size: ArrayLike = 1,
    rule: WeightRule = weight_feedback,
) -> tuple[Int16[Array, "clauses"], Info]:
    """Learns one word's weights from its batch. All the votes are cast before any weight moves.

    An example's vote is the sum of the weights of the clauses that it makes true. From the vote,
    `rule` decides how those weights move.

    Args:
      key: decides which examples give feedback.
      weights: the word's row.
      batch: from `sampling.sample`.
      clause_of_word: from `clauses.clause_of_word`.
      margin: T. It can be traced.
      size: how far each feedback moves a weight.
      rule: has the signature of `weight_feedback`.

    Returns:
      The new row, and the old row's votes on each example.
    """
    clauses = len(weights)
    true = true_clauses(batch.present, clause_of_word, clauses)
    padded = jnp.pad(weights, (0, 1))
    votes = take(padded, true).sum(axis=0, dtype=jnp.int32)
    change = fusion_barrier((size * rule(key, votes, batch.label, margin)).astype(weights.dtype))

    def add_to(row: Array, at: Array, mode: str) -> Array:
        changes = jnp.tile(change, len(at)).astype(row.dtype)
        added = row.at[at.ravel()].add(changes, mode=mode, wrap_negative_indices=False)
        return added[:clauses].astype(weights.dtype)

    # A GPU's additions are atomic. It has none for 16 bits, and skips those that change nothing.
    moved = by_platform(
        cpu=lambda: add_to(padded, true, "promise_in_bounds"),
        accelerator=lambda: add_to(
            jnp.int32(weights), jnp.where(change != 0, true, clauses), "drop"
        ),
    )
    return moved.clip(-MAX_WEIGHT, MAX_WEIGHT), Info(votes, jnp.sum(true < clauses, axis=0))


def step_size(round_number: Int[ArrayLike, "*rounds"]) -> Int[Array, "*rounds"]:
    """Returns 2 in the early rounds, to reach the margin sooner, and then 1, for less noise."""
    return jnp.where(jnp.less(round_number, _DOUBLE_STEP_ROUNDS), 2, 1)


def true_clauses(
    present: Integer[Array, "slots examples"],
    clause_of_word: Integer[Array, "entries"],
    clauses: int,
) -> Integer[Array, "slots examples"]:
    """The clause that each slot makes true, or `clauses` for none.

    A clause is true once, however many of its words an example holds.
    """
    found = fusion_barrier(take(clause_of_word, present).astype(column_type(clauses)))
    slots = len(found)
    if slots > _MOST_COMPARED:
        found = jnp.sort(found, axis=0)
        return found.at[1:].set(jnp.where(found[1:] == found[:-1], clauses, found[1:]))
    # Without the two barriers, a GPU writes out the result of each comparison.
    found = jax.lax.optimization_barrier(found)
    padded = fusion_barrier(jnp.pad(found, ((slots, 0), (0, 0)), constant_values=clauses))

    def or_equals_earlier(shift: Array, repeated: Array) -> Array:
        return repeated | (jax.lax.dynamic_slice_in_dim(padded, shift, slots) == found)

    repeated = jnp.zeros(found.shape, bool)
    repeated = jax.lax.fori_loop(0, slots, or_equals_earlier, repeated, unroll=_UNROLLED)
    return jax.lax.optimization_barrier(fusion_barrier(jnp.where(repeated, clauses, found)))


def column_type(clauses: int) -> DTypeLike:
    """Returns the narrowest type for column numbers. 16 bits cut a step's time by a third."""
    return jnp.uint16 if clauses < 2**16 else jnp.int32


def carry_over(weights: Int16[Array, "old"], sources: Int[Array, "new"]) -> Int16[Array, "new"]:
    """One word's weights on a regrouped pool. A source past the last column gives 0."""
    return take(jnp.pad(weights, (0, 1)), sources)


def rule_of(settings: TMSettings) -> WeightRule:
    """The user's rule, if the settings have one."""
    return settings.rule if callable(settings.rule) else weight_feedback
