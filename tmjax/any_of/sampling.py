"""Examples as windows of text: positive ones around a word, and negative ones around others."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Int, Integer, PRNGKeyArray

from tmjax.any_of.neighbors import NO_WORD
from tmjax.settings import TMSettings
from wordbase.arrays import fusion_barrier, take
from wordbase.arrays.randomness import evenly_spread, hashed_bits, hashed_randint
from wordbase.text import subsampling
from wordbase.text.corpus import Corpus
from wordbase.training import windows
from wordbase.training.learner import Place
from wordbase.training.windows import WindowIndex, Windows

_TURNS = 6  # Dropout cycles through fours of examples, so that it reaches each kind equally.


class Batch(NamedTuple):
    """One word's examples.

    Attributes:
      present: what each example holds, numbered by `entries`.
      label: whether it was drawn around the word itself.
    """

    present: Integer[Array, "*words slots examples"]
    label: Bool[Array, "*words examples"]


def build_index(corpus: Corpus, settings: TMSettings, place: Place = jax.device_put) -> WindowIndex:
    """Subsamples a corpus, and indexes where each word is in what is left.

    Args:
      corpus: from `wordbase.text.preparing.prepare`.
      settings: give `subsampling`, `window` and `seed`.
      place: puts the arrays on devices.

    Returns:
      The index that `sample` takes.
    """
    counts = corpus.vocabulary.counts
    keep = subsampling.keep_probabilities(counts, corpus.tokens_read, settings.subsampling)
    return place(windows.build_index(corpus, keep, settings.window, settings.seed))


def sample(
    key: PRNGKeyArray,
    index: WindowIndex,
    word: Int[ArrayLike, ""],
    rivals: Int[Array, "negatives"],
    settings: TMSettings,
    number: Int[ArrayLike, ""] | None = None,
) -> Batch:
    """Draws one word's batch. An example joins `accumulation` windows, without their centres.

    Args:
      key: decides the windows.
      index: from `build_index`.
      word: its id.
      rivals: its hard negatives, which are its row of `AnyOfState.rivals`.
      settings: give `batch_size`, `window` and `accumulation`.
      number: how many batches the word has had. Its batches then use all its occurrences about
        equally often, which leaves less noise than random draws. By default, `key` decides.

    Returns:
      A batch in which every second example is around `word`. Of the rest, half are around its hard
        negatives, and half around any other words.
    """
    examples, words = 2 * settings.examples_per_label, len(index.place_starts) - 1
    shape, example = (settings.accumulation, examples), np.arange(examples)
    label, size = example % 2 == 0, math.prod(shape)
    other = (word + 1 + hashed_randint(key, words - 1, shape)) % words
    if settings.rivals:
        hard = take(rivals, hashed_randint(key, len(rivals), shape, first=2 * size))
        other = jnp.where((example % 4 == 1) & (hard != NO_WORD), hard, other)
    batches = hashed_bits(key, (), first=3 * size) if number is None else jnp.uint32(number)
    drawn = batches * (size // 2) + np.arange(size, dtype=np.uint32).reshape(shape) // 2
    bits = jnp.where(label, evenly_spread(drawn), hashed_bits(key, shape, first=size))
    centers = fusion_barrier(jnp.where(label, word, other))
    return Batch(
        entries(windows.chosen(index, centers, bits, settings.window), words), jnp.asarray(label)
    )


def around(
    key: PRNGKeyArray, index: WindowIndex, centers: Int[Array, "accumulation examples"], reach: int
) -> Integer[Array, "slots examples"]:
    """The `entries` of a random window of each centre."""
    return entries(windows.around(key, index, centers, reach), len(index.place_starts) - 1)


def entries(found: Windows, words: ArrayLike) -> Integer[Array, "slots examples"]:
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
    turn = np.arange(examples) // 4 % _TURNS
    touches, is_ordered = np.isin(slot, [reach - 1, reach]), slot >= 2 * reach
    is_dropped = ((touches | is_ordered) & (turn == 1)) | (is_ordered & (turn == 2))
    return jnp.where(is_dropped, words, fusion_barrier(jnp.concatenate(parts))).reshape(
        -1, examples
    )
