"""Which feedback each clause gets from one example. Every learning rule uses this.

Probabilities are fixed-point integers, because devices round a division of floats differently.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int, PRNGKeyArray, UInt32

from tmjax.machine import Hyperparameters
from wordbase.arrays.randomness import hashed_at

PROBABILITY_BITS = 24


class Observation(NamedTuple):
    """What a feedback rule sees of one example. With several devices, it covers one's clauses.

    Attributes:
      numbers: each clause's index in the whole pool. Derive random draws from these, so that the
        result is the same on any number of devices.
      outputs: whether each clause is true.
      sizes: how many literals each holds.
      weights: the target word's weight on each.
      votes: the weighted sum of all the true clauses, on every device.
      label: whether the example holds the target.
    """

    numbers: Int[Array, "clauses"]
    outputs: Bool[Array, "clauses"]
    sizes: Int[Array, "clauses"]
    weights: Int[Array, "clauses"]
    votes: Int[Array, ""]
    label: Bool[Array, ""]


class Feedback(NamedTuple):
    """What one example does to each clause. A clause gets at most one of the three types.

    Attributes:
      recognize: Type Ia, which memorizes the literals that are present, and forgets the others.
      erase: Type Ib, which forgets any literal.
      reject: Type II, which moves the absent literals that are Forgotten towards Memorized.
      weight_change: what is added to the target's weight on the clause.
    """

    recognize: Bool[Array, "*batch clauses"]
    erase: Bool[Array, "*batch clauses"]
    reject: Bool[Array, "*batch clauses"]
    weight_change: Int[Array, "*batch clauses"]


FeedbackRule = Callable[[PRNGKeyArray, Observation, Hyperparameters], Feedback]


def gets_feedback(
    bits: UInt32[Array, "..."], votes: Array, label: Array, margin: ArrayLike
) -> Bool[Array, "..."]:
    """Draws whether feedback is given (equation 7).

    With the votes clipped to [-T, T], the probability is (T - votes) / 2T for a positive example,
    and (T + votes) / 2T for a negative one.

    Args:
      bits: uniform random bits, one word for each draw.
      votes: the weighted clause sums.
      label: whether each example is positive.
      margin: T.

    Returns:
      The draws.
    """
    error = margin - jnp.where(label, 1, -1) * jnp.clip(votes, -1 * margin, margin)
    return bits >> (32 - PROBABILITY_BITS) < _ratio(error, 2 * margin)


def forgetting_probability(specificity: ArrayLike) -> UInt32[Array, ""]:
    """Returns 1/s with `PROBABILITY_BITS` bits of fraction. s is first rounded to a 256th."""
    return _ratio(256, jnp.round(jnp.float32(specificity) * 256))


def forgets(bits: UInt32[Array, "..."], specificity: ArrayLike) -> Bool[Array, "..."]:
    """Turns uniform random bits into draws that are true with the probability 1/s."""
    return bits >> (32 - PROBABILITY_BITS) < forgetting_probability(specificity)


def paper_feedback(key: PRNGKeyArray, seen: Observation, hyper: Hyperparameters) -> Feedback:
    """The paper's feedback rule (section 3.3), and the model for a rule of your own.

    Each clause is selected by `gets_feedback`. If the sign of its weight agrees with the label, it
    gets Type Ia when it is true and Type Ib when it is false. Otherwise it gets Type II when it is
    true. The weight of a selected clause that is true moves one step towards the label.

    Args:
      key: decides which clauses are selected.
      seen: what the example shows of the clauses.
      hyper: gives the margin and the literal budget.

    Returns:
      Each clause's feedback.
    """
    direction = jnp.where(seen.label, 1, -1)
    updated = gets_feedback(hashed_at(key, seen.numbers), seen.votes, seen.label, hyper.margin)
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
    """`part / whole` with `PROBABILITY_BITS` bits of fraction, by long division in 32 bits."""
    quotient, rest = jnp.uint32(0), jnp.uint32(part)
    for _ in range(PROBABILITY_BITS // 6):
        digit, rest = jnp.divmod(rest << 6, jnp.uint32(whole))
        quotient = (quotient << 6) + digit
    return quotient
