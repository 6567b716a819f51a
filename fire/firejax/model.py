"""A trained FIRE model. It answers with NumPy, so no query waits for JAX to import or compile."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from jaxtyping import Float, Int

from firejax import scorers, senses, sentences
from firejax.phrases import Phrase
from firejax.settings import FireSettings
from firejax.similarity import Calibration, WordTable, spread_references
from firejax.words import Form
from wordbase.errors import InputError
from wordbase.queries.geometry import principal_points
from wordbase.queries.growing import GrowingModel
from wordbase.queries.model import PAGE_WORDS
from wordbase.queries.ranking import highest
from wordbase.runs import storage
from wordbase.text import bags
from wordbase.text.bags import Text
from wordbase.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wordbase.runs.lessons import Lesson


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
        table = WordTable(tables, settings.form, spread_references(len(vocabulary)))
        arrays = {**tables, **table.calibrate()._asdict(), "references": table.references}
        return cls(vocabulary, arrays, settings.recipe())

    @functools.cached_property
    def table(self) -> WordTable:
        others = (*Calibration._fields, "references")
        tables = {name: rows for name, rows in self.arrays.items() if name not in others}
        form = Form(self.settings["level"], self.settings["bound"])
        return WordTable(tables, form, self.arrays["references"])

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

    def sentence_similarities(
        self, firsts: Iterable[Text], seconds: Iterable[Text]
    ) -> Float[np.ndarray, "pairs"]:
        """The `similarity` of two `sentence`s, over the geometric mean of theirs to themselves."""
        shares = sentences.shares(bags.as_pairs(firsts, seconds), self.vocabulary)
        return sentences.similarities(self.table, shares)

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
        """A field with its locations and sense groups, or two fields overlaid."""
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
        with storage.writing(path, overwrite) as partial, partial.open("wb") as file:
            np.savez(file, words=np.array(self.words), **saved)

    def explore(
        self, path: str | os.PathLike[str], *, words: int = PAGE_WORDS, overwrite: bool = False
    ) -> None:
        """Writes one HTML file that explores the most frequent `words`, and works offline."""
        from wordbase.explore import page

        count = page.word_count(self, words)
        tables = {**self.table.tables, **self.calibration._asdict()}
        arrays = {name: table[:count].astype(np.float32) for name, table in tables.items()}
        facts = {
            **self.table.form._asdict(),
            "dim": self.table.dim,
            "senses": senses.RULE._asdict(),
        }
        with storage.writing(path, overwrite) as partial:
            page.write(partial, self, count, Path(__file__).with_name("page.js"), facts, arrays)

    def _scores(self, terms: dict[int, float]) -> Float[np.ndarray, "words"]:
        return self.similarities(Phrase(self, {self.words[at]: g for at, g in terms.items()}))

    def _parts(self, word: Any) -> dict[int, float]:
        phrase = self[word] if isinstance(word, Phrase) else None
        return (
            dict(zip(phrase.ids.tolist(), phrase.terms.values(), strict=True))
            if phrase
            else super()._parts(word)
        )

    def _taught(self, lesson: "Lesson", progress: bool) -> Self:
        from firejax import extending

        old, settings = self.table, FireSettings.resolve(self.settings)
        rows = extending.learn(lesson, old, settings, progress)
        added = len(lesson.vocabulary) - len(self)

        def grown(table: np.ndarray, learned: np.ndarray) -> np.ndarray:
            table = np.concatenate([table, np.zeros((added, *table.shape[1:]), table.dtype)])
            table[lesson.learners] = learned
            return table

        tables = {name: grown(table, rows[name]) for name, table in old.tables.items()}
        sims = WordTable(tables, old.form, old.references).cross(old.references, lesson.learners)
        calibration = Calibration(*map(grown, self.calibration, Calibration.from_sims(sims)))
        arrays = {**tables, **calibration._asdict(), "references": old.references}
        return type(self)(lesson.vocabulary, arrays, self.settings)
