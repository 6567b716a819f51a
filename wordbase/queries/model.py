"""What every trained model does: look words up, compare them, and save itself."""

import abc
import numbers
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from jaxtyping import Float, Int

from wordbase.errors import InputError
from wordbase.runs import storage
from wordbase.text.vocabulary import Vocabulary

MODEL_FOLDER = "model"  # Its place in a run's work folder.


class WordModel(abc.ABC):
    """A vocabulary and the arrays that stand for its words.

    Attributes:
      vocabulary: the words, their counts, and the tokeniser that read them.
      arrays: all that was learned. They are memory-mapped when the model was loaded.
      settings: how the model was trained.
    """

    KIND: ClassVar[str]

    def __init__(
        self, vocabulary: Vocabulary, arrays: dict[str, np.ndarray], settings: dict[str, Any]
    ) -> None:
        self.vocabulary = vocabulary
        self.arrays = arrays
        self.settings = settings

    @abc.abstractmethod
    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        """The similarity of each pair of word ids."""

    @abc.abstractmethod
    def _scores(self, word: int) -> Float[np.ndarray, "words"]:
        """The similarity of one word to every word."""

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, most frequent first."""
        return self.vocabulary.words

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.vocabulary

    def __repr__(self) -> str:
        return f"<{self.KIND} model of {len(self):,} words>"

    def similarity(self, first: str, second: str) -> float:
        return float(self.pair_similarities([(first, second)])[0])

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> Float[np.ndarray, "pairs"]:
        """`similarity` for many pairs in one call."""
        return self.similarities_by_id(*self.vocabulary.pair_ids(pairs))

    def most_similar(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """The `topn` other words nearest to `word`, with their similarities, nearest first.

        A word that is similar to nothing has no neighbours.
        """
        own = self.vocabulary.id(word)
        return self._nearest(self._scores(own), [own], topn)

    def _nearest(
        self, scores: Float[np.ndarray, "words"], own: list[int], topn: int
    ) -> list[tuple[str, float]]:
        count = checked_topn(topn) + len(own)
        nearest = highest(scores, count) if count and scores.any() else []
        return [(self.words[at], float(scores[at])) for at in nearest if at not in own][:topn]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes a folder of plain arrays and JSON. `overwrite` replaces a model, nothing else."""
        folder = Path(path).expanduser()
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            if not storage.holds_only(folder, f"{self.KIND} model"):
                raise InputError(f"{folder} holds other files. Choose a new or empty folder.")
            if not overwrite:
                raise InputError(f"{folder} holds a model. Pass overwrite=True to replace it.")
        facts = {"settings": self.settings, "vocabulary": self.vocabulary.to_json()}
        storage.save(folder, f"{self.KIND} model", storage.Bundle(facts, self.arrays))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Opens a saved model, or the model in a run's work folder."""
        folder = Path(path).expanduser()
        if (storage.kind_of(folder) or "").endswith(" run"):
            if not (folder / MODEL_FOLDER).exists():
                raise InputError(f"The run in {folder} has not finished. Train again to resume it.")
            folder /= MODEL_FOLDER
        facts, arrays = storage.load(folder, f"{cls.KIND} model")
        with storage.damage_reported(folder):
            return cls(Vocabulary.from_json(facts["vocabulary"]), arrays, facts["settings"])


def checked_topn(topn: object) -> int:
    if not isinstance(topn, numbers.Integral) or int(topn) < 0:
        raise InputError(f"topn={topn!r} must be a whole number, 0 or more.")
    return int(topn)


def highest(scores: Float[np.ndarray, "words"], count: int) -> list[int]:
    """The positions of the `count` highest scores, highest first. Ties go to the earlier one."""
    cut = max(len(scores) - count, 0)
    candidates = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]].tolist()
