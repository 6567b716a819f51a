"""What the default machine reads of a corpus: its windows, and its literals."""

from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Int

from tmjax.any_of import pacing, sampling
from tmjax.literals import choose_literals
from tmjax.settings import TMSettings
from wordbase.text.corpus import Corpus
from wordbase.training.learner import Place
from wordbase.training.windows import WindowIndex

_FEWEST_OCCURRENCES = 20  # A rarer word stays alone: so little text cannot show what replaces it.


class AnyOfIndex(NamedTuple):
    """A corpus as the default machine reads it. Literals are numbered most frequent first.

    Attributes:
      windows: the subsampled text, and where each word is in it.
      literal_words: the word id of each literal.
      literal_counts: how often each occurs, scaled down so that the sum fits in 32 bits.
      tested_words: the first `literal_words`, which are frequent enough to share a clause.
      rates: how often each word gets a batch, from `pacing.rates`.
    """

    windows: WindowIndex
    literal_words: Int[Array, "literals"]
    literal_counts: Int[Array, "literals"]
    tested_words: Int[Array, "tested"]
    rates: Int[Array, "words"]

    @property
    def words(self) -> int:
        """The size of the vocabulary."""
        return len(self.windows.place_starts) - 1


def build_index(corpus: Corpus, settings: TMSettings, place: Place = jax.device_put) -> AnyOfIndex:
    """Chooses the literals, subsamples the text and indexes its windows.

    Args:
      corpus: from `wordbase.text.preparing.prepare`.
      settings: the machine's. Their `seed` decides the subsampling.
      place: puts the arrays on devices.

    Returns:
      The index that the other functions take.
    """
    words = choose_literals(corpus.vocabulary, settings)
    counts = np.array(corpus.vocabulary.counts)[words]
    tested = words[: max(np.sum(counts >= _FEWEST_OCCURRENCES), 1)]
    counts = np.int32(-(-counts // (counts.sum() // 2**30 + 1)))
    rest = place((words, counts, tested, pacing.rates(corpus.vocabulary.counts, settings)))
    return AnyOfIndex(sampling.build_index(corpus, settings, place), *rest)
