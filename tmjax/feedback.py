"""Which feedback each clause gets from one example. The steps share this.

Chances are ratios of integers, because devices round a division of floats differently.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int, PRNGKeyArray, UInt32

from tmjax.machine import Hyperparameters
from wordbase.randomness import hashed_at

CHANCE_BITS = 24


class Observation(NamedTuple):
    """What one example shows of some clauses: all of them, or one device's.

    `numbers` are their places in the whole pool, which random draws should follow.
    """

    numbers: Int[Array, "clauses"]
    outputs: Bool[Array, "clauses"]
    sizes: Int[Array, "clauses"]
    weights: Int[Array, "clauses"]
    votes: Int[Array, ""]
    label: Bool[Array, ""]


class Feedback(NamedTuple):
    """Types Ia, Ib and II, of which a clause gets at most one, and the change to its weight."""

    recognize: Bool[Array, "*batch clauses"]
    erase: Bool[Array, "*batch clauses"]
    reject: Bool[Array, "*batch clauses"]
    weight_change: Int[Array, "*batch clauses"]


FeedbackRule = Callable[[PRNGKeyArray, Observation, Hyperparameters], Feedback]


def teaches(
    bits: UInt32[Array, "..."], votes: Array, label: Array, margin: ArrayLike
) -> Bool[Array, "..."]:
    """Equation 7: true with the chance of how far the votes fall short of the margin, over 2T."""
    error = margin - jnp.where(label, 1, -1) * jnp.clip(votes, -1 * margin, margin)
    return bits >> (32 - CHANCE_BITS) < _ratio(error, 2 * margin)


def forgetting_chance(specificity: ArrayLike) -> UInt32[Array, ""]:
    """1/s, with s rounded to a 256th."""
    return _ratio(256, jnp.round(jnp.float32(specificity) * 256))


def forgets(bits: UInt32[Array, "..."], specificity: ArrayLike) -> Bool[Array, "..."]:
    return bits >> (32 - CHANCE_BITS) < forgetting_chance(specificity)


def paper_feedback(key: PRNGKeyArray, seen: Observation, hyper: Hyperparameters) -> Feedback:
    """Section 3.3."""
    direction = jnp.where(seen.label, 1, -1)
    updated = teaches(hashed_at(key, seen.numbers), seen.votes, seen.label, hyper.margin)
    should_fire = (seen.weights >= 0) == seen.label
    within_budget = (hyper.literal_budget == 0) | (seen.sizes <= hyper.literal_budget)
    reinforced = seen.outputs & within_budget
    return Feedback(
        recognize=updated & should_fire & reinforced,
        erase=updated & should_fire & ~reinforced,
        reject=updated & ~should_fire & seen.outputs,
        weight_change=direction * (updated & seen.outputs),
    )


def _ratio(part: ArrayLike, whole: ArrayLike) -> UInt32[Array, "..."]:
    """`part / whole` with `CHANCE_BITS` bits of fraction, by long division in 32 bits."""
    quotient, rest = jnp.uint32(0), jnp.uint32(part)
    for _ in range(CHANCE_BITS // 6):
        digit, rest = jnp.divmod(rest << 6, jnp.uint32(whole))
        quotient = (quotient << 6) + digit
    return quotient
