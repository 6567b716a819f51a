"""Examples as windows of text: around a word, or around one of its rivals."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Int, PRNGKeyArray

from tmjax.any_of.neighbors import NOBODY
from tmjax.settings import TMSettings
from wordbase.arrays import settled, take
from wordbase.randomness import hashed_below
from wordbase.text import subsampling, windows
from wordbase.text.corpus import Corpus
from wordbase.text.windows import Index, Windows

_TURNS = 6  # Dropout takes examples in pairs, so that it meets those around rivals too.


class Batch(NamedTuple):
    """One word's examples: the `entries` of each, and whether it was drawn around that word."""

    present: Int[Array, "slots examples"]
    label: Bool[Array, "examples"]


def build_index(corpus: Corpus, settings: TMSettings) -> Index:
    counts = corpus.vocabulary.counts
    keep = subsampling.keep_chances(counts, corpus.tokens_read, settings.subsampling)
    return windows.build_index(corpus, keep, settings.window, settings.seed)


def sample(
    key: PRNGKeyArray,
    index: Index,
    word: Int[ArrayLike, ""],
    rivals: Int[Array, "rivals"],
    settings: TMSettings,
) -> Batch:
    """Half the examples are around `word`, a quarter around its rivals, the rest around any other.

    An example joins `accumulation` windows, each less the word at its centre.
    """
    half = settings.examples_per_label
    shape, words = (settings.accumulation, 2 * half), len(index.place_starts) - 1
    number = jnp.arange(2 * half)
    label = number < half
    other = (word + 1 + hashed_below(key, words - 1, shape)) % words
    if settings.rivals:
        rival = take(rivals, hashed_below(key, len(rivals), shape, first=2 * other.size))
        other = jnp.where((number % 2 == 0) & (rival != NOBODY), rival, other)
    return Batch(around(key, index, settled(jnp.where(label, word, other)), settings.window), label)


def around(
    key: PRNGKeyArray, index: Index, centers: Int[Array, "accumulation examples"], reach: int
) -> Int[Array, "slots examples"]:
    """The `entries` of a random window of each centre."""
    return entries(windows.around(key, index, centers, reach), len(index.place_starts) - 1)


def entries(found: Windows, words: ArrayLike) -> Int[Array, "slots examples"]:
    """Numbers what the windows hold, so that `clauses.clause_of_word` can look it up.

    A word near the centre is its id, and a blank is `words`. The word right before the centre has
    `words + 1` added, and the word right after it twice that.

    There is dropout: a third of the examples lose word order, and half of those also the nearest
    word on each side. Otherwise `los` alone would take every example of `angeles` to the margin,
    and nothing else would be learned of it.
    """
    parts = (found.near, found.previous[None] + (words + 1), found.next[None] + 2 * (words + 1))
    reach, examples = len(found.near) // 2, found.near.shape[-1]
    slot = np.arange(2 * reach + 2).reshape(-1, *[1] * found.previous.ndim)
    turn = np.arange(examples) // 2 % _TURNS
    touches, is_ordered = np.isin(slot, [reach - 1, reach]), slot >= 2 * reach
    is_dropped = ((touches | is_ordered) & (turn == 1)) | (is_ordered & (turn == 2))
    return jnp.where(is_dropped, words, settled(jnp.concatenate(parts))).reshape(-1, examples)
