"""Which feedback each clause gets from one example. The exact and batched steps share this."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from tmjax.machine import Hyperparameters
from wordbase.randomness import hashed_chance


class Observation(NamedTuple):
    """What one example shows of the clauses."""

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


def update_chance(votes: Array, label: Array, margin: ArrayLike) -> Float[Array, "..."]:
    """Equation 7: how far the votes fall short of the margin, over 2T."""
    error = margin - jnp.where(label, 1, -1) * jnp.clip(votes, -1 * margin, margin)
    return error / (2 * margin)


def paper_feedback(key: PRNGKeyArray, seen: Observation, hyper: Hyperparameters) -> Feedback:
    """Section 3.3."""
    direction = jnp.where(seen.label, 1, -1)
    chance = update_chance(seen.votes, seen.label, hyper.margin)
    updated = hashed_chance(key, chance, seen.outputs.shape)
    should_fire = (seen.weights >= 0) == seen.label
    within_budget = (hyper.literal_budget == 0) | (seen.sizes <= hyper.literal_budget)
    reinforced = seen.outputs & within_budget
    return Feedback(
        recognize=updated & should_fire & reinforced,
        erase=updated & should_fire & ~reinforced,
        reject=updated & ~should_fire & seen.outputs,
        weight_change=direction * (updated & seen.outputs),
    )
