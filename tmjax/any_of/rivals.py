"""A word's rivals: the words that it is most easily taken for.

Learning to tell a word from its rivals takes weight off the clauses that all of them share, which
decorrelates the embedding.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int, Int16, PRNGKeyArray

from wordbase.sharding import Share

_CANDIDATES = 2048  # A fixed number keeps the cost linear in the vocabulary.
_RIVALS = 128
_FREQUENT = 20_000  # Rarer words have too few windows to stand for their kind.
_BLOCK = 1024


def init(key: PRNGKeyArray, words: int) -> Int[Array, "words rivals"]:
    """Any words, until there are weights to choose by."""
    return jax.random.randint(key, (words, min(_RIVALS, words)), 0, words)


def choose(
    weights: Int16[Array, "words clauses"], share: Share | None = None
) -> Int[Array, "words rivals"]:
    """For each word, the candidates with which it shares the most links."""
    share = share or Share(len(weights))
    frequent = min(share.total, _FREQUENT)
    candidates = np.linspace(0, frequent - 1, min(_CANDIDATES, frequent)).astype(np.int32)
    rows = weights.at[candidates - share.first].get(
        mode="fill", fill_value=0, wrap_negative_indices=False
    )
    theirs = share.sum(jax.vmap(_links)(rows))  # Each is on one device, and zeros on the others.

    def nearest(row: Array) -> Array:
        shared = theirs @ _links(row)  # Whole numbers, and exact in any order of summing.
        return jax.lax.top_k(shared, min(_RIVALS, frequent))[1]

    return jnp.asarray(candidates)[jax.lax.map(nearest, weights, batch_size=_BLOCK)]


def _links(weights: Int16[Array, "clauses"]) -> Array:
    """1 for the heaviest tenth of the clauses, and 0 for the rest."""
    cut = jnp.int16(0)
    for bit in reversed(range(10)):
        trial = cut + (1 << bit)
        cut = jnp.where(jnp.sum(weights >= trial) > len(weights) // 10, trial, cut)
    return (weights > cut).astype(jnp.float32)
