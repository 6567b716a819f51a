"""The swap test, which gives the clauses their feedback: can two words replace each other?

A word's weights vote higher on its own examples than on random text. The difference is its *lead*.
If two words can replace each other, they keep most of that lead when their examples are swapped.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, Int16, Integer

from tmjax.feedback import PROBABILITY_BITS, forgetting_probability
from wordbase.arrays import isqrt, take

_ONE = 256  # Shares are in 256ths, so that every device rounds them alike.
_STEPS = 160  # How far an automaton moves for the whole of a lead.
_RARE_WORD_PENALTY = 256  # Divided by the root of a count, it raises the share to be kept.


class Trial(NamedTuple):
    """The result of one swap test. Votes are summed over a batch, and over both words.

    Attributes:
      own: the votes of each word's weights on its own examples.
      swapped: their votes on the other word's examples.
      random: their votes on random text.
      together: how many of the first word's examples hold the second word.
      examples: how many examples a batch has.
      occurrences: how often the rarer word occurs in the corpus.
    """

    own: Int[Array, "..."]
    swapped: Int[Array, "..."]
    random: Int[Array, "..."]
    together: Int[Array, "..."]
    examples: int
    occurrences: Int[Array, "..."]


def votes(
    weights: Int16[Array, "clauses"],
    true: Integer[Array, "slots examples"],
    margin: ArrayLike,
) -> Int[Array, ""]:
    """Adds up a word's votes on some examples, each clipped to the margin as in equation 7.

    Clipping keeps a few examples of one fixed phrase from outvoting the rest. Clauses of word order
    count half, or else sharing a part of speech would be enough to pass the test.

    Args:
      weights: the word's row.
      true: from `weights.true_clauses`, for single windows. The last two slots are word order.
      margin: T.

    Returns:
      The sum.
    """
    found = jnp.where(true < len(weights), take(weights, jnp.minimum(true, len(weights) - 1)), 0)
    near, ordered = (part.sum(axis=0, dtype=jnp.int32) for part in (found[:-2], found[-2:]))
    return jnp.clip(near + ordered // 2, -1 * margin, margin).sum()


def feedback(trial: Trial, specificity: ArrayLike) -> Int[Array, "..."]:
    """Turns swap tests into moves, in proportion to (swapped - random) / (own - random) - 1/s.

    A rare word's weights have memorised its few passages, and accept any other word of those
    passages. So the share that it must keep is higher. Words that share most of their windows, like
    `burkina` and `faso`, pass any swap without being alike, so they move down.

    Args:
      trial: the tests, in arrays of any one shape.
      specificity: s. It can be traced.

    Returns:
      How many positions each automaton moves: up if positive, and down if negative.
    """
    lead = jnp.maximum(trial.own - trial.random, 0) + trial.examples
    kept = jnp.clip(trial.swapped - trial.random, 0, lead) * _ONE // lead
    needed = jnp.int32(forgetting_probability(specificity) // (2**PROBABILITY_BITS // _ONE))
    needed += _RARE_WORD_PENALTY // isqrt(trial.occurrences)
    apart = _ONE // 2 - trial.together * _ONE // trial.examples
    return jnp.minimum(kept - needed, apart) * _STEPS // _ONE
