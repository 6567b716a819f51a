"""Each word's nearest words by its weights: its hard negatives, and candidates for its clause.

Hard negatives are the words that a word is most easily taken for. Learning to tell it from them
takes weight off the clauses that all of them share, which decorrelates the embedding.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int, Int8, Int16

from wordbase.arrays import isqrt, largest, map_rows, pad_to_multiple

HARD_NEGATIVES = 128
NO_WORD = -1  # An empty slot. In place of a hard negative, sampling draws any word.
_NEGATIVE_POOL = 2048  # Searching a fixed number keeps the cost linear in the vocabulary.
_FREQUENT = 20_000  # Rarer words have too few windows to be useful negatives.
_CANDIDATE_POOL = 12_288  # The clause of a rarer literal seldom covers enough text to get a column.
_NO_SCORE = -(2**30)
_SKETCH = 512
_NORM = 400  # Few entries of a sketch of this length reach the limit of 8 bits.
_BLOCK = 256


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
    """Finds near words, among an evenly spaced sample of the frequent ones.

    Args:
      sketches: every word's `sketch`.
      words: the ids of the words to search for.

    Returns:
      For each, the nearest other word in each of `HARD_NEGATIVES` groups of the sample, or
        `NO_WORD` if a group has none.
    """
    frequent = min(len(sketches), _FREQUENT)
    pool = np.linspace(0, frequent - 1, min(_NEGATIVE_POOL, frequent)).astype(np.int32)
    return _nearest_in_groups(sketches, words, pool, jnp.not_equal, HARD_NEGATIVES)[0]


def candidates(
    sketches: Int8[Array, "literals sketch"], literals: Int[Array, "asked"], count: int
) -> Int[Array, "asked count"]:
    """For each literal, about the `count` nearest more frequent ones, padded with the literal."""
    pool = np.arange(min(len(sketches), _CANDIDATE_POOL), dtype=np.int32)
    found, scores = _nearest_in_groups(sketches, literals, pool, jnp.less, 8 * count)
    found = jnp.take_along_axis(found, largest(scores, count), axis=1)
    return jnp.where(found == NO_WORD, literals[:, None], found)


def _nearest_in_groups(
    sketches: Int8[Array, "words sketch"],
    asked: Int[Array, "asked"],
    pool: Int[np.ndarray, "pool"],
    may_choose: Callable[[Array, Array], Array],
    groups: int,
) -> tuple[Int[Array, "asked groups"], Int[Array, "asked groups"]]:
    """Deals `pool` out, and finds each group's nearest for which `may_choose(other, word)`.

    That needs no sort. It returns their ids, and scores that are higher for nearer words.
    """
    dealt = jnp.asarray(np.pad(pool, (0, -len(pool) % groups), constant_values=NO_WORD))
    theirs, depth = jnp.float32(sketches[dealt]), len(dealt) // groups

    def one(word: Array) -> Array:
        # Whole numbers under 2^24, so exact in any order of summing.
        products = jnp.int32(theirs @ jnp.float32(sketches[word]))
        scores = products * depth + np.arange(len(dealt)) // groups  # The rest tells which it is.
        allowed = may_choose(dealt, word) & (dealt != NO_WORD)
        return jnp.where(allowed, scores, _NO_SCORE).reshape(depth, groups).max(axis=0)

    best = map_rows(one, asked, _BLOCK)
    found = dealt[best % depth * groups + jnp.arange(groups)]
    return jnp.where(best == _NO_SCORE, NO_WORD, found), best
