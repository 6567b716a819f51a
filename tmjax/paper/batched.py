"""The fast step: a batch's feedback is counted against frozen clauses, then committed once.

A batch must hold distinct targets, and at most `MAX_BATCH` of them. Each word's weights then
change exactly as in the paper. docs/paper.md says where the automata depart from it.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, PRNGKeyArray, UInt8, UInt32

from tmjax.feedback import (
    PROBABILITY_BITS,
    Feedback,
    FeedbackRule,
    Observation,
    forgetting_probability,
    paper_feedback,
)
from tmjax.machine import Example, Hyperparameters, Info, PaperState
from tmjax.paper import counting
from tmjax.positions import MEMORIZED, TOP
from tmjax.settings import MAX_BATCH
from wordbase.arrays import by_platform, fusion_barrier
from wordbase.arrays.randomness import hashed_at
from wordbase.arrays.sharding import Shard
from wordbase.errors import InputError

_BLOCK = 256  # Literals that are moved together, so that their counts stay in a CPU's cache.
_FRACTION = 16  # Fixed-point bits.
_SET_ASIDE = 2**15  # Marks a Memorized literal's new position, which no overshoot shifts.


class _Forgetting(NamedTuple):
    """Uniform noise that stands in for Binomial(trials, 1/s), with its mean and variance."""

    probability: Int[Array, ""]
    width: Int[Array, "clauses"]


def step(
    key: PRNGKeyArray,
    state: PaperState,
    batch: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
    shard: Shard | None = None,
) -> tuple[PaperState, Info]:
    """Learns from a batch by the rule of section 3.3, with the clauses frozen until its end.

    Args:
      key: decides the feedback and the forgetting.
      state: the machine.
      batch: from `sampling.sample`. Its targets must be distinct, and at most `MAX_BATCH`.
      hyper: T, s and the literal budget.
      rule: decides each clause's feedback from one example.
      shard: inside a `jax.shard_map`, which clauses `state` holds. The devices add up their votes.

    Returns:
      The next state, and the old state's votes on each example.
    """
    literals, shard = len(state.memory), shard or Shard(state.memory.shape[1])
    feedback_key, forgetting_key = jax.random.split(key)
    present = counting.presence(batch)
    feedback, weights, info = _judge(feedback_key, state, batch, present, hyper, rule, shard)
    events = counting.index_events(feedback, present, batch.masked)
    commit = functools.partial(
        _commit, forgetting_key, state.memory, events, hyper.specificity, shard
    )
    memory = by_platform(
        cpu=lambda: commit(min(_BLOCK, literals)), accelerator=lambda: commit(literals)
    )
    return PaperState(memory, weights), info


def _judge(
    key: PRNGKeyArray,
    state: PaperState,
    batch: Example,
    present: counting.Presence,
    hyper: Hyperparameters,
    rule: FeedbackRule,
    shard: Shard,
) -> tuple[Feedback, Int[Array, "words clauses"], Info]:
    """Returns each example's feedback, and the weights that result."""
    size = len(batch.target)
    if size > MAX_BATCH:
        raise InputError(f"A batch holds at most {MAX_BATCH:,} examples, not {size:,}.")
    outputs, sizes = counting.outputs(state.memory >= MEMORIZED, present)
    outputs &= shard.indices < shard.total
    rows = state.weights.at[batch.target].get(mode="clip")
    info = shard.psum(Info(jnp.sum(rows * outputs, axis=1), outputs.sum(axis=1)))

    def choose(key: PRNGKeyArray, target: Array, true: Array, *rest: Array) -> Feedback:
        feedback = rule(key, Observation(shard.indices, true, sizes, *rest), hyper)
        return jax.tree.map(lambda part: part * (target < len(state.weights)), feedback)

    keys = jax.random.split(key, size)
    feedback = jax.vmap(choose)(keys, batch.target, outputs, rows, info.votes, batch.label)
    weights = state.weights.at[batch.target].set(rows + feedback.weight_change, mode="drop")
    return feedback, weights, info


def _commit(
    key: PRNGKeyArray,
    memory: UInt8[Array, "literals clauses"],
    events: counting.Events,
    specificity: ArrayLike,
    shard: Shard,
    block: int,
) -> UInt8[Array, "literals clauses"]:
    """Moves every automaton by its counts, and admits only each clause's leading new literal.

    One example at a time, the first literal to be Memorized stops the clause from firing, and so
    stops the others. In a batch thousands would cross together. All of a clause's Forgotten
    literals are therefore shifted down by the leader's overshoot, which keeps their order.
    """
    literals, clauses = memory.shape
    forgetting = fusion_barrier(_forgetting(events.type_i, specificity))

    def move_block(number: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        all_moved, leader = carry
        first = jnp.minimum(number * block, literals - block)
        counts = counting.count(events, first, block)
        old = fusion_barrier(jax.lax.dynamic_slice_in_dim(memory, first, block)).astype(jnp.int32)
        noise = hashed_at(key, (first + jnp.arange(block))[:, None] * shard.total + shard.indices)
        new = old + counts.memorize - _steps_forgotten(noise, counts.forget, forgetting)
        new = jnp.where(old < MEMORIZED, new + counts.invalidate, new.clip(0, TOP) - _SET_ASIDE)
        moved = fusion_barrier(new.astype(jnp.int16))
        all_moved = jax.lax.dynamic_update_slice_in_dim(all_moved, moved, first, axis=0)
        return all_moved, jnp.maximum(leader, moved.max(axis=0))

    start = (jax.lax.empty(memory.shape, jnp.int16), jnp.full(clauses, MEMORIZED, jnp.int16))
    moved, leader = jax.lax.fori_loop(0, -(-literals // block), move_block, start)
    shifted = jnp.maximum(moved - (leader - MEMORIZED), 0)
    return jnp.where(moved <= TOP - _SET_ASIDE, moved & TOP, shifted).astype(jnp.uint8)


def _forgetting(trials: Int[Array, "clauses"], specificity: ArrayLike) -> _Forgetting:
    """Sizes the noise. One width serves all of a clause's literals, as most are usually absent."""
    probability = jnp.int32(forgetting_probability(specificity) >> (PROBABILITY_BITS - _FRACTION))
    variance = probability * (((1 << _FRACTION) - probability) >> 1) >> (_FRACTION - 1)  # Of one.
    square, width = 12 * trials * variance >> _FRACTION, 0 * trials
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):  # The whole square root.
        width += bit * ((width + bit) ** 2 <= square)
    return _Forgetting(probability, width.clip(1, (2 * trials * probability >> _FRACTION) + 1))


def _steps_forgotten(
    noise: UInt32[Array, "literals clauses"],
    trials: Int[Array, "literals clauses"],
    forgetting: _Forgetting,
) -> Int[Array, "literals clauses"]:
    """Adds noise to the mean and rounds down. A whole-numbered width makes that unbiased."""
    probability, width = forgetting
    spread = (noise >> _FRACTION).astype(jnp.int32) * width - ((width - 1) << (_FRACTION - 1))
    return jnp.clip((trials * probability + spread) >> _FRACTION, 0, trials)
