"""What evaluation asks of a model."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np


class Embedding(Protocol):
    """Every model here has all of it. Your own needs `in`, and what its task uses."""

    @property
    def words(self) -> Sequence[str]:
        """Most frequent first. For analogies and polysemy."""

    def __contains__(self, word: object) -> bool: ...

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """For word similarity."""

    def similarity_matrix(self, words: Iterable[str], others: Iterable[str]) -> np.ndarray:
        """For categories and analogies."""

    def sentence_similarities(self, firsts: Iterable[str], seconds: Iterable[str]) -> np.ndarray:
        """For sentences."""

    def cloud(self, word: str, count: int) -> np.ndarray:
        """For polysemy: a point for each of the `count` words nearest to `word`."""


@runtime_checkable
class Disambiguator(Protocol):
    """What the sense score asks of a model besides."""

    def senses_of(self, word: str, texts: Iterable[str]) -> np.ndarray:
        """The number of the sense of `word` that each text uses."""


def resolve_case(model: Embedding, word: str) -> str:
    """Returns the word as it is written if the model knows that, and otherwise in lower case."""
    return word if word in model else word.lower()


def known(words: Iterable[str], models: Sequence[Embedding]) -> set[str]:
    """The words that all the models know."""
    return {word for word in set(words) if all(resolve_case(each, word) in each for each in models)}


def lowercase_forms(words: Sequence[str]) -> dict[str, str]:
    """Maps each word's lower-case form to its most frequent spelling, in the order of `words`."""
    found: dict[str, str] = {}
    for word in words:
        found.setdefault(word.lower(), word)
    return found
