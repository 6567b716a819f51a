"""Examples as windows of text: around a word, or around one of its rivals."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, ArrayLike, Bool, Int, PRNGKeyArray

from tmjax.settings import TMSettings
from wordbase.arrays import settled, take
from wordbase.errors import InputError
from wordbase.randomness import hashed_below
from wordbase.runs.settings import INT32_MAX
from wordbase.text import subsampling
from wordbase.text.corpus import Corpus

_FEWEST_KEPT = 32  # So that no word loses all its occurrences to the subsampling.


class Index(NamedTuple):
    """A corpus as `sample` reads it.

    Attributes:
      text: the subsampled tokens, with blanks between contexts. A blank is the number of words.
      places: where each word is in `text`, one word after another.
      place_starts: where each word's places start.
    """

    text: Int[Array, "tokens"]
    places: Int[Array, "tokens"]
    place_starts: Int[Array, "words+1"]


class Batch(NamedTuple):
    """One word's examples: the words that each holds, and whether it was drawn around that word."""

    present: Int[Array, "slots examples"]
    label: Bool[Array, "examples"]


def build_index(corpus: Corpus, settings: TMSettings) -> Index:
    subsampling.require_neighbors(corpus)
    counts = np.array(corpus.vocabulary.counts)
    keep = np.maximum(subsampling.keep_chances(corpus, settings.subsampling), _FEWEST_KEPT / counts)
    passes = max(subsampling.passes_wanted(corpus, np.minimum(keep, 1)), 1)
    random = np.random.default_rng(0)  # One index serves every seed.
    text = subsampling.thinned(random, corpus, keep, passes, gap=settings.window)
    if len(text) > INT32_MAX:
        raise InputError(f"The corpus is too large to index: {corpus}. Train on a part of it.")
    # Transposing a matrix with one entry a row is a counting sort.
    one_each = (np.ones(len(text), bool), text, np.arange(len(text) + 1, dtype=np.int32))
    by_word = scipy.sparse.csr_array(one_each, (len(text), len(counts) + 1)).tocsc()
    return Index(*map(jnp.asarray, (text, by_word.indices, by_word.indptr[:-1])))


def sample(
    key: PRNGKeyArray,
    index: Index,
    word: Int[ArrayLike, ""],
    rivals: Int[Array, "rivals"],
    settings: TMSettings,
) -> Batch:
    """Half the examples are around `word`, a quarter around its rivals, the rest around any word.

    An example joins `accumulation` windows, each less the word at its centre.
    """
    half = settings.batch_size // (2 * settings.accumulation)
    shape, words = (settings.accumulation, 2 * half), len(index.place_starts) - 1
    number = jnp.arange(2 * half)
    label = number < half
    rival = take(rivals, hashed_below(key, len(rivals), shape))
    other = jnp.where(number % 2 == 0, rival, hashed_below(key, words, shape))
    center = settled(jnp.where(label, word, other))
    start, stop = take(index.place_starts, center), take(index.place_starts, center + 1)
    # The hash counts on from the draws above, because splitting a key would cost more than both.
    rank = hashed_below(key, stop - start, shape, first=center.size)
    place = settled(take(index.places, settled(start + rank)))
    reach = settings.window
    read = functools.partial(
        jax.lax.dynamic_slice_in_dim,
        index.text,
        slice_size=2 * reach + 1,
        allow_negative_indices=False,
    )
    windows = settled(jax.vmap(read)(place.ravel() - reach))
    present = jnp.delete(windows.T, reach, axis=0)
    return Batch(present.reshape(-1, 2 * half).astype(jnp.int32), label)
