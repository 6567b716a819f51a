"""Random windows of text around chosen words."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Float, Int, PRNGKeyArray

from wordbase.arrays import settled, take
from wordbase.errors import InputError
from wordbase.randomness import hashed_below
from wordbase.runs.settings import INT32_MAX
from wordbase.text import subsampling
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
    random = np.random.default_rng(0)  # One index serves every seed.
    text = subsampling.thinned(random, corpus, keep, passes, gap=reach)
    if len(text) > INT32_MAX:
        raise InputError(f"The corpus is too large to index: {corpus}. Train on a part of it.")
    # Transposing a matrix with one entry a row is a counting sort.
    one_each = (np.ones(len(text), bool), text, np.arange(len(text) + 1, dtype=np.int32))
    by_word = scipy.sparse.csr_array(one_each, (len(text), len(keep) + 1)).tocsc()
    return Index(*map(jax.device_put, (text, by_word.indices, by_word.indptr[:-1])))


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
