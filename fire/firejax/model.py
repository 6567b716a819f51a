"""A trained FIRE model. It answers with NumPy, so no query waits for JAX to import or compile."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self, overload

import numpy as np
from jaxtyping import Float, Int

from firejax import explanations, scorers, senses, sentences
from firejax.explanations import PairExplanation
from firejax.phrases import Phrase
from firejax.senses import Sense
from firejax.settings import FireSettings
from firejax.similarity import Calibration, RadialTable, WordTable, open_table
from firejax.words import Form, Tables
from wordbase.errors import InputError
from wordbase.queries import npz
from wordbase.queries.geometry import principal_points
from wordbase.queries.growing import GrowingModel
from wordbase.queries.model import PAGE_WORDS
from wordbase.queries.ranking import highest
from wordbase.runs import atomic
from wordbase.text.bags import Text
from wordbase.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wordbase.runs.lessons import Lesson

_LIKELY = 64  # Words beyond those asked for, whose scores say how high the others must reach.
_ROUNDING = 1e-4


class Model(GrowingModel):
    """Each word is a field and a measure. Wherever a word goes, a `Phrase` can go too."""

    KIND = FireSettings.KIND
    SETTINGS = FireSettings
    SCORES = ("similarity", "raw", "standardised")

    @classmethod
    def from_variables(
        cls, variables: Mapping[str, Any], vocabulary: Vocabulary, settings: FireSettings
    ) -> Self:
        """Makes a model of any `Fire` network's variables."""
        tables = {name: np.array(table) for name, table in variables["params"].items()}
        if len(tables["x"]) != len(vocabulary):
            raise InputError(f"There are {len(tables['x']):,} rows for {len(vocabulary):,} words.")
        table = open_table(tables, settings.form)
        arrays = {**tables, **table.calibrate()._asdict(), "references": table.references}
        return cls(vocabulary, arrays, settings.recipe())

    @functools.cached_property
    def table(self) -> WordTable:
        others = (*Calibration._fields, "references")
        tables = {name: rows for name, rows in self.arrays.items() if name not in others}
        form = Form(self.settings["level"], self.settings["bound"])
        return open_table(tables, form, self.arrays["references"])

    @functools.cached_property
    def calibration(self) -> Calibration:
        return Calibration(*(self.arrays[name] for name in Calibration._fields))

    @overload
    def __getitem__(self, word: "str | Phrase") -> Phrase: ...

    @overload
    def __getitem__(self, word: list[str]) -> list[Phrase]: ...

    def __getitem__(self, word: "str | Phrase | list[str]") -> Phrase | list[Phrase]:
        """A word as a phrase, to scale and add: `model["river"] + 2 * model["bank"]`."""
        if isinstance(word, list):
            return [self[each] for each in word]
        if not isinstance(word, Phrase):
            return Phrase(self, {self.words[self.vocabulary.id(word)]: 1.0})
        if word.model is not self:
            raise InputError(f"The phrase {word} belongs to another model.")
        return word

    def sentence(self, text: Text) -> Phrase:
        """The known words of a text or a token list, with SIF weights that add up to 1."""
        shares = sentences.shares([text], self.vocabulary)
        words = [self.words[at] for at in shares.indices]
        return Phrase(self, dict(zip(words, shares.data.tolist(), strict=True)))

    def sim(self, first: "str | Phrase", second: "str | Phrase") -> float:
        """The raw sim that training fits: each field's integral over the other's measure."""
        one, other = self[first], self[second]
        return float(self.table.phrase_sims(one.ids, one.weights, other.ids) @ other.weights)

    def similarity(self, first: "str | Phrase", second: "str | Phrase") -> float:
        """`sim`, calibrated. For a radial field that is over the root of each side's own sim.

        A phrase counts by the proportions of its words. One with no words is 0 with everything.
        """
        if isinstance(first, Phrase) or isinstance(second, Phrase):
            one, other = self[first].unit, self[second].unit
            if not (one.weights.any() and other.weights.any()):
                return 0.0
            return float(one.calibration.compare(self.sim(one, other), other.calibration))
        return super().similarity(first, second)

    def similarities(self, word: "str | Phrase") -> Float[np.ndarray, "words"]:
        """The similarity of a word or a phrase to every word."""
        phrase = self[word].unit
        if not phrase.weights.any():
            return np.zeros(len(self))
        sims = self.table.phrase_sims(phrase.ids, phrase.weights)
        return phrase.calibration.compare(sims, self.calibration)

    def senses(self, word: "str | Phrase", topn: int = 10) -> list[Sense]:
        """The senses of a word or a phrase.

        Args:
          word: a word, or a phrase.
          topn: the most words to list for each sense.

        Returns:
          A list of words for each sense, which also has the sense's `weight` and `locations`.
          The strongest sense comes first.
        """
        return senses.find(self[word], topn)

    def sense_of(self, word: "str | Phrase", text: Text) -> int:
        """Which sense of a word a text uses.

        Args:
          word: a word, or a phrase.
          text: a sentence or a short passage, as a string or a list of tokens.

        Returns:
          An index into `senses(word)`. It is 0 if the text has no other known word.
        """
        return int(self.senses_of(word, [text])[0])

    def senses_of(self, word: "str | Phrase", texts: Iterable[Text]) -> Int[np.ndarray, "texts"]:
        """`sense_of` for many texts in one call."""
        return senses.used_in(self[word], texts)

    def explain(self, word: "str | Phrase", other: "str | Phrase") -> PairExplanation:
        """Why two words or phrases are similar.

        Args:
          word: a word, or a phrase.
          other: another.

        Returns:
          The places that carry their similarity, each with its words and its contribution.
        """
        return explanations.of_pair(self[word], self[other])

    def cloud(self, word: str, count: int) -> Float[np.ndarray, "count 2"]:
        """Where the word's field meets the `count` words that it has most integral over.

        Each stands at the location that adds most. Beyond two dimensions, the points are projected
        on their principal components.
        """
        own = self.vocabulary.id(word)
        points = self.table.meeting_points(
            [own], [1], highest(self.table.integrals([own])[0], count)
        )
        return points if self.table.dim <= 2 else principal_points(points @ points.T)

    def plot(self, word: "str | Phrase", other: "str | Phrase | None" = None) -> "Figure":
        """A field and its senses on the map, or two fields and the places where they meet."""
        from firejax import plots

        return plots.field(self[word]) if other is None else plots.overlay(self[word], self[other])

    def scorer(self, score: str) -> "Model | scorers.Raw":
        """The model as evaluation should see it, to be judged by one of `SCORES`."""
        if score not in self.SCORES:
            raise InputError(f"score={score!r} must be one of {', '.join(self.SCORES)}.")
        kind = {"raw": scorers.Raw, "standardised": scorers.Standardised}.get(score)
        return kind(self) if kind else self

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        sims = self.table.paired(first, second)
        return self.calibration.of(first).compare(sims, self.calibration.of(second))

    def cross_by_id(
        self, first: Int[np.ndarray, "first"], second: Int[np.ndarray, "second"]
    ) -> Float[np.ndarray, "first second"]:
        sims = self.table.cross(first, second)
        return self.calibration.of(first[:, None]).compare(sims, self.calibration.of(second))

    def export(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the words and their parameters as a NumPy `.npz` file."""
        if Path(path).suffix.lower() != ".npz":
            raise InputError(
                "FIRE's similarity is not a dot product, so its words are not vectors. "
                "Export their parameters to a .npz file."
            )
        saved: dict[str, Any] = {**self.table.form._asdict(), **self.arrays}
        with atomic.writing(path, overwrite) as partial:
            with partial.open("wb") as file:
                np.savez(file, **saved)
            npz.add_words(partial, self.words)

    def explore(
        self, path: str | os.PathLike[str], *, words: int = PAGE_WORDS, overwrite: bool = False
    ) -> None:
        """Writes one HTML file that explores the most frequent `words`, and works offline."""
        from firejax import exploring

        with atomic.writing(path, overwrite) as partial:
            exploring.write(partial, self, words)

    def _text_similarities(self, texts: list[Text]) -> Float[np.ndarray, "pairs"]:
        """The `similarity` of two `sentence`s, over the geometric mean of theirs to themselves."""
        return sentences.similarities(self.table, sentences.shares(texts, self.vocabulary))

    def _scores(self, terms: dict[int, float], vector: Any = 0) -> Float[np.ndarray, "words"]:
        return self.similarities(self._phrase(terms))

    def _total_similarities(self, ids: Int[np.ndarray, "ids"]) -> Float[np.ndarray, "ids"]:
        offsets, scales = self.calibration.of(ids)
        weights = 1 / np.sqrt(scales)
        offsets = (offsets * weights.sum() + offsets @ weights) / 2
        return weights * (self.table.phrase_sims(ids, weights, ids) - offsets)

    def _checked_vector(self, vector: np.ndarray) -> NoReturn:
        raise InputError(
            "FIRE's words are not vectors. Add them as phrases: model['king'] - model['man']."
        )

    def _nearest(self, terms: dict[int, float], count: int) -> list[tuple[int, float]]:
        """Where sim has upper bounds, only the words that could be among the nearest are scored."""
        phrase = self._phrase(terms).unit
        bounds = self.table.upper_bounds(phrase.ids, phrase.weights)
        if bounds is None or not phrase.weights.any():
            return super()._nearest(terms, count)

        def scored(ids: np.ndarray) -> np.ndarray:
            sims = self.table.phrase_sims(phrase.ids, phrase.weights, ids)
            return phrase.calibration.compare(sims, self.calibration.of(ids))

        bounds = phrase.calibration.compare(bounds, self.calibration)
        likely = np.argpartition(bounds, max(len(self) - count - _LIKELY, 0))[-count - _LIKELY :]
        reached = np.sort(scored(likely))[-count:][0]
        scores = scored(possible := np.flatnonzero(bounds >= reached - _ROUNDING))
        return [(int(possible[at]), float(scores[at])) for at in highest(scores, count)]

    def _phrase(self, terms: dict[int, float]) -> Phrase:
        return Phrase(self, {self.words[at]: weight for at, weight in terms.items()})

    def _parts(self, word: Any) -> dict[int, float]:
        phrase = self[word] if isinstance(word, Phrase) else None
        return (
            dict(zip(phrase.ids.tolist(), phrase.terms.values(), strict=True))
            if phrase
            else super()._parts(word)
        )

    def _taught(self, lesson: "Lesson", progress: bool) -> Self:
        old, settings = self.table, FireSettings.resolve(self.settings)
        if isinstance(old, RadialTable):
            from firejax import placing

            rows: Tables = placing.learn(lesson, old, settings, progress)
        else:
            from firejax import extending

            rows = extending.learn(lesson, old, settings, progress)
        added = len(lesson.vocabulary) - len(self)

        def grown(table: np.ndarray, learned: np.ndarray) -> np.ndarray:
            table = np.concatenate([table, np.zeros((added, *table.shape[1:]), table.dtype)])
            table[lesson.learners] = learned
            return table

        tables = {name: grown(table, rows[name]) for name, table in old.tables.items()}
        learned = open_table(tables, old.form, old.references).calibrate(lesson.learners)
        calibration = Calibration(*map(grown, self.calibration, learned))
        arrays = {**tables, **calibration._asdict(), "references": old.references}
        return type(self)(lesson.vocabulary, arrays, self.settings)
