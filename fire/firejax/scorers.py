"""Other scores of a pair than `similarity`, in the form that evaluation takes."""

import dataclasses
from collections.abc import Iterable

import numpy as np
from jaxtyping import Float

from firejax.similarity import Calibration, WordTable
from wordbase.text.vocabulary import Vocabulary


@dataclasses.dataclass(frozen=True)
class Raw:
    """sim itself, the training logit."""

    vocabulary: Vocabulary
    table: WordTable

    def __contains__(self, word: object) -> bool:
        return word in self.vocabulary

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> Float[np.ndarray, "pairs"]:
        return self.table.paired(*self.vocabulary.pair_ids(pairs))


class Standardised(Raw):
    """The logarithm of the reference's score, which depends on all the pairs that are asked for.

    r(a, b) = sim(a, b) - (sim(a, a) + sim(b, b)) / 2 is standardised by each word's mean and
    deviation over all the words of the pairs, repeats included.
    """

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> Float[np.ndarray, "pairs"]:
        ids = self.vocabulary.pair_ids(pairs)
        if not ids.size:
            return np.zeros(0)
        distinct, places = np.unique(ids, return_inverse=True)
        sims = self.table.cross(distinct, distinct)
        r = sims - (sims.diagonal() + sims.diagonal()[:, None]) / 2
        calibration = Calibration.from_sims(r[places.ravel()], ddof=1)
        first, second = places.reshape(ids.shape)
        return calibration.of(first).compare(r[first, second], calibration.of(second))
