"""What training reads, and the batches that it draws on the device."""

from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from firejax.sampling import distillation, skip_gram, starts, teacher, topics
from firejax.sampling.batches import Batch
from firejax.settings import FireSettings
from wordbase.arrays.sharding import Shard
from wordbase.queries.geometry import l2_normalize
from wordbase.text import subsampling
from wordbase.text.corpus import Corpus
from wordbase.training.learner import Place

_SMOOTHING_RANK = 64  # Skip-gram reads a vector for each pair, so it takes short ones.


class FireIndex(NamedTuple):
    """A corpus as FIRE's training reads it.

    Attributes:
      pairs: what the pairs of the settings' loss are drawn from.
      start: the parameter tables that training starts from. Any others start at random.
    """

    pairs: distillation.TeacherIndex | skip_gram.SkipGramIndex
    start: dict[str, Float[Array, "words ..."]]

    @property
    def words(self) -> int:
        """The size of the vocabulary."""
        return len(self.pairs.teacher)


def build_index(corpus: Corpus, settings: FireSettings, place: Place = jax.device_put) -> FireIndex:
    """Computes the teacher and the map if the settings use them, and indexes the corpus.

    Args:
      corpus: from `wordbase.text.preparing.prepare`.
      settings: choose the start and the loss. Their `seed` decides the teacher and the map.
      place: puts the arrays on devices.

    Returns:
      The index that the other functions take.
    """
    subsampling.require_neighbors(corpus)
    method, counts, seed = settings.method, corpus.vocabulary.counts, settings.seed
    keep = subsampling.keep_probabilities(counts, corpus.tokens_read, settings.subsampling)
    needs_map = method.start == "map" or method.loss == "teacher"
    vectors = np.zeros((len(counts), 0), np.float32)
    if needs_map or method.smoothing or method.start == "spectral":
        rank = teacher.RANK if needs_map else 2 * _SMOOTHING_RANK
        vectors = teacher.vectors(corpus, keep, settings.window, rank, seed)
    short = l2_normalize(vectors[:, :_SMOOTHING_RANK])
    start = starts.spectral(short, settings) if method.start == "spectral" else {}
    if needs_map:
        layout = topics.lay_out(vectors, settings.dim, seed)
        places = topics.of_words(vectors, layout, starts.places_needed(settings))
        if method.start == "map":
            start = starts.on_map(layout.points, places, settings)
        if method.loss == "teacher":
            return FireIndex(place(distillation.build_index(vectors, layout, places)), place(start))
    return FireIndex(
        place(skip_gram.build_index(corpus, keep, short, settings.window)), place(start)
    )


def sample(
    key: PRNGKeyArray, index: FireIndex, settings: FireSettings, shard: Shard | None = None
) -> Batch:
    """Draws a batch for the settings' loss.

    Args:
      key: decides the batch.
      index: from `build_index`, with the same settings.
      settings: they give the batch's size.
      shard: the micro-batches to return, of those that a single device would draw. By default, all.

    Returns:
      Pairs of word ids, with their weights and labels.
    """
    shard = shard or Shard(settings.plan(index.words).micro_batches)
    if isinstance(index.pairs, distillation.TeacherIndex):
        return distillation.sample(key, index.pairs, settings, shard)
    return skip_gram.sample(key, index.pairs, settings, shard)
