"""The paper's rule for weights, at a cost that follows the words of an example, not the clauses."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, ArrayLike, Bool, Int, Int16, Integer, PRNGKeyArray, Shaped

from tmjax.any_of.sampling import Batch
from tmjax.machine import Info
from tmjax.settings import MAX_WEIGHT, TMSettings
from wordbase.arrays import by_platform, fusion_barrier, take
from wordbase.arrays.randomness import hashed_keys, hashed_randint

_UNROLLED = 64
_MOST_COMPARED = 1024  # With more slots, sorting them beats comparing every pair.


WeightRule = Callable[..., Int[Array, "examples"]]


def weight_feedback(
    key: PRNGKeyArray,
    votes: Int[Array, "examples"],
    label: Bool[Array, "examples"],
    margin: ArrayLike,
    size: ArrayLike,
) -> Int[Array, "examples"]:
    """The default machine's feedback rule (equation 7), and the model for a rule of your own.

    In the paper, an example moves the weights one step towards its label, with the probability
    (T - vote) / 2T if it is positive, and (T + vote) / 2T if it is negative. Here it moves them
    `size` times that probability, rounded up or down at random. With a size of 1, that is the same.

    Args:
      key: decides the rounding.
      votes: for each of one word's examples, the sum of the word's weights on the true clauses.
      label: whether each example was drawn around the word.
      margin: T.
      size: the most steps, from `pacing.step_sizes`.

    Returns:
      For each example, the whole steps by which the weights of its true clauses move.
    """
    direction = jnp.where(label, 1, -1)
    error = margin - direction * jnp.clip(votes, -1 * margin, margin)
    rounding = hashed_randint(key, 2 * margin, votes.shape)
    return direction * jax.lax.div(size * error + rounding, jnp.int32(2 * margin))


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
      size: the most steps by which an example moves a weight.
      rule: has the signature of `weight_feedback`.

    Returns:
      The new row, and the old row's votes on each example.
    """
    keys, rows, batches, sizes = jax.tree.map(
        lambda part: jnp.asarray(part)[None], (key, weights, batch, size)
    )
    result = learn(keys, rows, batches, clause_of_word, margin, sizes, rule, len(batch.label))
    return jax.tree.map(lambda part: part[0], result)


def learn(
    keys: Shaped[Array, "words ..."],
    rows: Int16[Array, "words clauses"],
    batches: Batch,
    clause_of_word: Integer[Array, "entries"],
    margin: ArrayLike,
    sizes: Int[Array, "words"],
    rule: WeightRule,
    micro_batch: int,
) -> tuple[Int16[Array, "words clauses"], Info]:
    """`step` for several words, whose weights move after every `micro_batch` examples.

    The rows lie end to end in one array, because XLA adds to that much faster than to a matrix.
    """
    words, clauses = rows.shape
    true = jax.vmap(lambda present: true_clauses(present, clause_of_word, clauses))(batches.present)
    # Empty slots add to spare places. If all had the same one, each would wait for the last.
    spare = rows.size + np.arange(micro_batch)
    parts = true.reshape(*true.shape[:2], -1, micro_batch).transpose(2, 0, 1, 3)
    places = jnp.where(parts < clauses, clauses * jnp.arange(words)[:, None, None] + parts, spare)
    labels = batches.label.reshape(words, -1, micro_batch).swapaxes(0, 1)

    def learn_part(flat: Array, part: tuple[Array, Array, Array]) -> tuple[Array, Array]:
        number, at, label = part
        flat = flat.at[rows.size :].set(0)
        votes = fusion_barrier(take(flat, at)).sum(axis=1, dtype=jnp.int32)
        change = jax.vmap(
            lambda key, votes, label, size: rule(
                hashed_keys(key, number), votes, label, margin, size
            )
        )(keys, votes, label, sizes)
        moves = jnp.broadcast_to(fusion_barrier(change.astype(flat.dtype))[:, None], at.shape)
        return _add(flat, at.ravel(), fusion_barrier(moves).ravel()), votes

    def learn_all(dtype: DTypeLike) -> tuple[Array, Array]:
        flat = jnp.pad(rows.ravel().astype(dtype), (0, micro_batch))
        flat, votes = jax.lax.scan(learn_part, flat, (jnp.arange(len(places)), places, labels))
        return flat[: rows.size].clip(-MAX_WEIGHT, MAX_WEIGHT).astype(rows.dtype), votes

    # A GPU has no atomic addition for 16 bits.
    flat, votes = by_platform(
        cpu=lambda: learn_all(jnp.int16), accelerator=lambda: learn_all(jnp.int32)
    )
    info = Info(votes.swapaxes(0, 1).reshape(words, -1), jnp.sum(true < clauses, axis=1))
    return flat.reshape(rows.shape), info


def _add(flat: Array, at: Array, moves: Array) -> Array:
    """A GPU skips the moves of 0. For a CPU, that test costs more than the addition."""
    return by_platform(
        cpu=lambda: flat.at[at].add(moves, mode="promise_in_bounds", wrap_negative_indices=False),
        accelerator=lambda: flat.at[jnp.where(moves != 0, at, len(flat))].add(moves, mode="drop"),
    )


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
