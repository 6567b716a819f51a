"""Random windows of text around chosen words."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Float, Int, PRNGKeyArray

from wordbase.arrays import settled, take
from wordbase.randomness import hashed_below
from wordbase.text import spooling, subsampling
from wordbase.text.corpus import Corpus

_FEWEST_KEPT = 32  # So that no word loses all its occurrences to the subsampling.


class Index(NamedTuple):
    """A corpus as `around` reads it.

    Attributes:
      text: the subsampled tokens, with blanks between contexts. A blank is the number of words.
      places: where each word is in `text`, one word after another.
      place_starts: where each word's places start.
    """

    text: Int[Array, "tokens"]
    places: Int[Array, "tokens"]
    place_starts: Int[Array, "words+1"]


def build_index(corpus: Corpus, keep: Float[np.ndarray, "words"], reach: int) -> Index:
    """Keeps each word's tokens with its chance in `keep`."""
    subsampling.require_neighbors(corpus)
    keep = np.clip(_FEWEST_KEPT / np.array(corpus.vocabulary.counts), keep, 1)
    passes = max(subsampling.passes_wanted(corpus, keep), 1)
    corpus.require_indexable(keep @ corpus.vocabulary.counts)  # Before the work, roughly.
    random = np.random.default_rng(0)  # One index serves every seed.
    text = subsampling.thinned(random, corpus, keep, passes, gap=reach)
    corpus.require_indexable(len(text))

    def by_word(chunk: np.ndarray) -> scipy.sparse.csc_array:
        # Transposing a matrix with one entry a row is a counting sort.
        one_each = (np.ones(len(chunk), bool), chunk, np.arange(len(chunk) + 1, dtype=np.int32))
        return scipy.sparse.csr_array(one_each, (len(chunk), len(keep) + 1)).tocsc()[:, :-1]

    room = spooling.counts(text, len(keep) + 1)[:-1]
    places, starts, _ = spooling.rows_by_column(map(by_word, spooling.chunks(text)), room)
    return Index(*map(jax.device_put, (text, places, starts)))


def around(
    key: PRNGKeyArray, index: Index, centers: Int[Array, "*shape"], reach: int
) -> Int[Array, "2*reach *shape"]:
    """The words on both sides of a random place of each centre.

    The first `centers.size` of the key's hashed draws are left to the caller, for whom splitting
    the key would cost more than the rest.
    """
    start, stop = take(index.place_starts, centers), take(index.place_starts, centers + 1)
    rank = hashed_below(key, stop - start, centers.shape, first=centers.size)
    place = settled(take(index.places, settled(start + rank)))
    read = functools.partial(jax.lax.dynamic_slice_in_dim, allow_negative_indices=False)
    found = jax.vmap(lambda first: read(index.text, first, 2 * reach + 1))(place.ravel() - reach)
    sides = jnp.delete(settled(found).T, reach, axis=0)
    return sides.reshape(-1, *centers.shape).astype(jnp.int32)
