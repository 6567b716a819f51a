"""A trained Tsetlin Machine embedding. It answers with NumPy and SciPy, and never imports JAX."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self, overload

import numpy as np
import scipy  # Loads scipy.sparse on first use, which keeps `--help` quick.
from jaxtyping import Float, Int

from tmjax import explanations
from tmjax.explanations import Clause, PairExplanation, WordExplanation
from tmjax.positions import MEMORIZED
from tmjax.settings import TMSettings
from wordbase.errors import InputError
from wordbase.queries.model import WordModel
from wordbase.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from tmjax.any_of.machine import State as AnyOfState
    from tmjax.machine import State

_BLOCK_WORDS = 512  # Rows that are widened to floats at once.
_FEWEST_LINKS = 32  # A share of a small pool would leave too few.


class Model(WordModel):
    """Each word is a sparse row of weights on clauses, and similarity is the rows' cosine."""

    KIND = TMSettings.KIND

    @classmethod
    def from_state(
        cls,
        state: "State | AnyOfState",
        vocabulary: Vocabulary,
        literal_words: Int[np.ndarray, "literals"],
        settings: TMSettings,
    ) -> Self:
        """Makes a model of any machine. Its literal `i` is the word with id `literal_words[i]`."""
        weights, included = np.asarray(state.weights), np.asarray(state.memory).T >= MEMORIZED
        if (len(weights), included.shape[1]) != (len(vocabulary), len(literal_words)):
            raise InputError(
                f"The state has {len(weights):,} words and {included.shape[1]:,} literals, not "
                f"the {len(vocabulary):,} and {len(literal_words):,} that came with it."
            )
        narrow = np.min_scalar_type(settings.margin)
        links = max(int(settings.links * weights.shape[1]), _FEWEST_LINKS)
        blocks, norms = [], []
        for first in range(0, len(weights), _BLOCK_WORDS):
            block = _heaviest(weights[first : first + _BLOCK_WORDS], links).clip(0, settings.margin)
            blocks.append(scipy.sparse.csr_array(block.astype(narrow)))
            norms.append(np.linalg.norm(block, axis=1))
        rows, clauses = scipy.sparse.vstack(blocks), scipy.sparse.csr_array(included)
        arrays = {
            "weights": rows.data,
            "weight_clauses": rows.indices,
            "word_starts": rows.indptr,
            "norms": np.concatenate(norms),
            "clause_words": np.asarray(literal_words)[clauses.indices],
            "clause_starts": clauses.indptr,
            "is_any_of": np.array(state.operator == "OR"),
        }
        return cls(vocabulary, arrays, settings.recipe())

    @functools.cached_property
    def embedding(self) -> "scipy.sparse.csr_array":
        """The paper's E, words by clauses: the heaviest weights, clipped to the margin."""
        layout = tuple(self.arrays[name] for name in ("weights", "weight_clauses", "word_starts"))
        return scipy.sparse.csr_array(layout, (len(self), len(self.arrays["clause_starts"]) - 1))

    @property
    def binary_embedding(self) -> "scipy.sparse.csr_array":
        """The paper's B: which clauses have a positive weight for each word."""
        return self.embedding.astype(bool)

    @functools.cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """The clause that each column of the embedding stands for."""
        split = np.split(self.arrays["clause_words"], self.arrays["clause_starts"][1:-1])
        operator = "OR" if self.arrays["is_any_of"] else "AND"
        return tuple(Clause(tuple(self.words[word] for word in words), operator) for words in split)

    def __getitem__(self, words: str | Iterable[str]) -> Int[np.ndarray, "*words clauses"]:
        """A word's row of the embedding, or one row for each word of a list."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self[[words]][0]
        ids = np.array([self.vocabulary.id(word) for word in words], np.int64)
        return self.embedding[ids].toarray().astype(np.int64)

    @overload
    def explain(self, word: str) -> WordExplanation: ...

    @overload
    def explain(self, word: str, other: str) -> PairExplanation: ...

    def explain(self, word: str, other: str | None = None) -> WordExplanation | PairExplanation:
        """A word's clauses and weights, or the clauses that make up two words' similarity."""
        ids = [self.vocabulary.id(each) for each in ([word] if other is None else [word, other])]
        words = [self.words[at] for at in ids]
        rows = self[words]
        if other is None:
            return explanations.of_word(words[0], rows[0], self.clauses)
        contributions = self._cosines(rows[0] * rows[1], *ids)
        return explanations.of_pair((words[0], words[1]), rows, contributions, self.clauses)

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        products = np.zeros(len(first))
        for start in range(0, len(first), _BLOCK_WORDS):
            block = slice(start, start + _BLOCK_WORDS)
            rows = self.embedding[first[block]].astype(np.float64)
            products[block] = rows.multiply(self.embedding[second[block]]).sum(axis=1)
        return self._cosines(products, first, second)

    def _scores(self, word: int) -> Float[np.ndarray, "words"]:
        row = self.embedding[[word]].toarray()[0].astype(np.float64)
        starts = range(0, len(self), _BLOCK_WORDS)
        products = [self.embedding[start : start + _BLOCK_WORDS] @ row for start in starts]
        return self._cosines(np.concatenate(products), word, slice(None))

    def _cosines(
        self, products: np.ndarray, first: int | np.ndarray, second: int | slice | np.ndarray
    ) -> Float[np.ndarray, "_"]:
        """A row of integers has a norm of 0 or at least 1, and an empty row is like no other."""
        norms = self.arrays["norms"]
        return np.minimum(products / np.maximum(norms[first] * norms[second], 1), 1)


def _heaviest(
    rows: Int[np.ndarray, "words clauses"], most: int
) -> Int[np.ndarray, "words clauses"]:
    """Keeps at most that many weights of each row. Those that tie at the cut all go."""
    if most >= rows.shape[1]:
        return rows
    return rows * (rows > np.partition(rows, -most - 1, axis=1)[:, -most - 1, None])
