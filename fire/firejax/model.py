"""A trained FIRE model. It answers with NumPy, so no query waits for JAX to import or compile."""

import functools
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from jaxtyping import Float, Int

from firejax import scorers, senses
from firejax.phrases import Phrase
from firejax.settings import FireSettings
from firejax.similarity import Calibration, WordTable
from firejax.words import Form
from wordbase.errors import InputError
from wordbase.queries.model import WordModel
from wordbase.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIF = 1e-3  # Arora et al.'s a: a word of frequency p weighs a / (a + p).


class Model(WordModel):
    """Each word is a field and a measure. Wherever a word goes, a `Phrase` can go too."""

    KIND = FireSettings.KIND
    SCORES = ("similarity", "raw", "standardised")

    @classmethod
    def from_variables(
        cls, variables: Mapping[str, Any], vocabulary: Vocabulary, settings: FireSettings
    ) -> Self:
        """Makes a model of any `Fire` network's variables."""
        tables = {name: np.array(table) for name, table in variables["params"].items()}
        if len(tables["x"]) != len(vocabulary):
            raise InputError(f"There are {len(tables['x']):,} rows for {len(vocabulary):,} words.")
        calibration = WordTable(tables, settings.form).calibrate()
        return cls(vocabulary, {**tables, **calibration._asdict()}, settings.recipe())

    @functools.cached_property
    def table(self) -> WordTable:
        tables = {
            name: rows for name, rows in self.arrays.items() if name not in Calibration._fields
        }
        return WordTable(tables, Form(self.settings["level"], self.settings["bound"]))

    @functools.cached_property
    def calibration(self) -> Calibration:
        return Calibration(*(self.arrays[name] for name in Calibration._fields))

    def __getitem__(self, word: "str | Phrase") -> Phrase:
        """A word as a phrase, to scale and add: `model["river"] + 2 * model["bank"]`."""
        if not isinstance(word, Phrase):
            return Phrase(self, {self.words[self.vocabulary.id(word)]: 1.0})
        if word.model is not self:
            raise InputError(f"The phrase {word} belongs to another model.")
        return word

    def sentence(self, text: str | Iterable[str]) -> Phrase:
        """The known words of a text or a token list, with SIF weights that add up to 1."""
        ids, repeats = np.unique(self.vocabulary.ids_in(text), return_counts=True)
        weights = repeats * _SIF / (_SIF + self._frequencies[ids])
        shares = (weights / weights.sum()).tolist()
        return Phrase(self, {self.words[at]: share for at, share in zip(ids, shares, strict=True)})

    def sim(self, first: "str | Phrase", second: "str | Phrase") -> float:
        """The raw sim that training fits: each field's integral over the other's measure."""
        one, other = self[first], self[second]
        return float(one.weights @ self.table.cross(one.ids, other.ids) @ other.weights)

    def similarity(self, first: "str | Phrase", second: "str | Phrase") -> float:
        """`sim`, less the offsets of the two words or phrases, and over their scales.

        A phrase counts by the proportions of its words. One with no words is 0 with everything.
        """
        if isinstance(first, Phrase) or isinstance(second, Phrase):
            one, other = self[first].unit, self[second].unit
            if not (one.weights.any() and other.weights.any()):
                return 0.0
            return float(one.calibration.compare(self.sim(one, other), other.calibration))
        return super().similarity(first, second)

    def sentence_similarity(self, first: str | Iterable[str], second: str | Iterable[str]) -> float:
        """The similarity of two texts as `sentence`s. It is 0 if one has no known word."""
        return self.similarity(self.sentence(first), self.sentence(second))

    def most_similar(self, word: "str | Phrase", topn: int = 10) -> list[tuple[str, float]]:
        """The `topn` words nearest to a word or a phrase, less its own."""
        if isinstance(word, Phrase):
            return self._nearest(self.similarities(word), word.ids.tolist(), topn)
        return super().most_similar(word, topn)

    def similarities(self, word: "str | Phrase") -> Float[np.ndarray, "words"]:
        """The similarity of a word or a phrase to every word."""
        phrase = self[word].unit
        if not phrase.weights.any():
            return np.zeros(len(self))
        sims = phrase.weights @ self.table.cross(phrase.ids)
        return phrase.calibration.compare(sims, self.calibration)

    def senses(self, word: "str | Phrase", topn: int = 10) -> list[list[str]]:
        """Groups of up to `topn` words, one group for each sense, the strongest first."""
        return [[self.words[at] for at in ids] for ids in senses.find(self[word], topn)]

    def plot(self, word: "str | Phrase", other: "str | Phrase | None" = None) -> "Figure":
        """A field with its locations and sense groups, or two fields overlaid."""
        from firejax import plots

        return plots.field(self[word]) if other is None else plots.overlay(self[word], self[other])

    def scorer(self, score: str) -> "Model | scorers.Raw":
        """The model as evaluation should see it, to be judged by one of `SCORES`."""
        if score not in self.SCORES:
            raise InputError(f"score={score!r} must be one of {', '.join(self.SCORES)}.")
        kind = {"raw": scorers.Raw, "standardised": scorers.Standardised}.get(score)
        return kind(self.vocabulary, self.table) if kind else self

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        sims = self.table.paired(first, second)
        return self.calibration.of(first).compare(sims, self.calibration.of(second))

    def _scores(self, word: int) -> Float[np.ndarray, "words"]:
        return self.calibration.of(word).compare(self.table.cross([word])[0], self.calibration)

    @functools.cached_property
    def _frequencies(self) -> Float[np.ndarray, "words"]:
        return np.array(self.vocabulary.counts) / sum(self.vocabulary.counts)
