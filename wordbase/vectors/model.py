"""Dense vectors that were trained elsewhere."""

import functools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from wordbase.errors import InputError
from wordbase.models.base import WordModel
from wordbase.queries.geometry import l2_normalize, safe_norms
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
    def of(cls, words: Sequence[str], rows: ArrayLike) -> Self:
        """Makes a model of arrays, such as gensim's.

        Args:
          words: most frequent first, since their counts are estimated by Zipf's law. They keep
            their spelling, and a query that is not among them is matched without regard to case.
          rows: a vector for each word.

        Returns:
          The model.
        """
        rows = np.asarray(rows, np.float32)
        if rows.ndim != 2 or len(rows) != len(words):
            raise InputError(f"There are {len(words):,} words for rows of shape {rows.shape}.")
        if len(spoilt := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
            raise InputError(
                f"The vector of {words[int(spoilt[0])]!r:.60} is not all finite numbers."
            )
        first: dict[str, int] = {}
        for row, word in enumerate(words):
            first.setdefault(str(word), row)
        counts = tuple(_TOP_COUNT // rank for rank in range(1, len(first) + 1))
        kept = rows if len(first) == len(rows) else rows[list(first.values())]
        return cls(Vocabulary(tuple(first), counts, Tokenizer()), {"vectors": kept}, {})

    @classmethod
    def read(cls, path: str | os.PathLike[str], encoding: str = "utf-8", member: str = "") -> Self:
        """Opens a word2vec or GloVe file.

        Args:
          path: a text file, or a binary one named `.bin`. It can be compressed, or in an archive.
          encoding: that of the words.
          member: the name of the file to read, if the archive holds several.

        Returns:
          The model.
        """
        return cls.of(*reading.read(Path(path).expanduser(), encoding, member))

    def __getitem__(self, words: str | Iterable[str]) -> Float[np.ndarray, "*words width"]:
        """Looks up vectors.

        Args:
          words: a word, or a list of them.

        Returns:
          The word's vector, or a matrix with a row for each.
        """
        ids = self.vocabulary.id(words) if isinstance(words, str) else self.vocabulary.ids(words)
        return self.arrays["vectors"][ids]

    def encode(self, texts: Iterable[Text]) -> Float[np.ndarray, "texts width"]:
        """Embeds texts.

        Args:
          texts: strings or token lists.

        Returns:
          For each text, the sum of its known words' vectors with SIF weights, or zeros if it has
            none.
        """
        return bags.weighted(texts, self.vocabulary).astype(np.float32) @ self.arrays["vectors"]

    def _text_similarities(self, texts: list[Text]) -> Float[np.ndarray, "pairs"]:
        return np.vecdot(*np.split(l2_normalize(self.encode(texts)), 2))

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
        return self.arrays["vectors"] @ l2_normalize(total + np.float32(vector)) / self._norms

    def _units(self, ids: Int[np.ndarray, "ids"] | list[int]) -> Float[np.ndarray, "ids width"]:
        return l2_normalize(self.arrays["vectors"][ids])

    @functools.cached_property
    def _norms(self) -> Float[np.ndarray, "words"]:
        return safe_norms(self.arrays["vectors"])
