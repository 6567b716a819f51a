"""Examples as windows of text: around a word, or around one of its rivals."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int, PRNGKeyArray

from tmjax.settings import TMSettings
from wordbase.arrays import settled, take
from wordbase.randomness import hashed_below
from wordbase.text import subsampling, windows
from wordbase.text.corpus import Corpus
from wordbase.text.windows import Index


class Batch(NamedTuple):
    """One word's examples: the words that each holds, and whether it was drawn around that word."""

    present: Int[Array, "slots examples"]
    label: Bool[Array, "examples"]


def build_index(corpus: Corpus, settings: TMSettings) -> Index:
    counts = corpus.vocabulary.counts
    keep = subsampling.keep_chances(counts, corpus.tokens_read, settings.subsampling)
    return windows.build_index(corpus, keep, settings.window)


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
    half = settings.examples_per_label
    shape, words = (settings.accumulation, 2 * half), len(index.place_starts) - 1
    number = jnp.arange(2 * half)
    label = number < half
    rival = take(rivals, hashed_below(key, len(rivals), shape))
    other = jnp.where(number % 2 == 0, rival, hashed_below(key, words, shape))
    center = settled(jnp.where(label, word, other))
    return Batch(windows.around(key, index, center, settings.window).reshape(-1, 2 * half), label)
