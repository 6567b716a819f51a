"""What training reads, and the batches that it draws on the device."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, PRNGKeyArray

from firejax import distillation, skip_gram, starts, teacher, topics
from firejax.batches import Batch
from firejax.settings import FireSettings
from wordbase.queries.geometry import units
from wordbase.sharding import Share
from wordbase.text import subsampling
from wordbase.text.corpus import Corpus

_SMOOTHING_RANK = 64  # Skip-gram reads a vector for each pair, so it takes short ones.


class Index(NamedTuple):
    """What pairs are drawn from, and the tables that the corpus gives `learning.init`."""

    pairs: distillation.Index | skip_gram.Index
    start: dict[str, Float[np.ndarray, "words ..."]]


def build_index(corpus: Corpus, settings: FireSettings) -> Index:
    """Computes the teacher and the map if the settings use them, and indexes the corpus."""
    subsampling.require_neighbors(corpus)
    method, counts, seed = settings.method, corpus.vocabulary.counts, settings.seed
    keep = subsampling.keep_chances(counts, corpus.tokens_read, settings.subsampling)
    needs_map = method.start == "map" or method.loss == "teacher"
    vectors = np.zeros((len(counts), 0), np.float32)
    if needs_map or method.smoothing or method.start == "spectral":
        rank = teacher.RANK if needs_map else 2 * _SMOOTHING_RANK
        vectors = teacher.vectors(corpus, keep, settings.window, rank, seed)
    short = units(vectors[:, :_SMOOTHING_RANK])
    start = starts.spectral(short, settings) if method.start == "spectral" else {}
    if needs_map:
        layout = topics.lay_out(vectors, settings.dim, seed)
        places = topics.of_words(vectors, layout, starts.places_needed(settings))
        if method.start == "map":
            start = starts.on_map(layout.points, places, settings)
        if method.loss == "teacher":
            return Index(distillation.build_index(vectors, layout, places), start)
    return Index(skip_gram.build_index(corpus, keep, short, settings.window), start)


def sample(
    key: PRNGKeyArray, index: Index, settings: FireSettings, share: Share | None = None
) -> Batch:
    """Draws a batch for the settings' loss.

    Args:
      key: decides the batch.
      index: from `build_index`, with the same settings.
      settings: they give the batch's size.
      share: the micro-batches to return, of those that a single device would draw. By default, all.

    Returns:
      Pairs of word ids, with their weights and labels.
    """
    share = share or Share(settings.plan(len(index.pairs.teacher)).micro_batches)
    if isinstance(index.pairs, distillation.Index):
        return distillation.sample(key, index.pairs, settings, share)
    return skip_gram.sample(key, index.pairs, settings, share)
