"""The test of whether two words can replace each other, which is the clauses' feedback.

A word's machine votes higher on its own examples than on random text, by a lead. If two words can
replace each other, their machines keep most of that lead when their examples are swapped.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, Int16

from tmjax.feedback import CHANCE_BITS, forgetting_chance
from wordbase.arrays import isqrt, take

_ONE = 256  # Shares are in 256ths, so that every device rounds them alike.
_STEPS = 160  # How far an automaton moves for the whole of a lead.
_DOUBT = 256  # Over the root of a word's count, it is added to the share that must be kept.


class Trial(NamedTuple):
    """What one batch from each of two words shows. Votes are summed over a batch and both words.

    Attributes:
      own: each machine's votes on its own word's examples.
      swapped: its votes on the other word's examples.
      random: its votes on random text.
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
    true: Int[Array, "slots examples"],
    margin: ArrayLike,
) -> Int[Array, ""]:
    """The sum of a word's votes on some examples, each clipped to the margin as in equation 7.

    Clipping keeps a few examples of one fixed phrase from outvoting the rest. `true` is what
    `weights.true_clauses` returns for single windows. Its last two slots, those of word order,
    count half, or a shared part of speech would be enough to pass.
    """
    found = jnp.where(true < len(weights), take(weights, jnp.minimum(true, len(weights) - 1)), 0)
    near, ordered = (part.sum(axis=0, dtype=jnp.int32) for part in (found[:-2], found[-2:]))
    return jnp.clip(near + ordered // 2, -1 * margin, margin).sum()


def feedback(trial: Trial, specificity: ArrayLike) -> Int[Array, "..."]:
    """How many steps an automaton moves: up if the swap keeps more than 1/s of the lead.

    A rare word's machine has learned its few passages by heart, and so accepts any other word of
    those passages. It must therefore keep more. Words that share most of their windows, like
    `burkina` and `faso`, pass any swap without being alike, so they move down.
    """
    lead = jnp.maximum(trial.own - trial.random, 0) + trial.examples
    kept = jnp.clip(trial.swapped - trial.random, 0, lead) * _ONE // lead
    needed = jnp.int32(forgetting_chance(specificity) // (2**CHANCE_BITS // _ONE))
    needed += _DOUBT // isqrt(trial.occurrences)
    apart = _ONE // 2 - trial.together * _ONE // trial.examples
    return jnp.minimum(kept - needed, apart) * _STEPS // _ONE
