"""Each word's nearest words by its weights: its hard negatives, and candidates for its clause.

Hard negatives are the words that a word is most easily taken for. Learning to tell it from them
takes weight off the clauses that all of them share, which decorrelates the embedding.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int, Int8, Int16

from wordbase.arrays import isqrt, pad_to_multiple

HARD_NEGATIVES = 128
NO_WORD = -1  # An empty slot. In place of a hard negative, sampling draws any word.
_NEGATIVE_POOL = 2048  # Searching a fixed number keeps the cost linear in the vocabulary.
_FREQUENT = 20_000  # Rarer words have too few windows to be useful negatives.
_SKETCH = 1024
_NORM = 400  # Few entries of a sketch of this length reach the limit of 8 bits.
_BLOCK = 512


def sketch(weights: Int16[Array, "clauses"]) -> Int8[Array, "sketch"]:
    """A short vector of integers, whose dot products follow the cosines of positive weights.

    This is feature hashing: clauses share entries, each with a random sign.
    """
    positive = pad_to_multiple(jnp.maximum(weights, 0), min(_SKETCH, len(weights)))
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int32), len(positive))
    folded = (positive * signs).reshape(-1, min(_SKETCH, len(weights))).sum(axis=0)
    folded = jax.lax.div(folded * 255, jnp.maximum(abs(folded).max(), 1))  # Squares then fit.
    scaled = jax.lax.div(folded * _NORM, jnp.maximum(isqrt(folded @ folded), 1))
    return scaled.clip(-127, 127).astype(jnp.int8)


def hard_negatives(
    sketches: Int8[Array, "words sketch"], words: Int[Array, "asked"]
) -> Int[Array, "asked negatives"]:
    """Finds the nearest other words, among an evenly spaced sample of the frequent ones.

    Args:
      sketches: every word's `sketch`.
      words: the ids of the words to search for.

    Returns:
      Word ids for each, nearest first, padded with `NO_WORD`.
    """
    frequent = min(len(sketches), _FREQUENT)
    pool = jnp.asarray(np.linspace(0, frequent - 1, min(_NEGATIVE_POOL, frequent)).astype(np.int32))
    return _nearest(sketches, words, pool, jnp.not_equal, HARD_NEGATIVES)


def candidates(
    sketches: Int8[Array, "literals sketch"], literals: Int[Array, "asked"], count: int
) -> Int[Array, "asked count"]:
    """For each literal, the `count` nearest more frequent ones, padded with the literal itself."""
    found = _nearest(sketches, literals, jnp.arange(len(sketches)), jnp.less, count)
    return jnp.where(found == NO_WORD, literals[:, None], found)


def _nearest(
    sketches: Int8[Array, "words sketch"],
    asked: Int[Array, "asked"],
    pool: Int[Array, "pool"],
    may_choose: Callable[[Array, Array], Array],
    count: int,
) -> Int[Array, "asked count"]:
    """The `count` nearest in `pool` for which `may_choose(other, word)`, and then `NO_WORD`."""
    theirs = sketches[pool].astype(jnp.float32)

    def one(word: Array) -> Array:
        # Whole numbers under 2^24, so exact in any order of summing.
        products = theirs @ sketches[word].astype(jnp.float32)
        scores = jnp.where(may_choose(pool, word), products, -jnp.inf)
        best, at = jax.lax.top_k(scores, min(count, len(pool)))
        found = jnp.where(best > -jnp.inf, pool[at], NO_WORD)
        return jnp.pad(found, (0, count - len(found)), constant_values=NO_WORD)

    return jax.lax.map(one, asked, batch_size=_BLOCK)
