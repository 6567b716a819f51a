"""Dense vectors that were trained elsewhere."""

import functools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float, Int

from wordbase.errors import InputError
from wordbase.queries.geometry import lengths, units
from wordbase.queries.model import WordModel
from wordbase.text import bags
from wordbase.text.bags import Text
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary
from wordbase.vectors import reading

_TOP_COUNT = 10**9


class Vectors(WordModel):
    """Similarity is the cosine, and a sentence is its words' sum with SIF weights.

    >>> model = Vectors.of(["tea", "Coffee"], [[3, 4], [4, 3]])
    >>> round(model.similarity("tea", "coffee"), 2)
    0.96
    """

    KIND = "vector"

    @classmethod
    def of(cls, words: Sequence[str], rows: Float[np.ndarray, "words width"]) -> Self:
        """`words` come most frequent first, and their counts are estimated by Zipf's law.

        They keep their spelling. A query that is not among them is matched without regard to case.
        """
        rows = np.asarray(rows, np.float32)
        if rows.ndim != 2 or len(rows) != len(words):
            raise InputError(f"There are {len(words):,} words for rows of shape {rows.shape}.")
        if len(spoilt := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
            raise InputError(f"The vector of {words[spoilt[0]]!r:.60} is not all finite numbers.")
        first: dict[str, int] = {}
        for row, word in enumerate(words):
            first.setdefault(str(word), row)
        counts = tuple(_TOP_COUNT // rank for rank in range(1, len(first) + 1))
        kept = rows if len(first) == len(rows) else rows[list(first.values())]
        return cls(Vocabulary(tuple(first), counts, Tokenizer()), {"vectors": kept}, {})

    @classmethod
    def read(cls, path: str | os.PathLike[str], encoding: str = "utf-8", member: str = "") -> Self:
        """Opens a word2vec or GloVe file. `member` names one among several in an archive."""
        return cls.of(*reading.read(Path(path).expanduser(), encoding, member))

    def __getitem__(self, words: str | Iterable[str]) -> Float[np.ndarray, "*words width"]:
        ids = self.vocabulary.id(words) if isinstance(words, str) else self.vocabulary.ids(words)
        return self.arrays["vectors"][ids]

    def encode(self, texts: Iterable[Text]) -> Float[np.ndarray, "texts width"]:
        """Each text's SIF-weighted sum of vectors, which is 0 if it has no known word."""
        return bags.weighted(texts, self.vocabulary).astype(np.float32) @ self.arrays["vectors"]

    def _text_similarities(self, texts: list[Text]) -> Float[np.ndarray, "pairs"]:
        return np.vecdot(*np.split(units(self.encode(texts)), 2))

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        return np.vecdot(self._units(first), self._units(second))

    def cross_by_id(
        self, first: Int[np.ndarray, "first"], second: Int[np.ndarray, "second"]
    ) -> Float[np.ndarray, "first second"]:
        return self._units(first) @ self._units(second).T

    def _scores(self, terms: dict[int, float], vector: Any = 0) -> Float[np.ndarray, "words"]:
        total = np.array(list(terms.values()), np.float32) @ self._units(list(terms))
        return self.arrays["vectors"] @ units(total + np.float32(vector)) / self._norms

    def _units(self, ids: Int[np.ndarray, "ids"] | list[int]) -> Float[np.ndarray, "ids width"]:
        return units(self.arrays["vectors"][ids])

    @functools.cached_property
    def _norms(self) -> Float[np.ndarray, "words"]:
        return lengths(self.arrays["vectors"])
