"""The fast step: a batch's feedback is counted against frozen clauses, then committed once.

A batch must hold distinct targets, and at most `MAX_BATCH` of them. Each word's weights then
change exactly as in the paper. docs/paper.md says where the automata depart from it.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, PRNGKeyArray, UInt8, UInt32

from tmjax.feedback import Feedback, FeedbackRule, Observation, paper_feedback
from tmjax.machine import Example, Hyperparameters, Info, State
from tmjax.paper import boolean, counting
from tmjax.positions import MEMORIZED, TOP
from tmjax.settings import MAX_BATCH
from wordbase.arrays import settled
from wordbase.errors import InputError
from wordbase.randomness import hashed_bits

_BLOCK = 256  # Literals that are moved together, so that their counts stay in the cache.
_FRACTION = 16  # Fixed-point bits.
_SET_ASIDE = 2**15  # Marks a Memorized literal's new position, which no overshoot shifts.


class _Forgetting(NamedTuple):
    """Uniform noise that stands in for Binomial(trials, 1/s), with its mean and variance."""

    probability: Int[Array, ""]
    width: Int[Array, "clauses"]


def step(
    key: PRNGKeyArray,
    state: State,
    batch: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
) -> tuple[State, Info]:
    """Learns clauses and weights from a batch."""
    feedback_key, forgetting_key = jax.random.split(key)
    present = counting.pack_present(batch)
    feedback, weights, info = _judge(feedback_key, state, batch, present, hyper, rule)
    events = counting.index_events(feedback, present, batch.masked)
    return State(_commit(forgetting_key, state.memory, events, hyper.specificity), weights), info


def _judge(
    key: PRNGKeyArray,
    state: State,
    batch: Example,
    present: UInt32[Array, "words literals"],
    hyper: Hyperparameters,
    rule: FeedbackRule,
) -> tuple[Feedback, Int[Array, "words clauses"], Info]:
    """Returns each example's feedback, and the weights that result."""
    size = len(batch.target)
    if size > MAX_BATCH:
        raise InputError(f"A batch holds at most {MAX_BATCH:,} examples, not {size:,}.")
    packed, sizes = boolean.conjunctions(state.memory >= MEMORIZED, present)
    outputs = boolean.unpack(packed, size)
    rows = state.weights.at[batch.target].get(mode="clip")
    votes = jnp.sum(rows * outputs, axis=1)

    def choose(key: PRNGKeyArray, target: Array, seen: Observation) -> Feedback:
        is_real = target < len(state.weights)
        return jax.tree.map(lambda part: part * is_real, rule(key, seen, hyper))

    seen = Observation(outputs, jnp.broadcast_to(sizes, rows.shape), rows, votes, batch.label)
    feedback = jax.vmap(choose)(jax.random.split(key, size), batch.target, seen)
    weights = state.weights.at[batch.target].set(rows + feedback.weight_change, mode="drop")
    return feedback, weights, Info(votes, outputs.sum(axis=1))


def _commit(
    key: PRNGKeyArray,
    memory: UInt8[Array, "literals clauses"],
    events: counting.Events,
    specificity: ArrayLike,
) -> UInt8[Array, "literals clauses"]:
    """Moves every automaton by its counts, and admits only each clause's leading new literal.

    One example at a time, the first literal to be Memorized stops the clause from firing, and so
    stops the others. In a batch thousands would cross together. All of a clause's Forgotten
    literals are therefore shifted down by the leader's overshoot, which keeps their order.
    """
    literals, clauses = memory.shape
    block = min(_BLOCK, literals)
    forgetting = settled(_forgetting(events.type_i, specificity))

    def move_block(number: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        all_moved, leader = carry
        first = jnp.minimum(number * block, literals - block)
        counts = counting.count(events, first, block)
        old = settled(jax.lax.dynamic_slice_in_dim(memory, first, block)).astype(jnp.int32)
        noise = hashed_bits(key, old.shape, first * clauses)
        new = old + counts.memorize - _steps_forgotten(noise, counts.forget, forgetting)
        new = jnp.where(old < MEMORIZED, new + counts.invalidate, new.clip(0, TOP) - _SET_ASIDE)
        moved = settled(new.astype(jnp.int16))
        all_moved = jax.lax.dynamic_update_slice_in_dim(all_moved, moved, first, axis=0)
        return all_moved, jnp.maximum(leader, moved.max(axis=0))

    start = (jax.lax.empty(memory.shape, jnp.int16), jnp.full(clauses, MEMORIZED, jnp.int16))
    moved, leader = jax.lax.fori_loop(0, -(-literals // block), move_block, start)
    shifted = jnp.maximum(moved - (leader - MEMORIZED), 0)
    return jnp.where(moved <= TOP - _SET_ASIDE, moved & TOP, shifted).astype(jnp.uint8)


def _forgetting(trials: Int[Array, "clauses"], specificity: ArrayLike) -> _Forgetting:
    """A clause's literals share one width: nearly all are absent from most of its events."""
    probability = 1 / jnp.float32(specificity)
    mean = trials * probability
    width = jnp.sqrt(12 * mean * (1 - probability)).clip(1, 2 * mean + 1)
    return _Forgetting(jnp.int32(probability * 2**_FRACTION), width.astype(jnp.int32))


def _steps_forgotten(
    noise: UInt32[Array, "literals clauses"],
    trials: Int[Array, "literals clauses"],
    forgetting: _Forgetting,
) -> Int[Array, "literals clauses"]:
    """Noise of a whole width also rounds the mean without bias."""
    probability, width = forgetting
    spread = (noise >> _FRACTION).astype(jnp.int32) * width - ((width - 1) << (_FRACTION - 1))
    return jnp.clip((trials * probability + spread) >> _FRACTION, 0, trials)
