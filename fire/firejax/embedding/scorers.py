"""Other scores of a pair than `similarity`, in the form that evaluation takes."""

import dataclasses
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from jaxtyping import Float

from firejax.embedding import sentences
from firejax.embedding.base import FieldModel
from firejax.embedding.similarity import Calibration
from wordbase.text import bags
from wordbase.text.bags import Text


@dataclasses.dataclass(frozen=True)
class Raw:
    """sim itself. All but pairs of words or sentences is left to the model."""

    model: FieldModel

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "model":  # Asked of a copy before it has a model.
            raise AttributeError(name)
        return getattr(self.model, name)

    def __contains__(self, word: object) -> bool:
        return word in self.model

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> Float[np.ndarray, "pairs"]:
        return self.table.paired(*self.vocabulary.pair_ids(pairs))

    def sentence_similarities(
        self, firsts: Iterable[Text], seconds: Iterable[Text]
    ) -> Float[np.ndarray, "pairs"]:
        blocks = (
            sentences.shares(each, self.vocabulary) for each in bags.in_pairs(firsts, seconds)
        )
        return np.concatenate([sentences.sims(self.table, shares) for shares in blocks])


class Standardised(Raw):
    """The reference's scores, which depend on all the pairs that are asked for.

    Both start from r(a, b) = sim(a, b) - (sim(a, a) + sim(b, b)) / 2.
    """

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> Float[np.ndarray, "pairs"]:
        """r by each word's mean and deviation over all the pairs' words, repeats included."""
        ids = self.vocabulary.pair_ids(pairs)
        if not ids.size:
            return np.zeros(0)
        distinct, places = np.unique(ids, return_inverse=True)
        r = _relative(self.table.cross(distinct, distinct))
        calibration = Calibration.from_sims(r[places.ravel()], ddof=1)
        first, second = places.reshape(ids.shape)
        return calibration.of(first).compare(r[first, second], calibration.of(second))

    def sentence_similarities(
        self, firsts: Iterable[Text], seconds: Iterable[Text]
    ) -> Float[np.ndarray, "pairs"]:
        """The exponential of r over each sentence's mean |r| with all the sentences."""
        [texts] = bags.in_pairs(firsts, seconds, sys.maxsize)
        shares = sentences.shares(texts, self.vocabulary)
        used = np.unique(shares.indices)
        if not used.size:
            return np.zeros(shares.shape[0] // 2)
        r = _relative(shares[:, used] @ (shares[:, used] @ self.table.cross(used, used)).T)
        first, second = np.split(np.arange(len(r)), 2)
        scales = np.maximum(abs(r).mean(axis=1), np.finfo(np.float32).tiny)
        scores = np.exp(r[first, second] / np.sqrt(scales[first] * scales[second]))
        return np.where(sentences.have_words(shares), scores, 0)


def _relative(sims: Float[np.ndarray, "items items"]) -> Float[np.ndarray, "items items"]:
    return sims - (sims.diagonal() + sims.diagonal()[:, None]) / 2
