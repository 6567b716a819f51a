"""A trained FIRE model. It answers with NumPy, so no query waits for JAX to import or compile."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn, Self, overload

import numpy as np
from jaxtyping import Float, Int
lazy from matplotlib.figure import Figure

from firejax.embedding import explanations, scorers, senses, sentences
from firejax.embedding.base import FieldModel
from firejax.embedding.explanations import PairExplanation
from firejax.embedding.phrases import Phrase
from firejax.embedding.senses import Senses
from firejax.embedding.similarity import Calibration, RadialTable, open_table
from firejax.settings import FireSettings
from firejax.words import Tables
from wordbase.errors import InputError
from wordbase.files import atomic, npz
from wordbase.models.base import PAGE_WORDS
from wordbase.queries.geometry import principal_points
from wordbase.queries.ranking import top_k
from wordbase.text.bags import Text
from wordbase.text.vocabulary import Vocabulary
lazy from firejax.embedding import exploring, placing, plots
lazy from firejax.learning import finetuning
lazy from wordbase.explore import page
lazy from wordbase.explore.page import Page
lazy from wordbase.training.finetuning import FinetuneData

_LIKELY = 64  # Words beyond those asked for, whose scores say how high the others must reach.
_ROUNDING = 1e-4


class Model(FieldModel):
    """Each word is a field and a measure. Wherever a word goes, a `Phrase` can go too."""

    KIND = FireSettings.KIND
    SETTINGS = FireSettings
    SCORES = ("similarity", "raw", "standardised")

    @classmethod
    def from_variables(
        cls, variables: Mapping[str, Any], vocabulary: Vocabulary, settings: FireSettings
    ) -> Self:
        """Makes a model of a `Fire` network's variables.

        Args:
          variables: `state.variables`, from your own training loop.
          vocabulary: the corpus's.
          settings: the network's. The model records them.

        Returns:
          The model. It answers from the standard tables, and does not run a subclass of `Fire`.
        """
        tables = {name: np.array(table) for name, table in variables["params"].items()}
        if len(tables["x"]) != len(vocabulary):
            raise InputError(f"There are {len(tables['x']):,} rows for {len(vocabulary):,} words.")
        table = open_table(tables, settings.form)
        arrays = {**tables, **table.calibrate()._asdict(), "references": table.references}
        return cls(vocabulary, arrays, settings.recipe())

    @overload
    def __getitem__(self, word: "str | Phrase") -> Phrase: ...

    @overload
    def __getitem__(self, word: list[str]) -> list[Phrase]: ...

    def __getitem__(self, word: "str | Phrase | list[str]") -> Phrase | list[Phrase]:
        """Makes a word into a phrase, to scale and add: `model["river"] + 2 * model["bank"]`.

        Args:
          word: a word, a phrase, or a list of words.

        Returns:
          A phrase, or a list with one for each word.
        """
        if isinstance(word, list):
            return [self[each] for each in word]
        return Phrase.of(self, word)

    def sentence(self, text: Text) -> Phrase:
        """Makes a text into a phrase.

        Args:
          text: a string or a list of tokens.

        Returns:
          Its known words, with SIF weights that add up to 1.
        """
        shares = sentences.shares([text], self.vocabulary)
        words = [self.words[at] for at in shares.indices]
        return Phrase(self, dict(zip(words, shares.data.tolist(), strict=True)))

    def sim(self, first: "str | Phrase", second: "str | Phrase") -> float:
        """Computes the raw sim that training fits, which is linear in each side.

        sim(i, j) = sum_k m[j,k] f_i(s[j,k]) + sum_k m[i,k] f_j(s[i,k])

        Args:
          first: a word, or a phrase.
          second: another.

        Returns:
          Each side's field, integrated over the other's measure, and the two added.
        """
        return self[first].sim(self[second])

    def similarity(self, first: "str | Phrase", second: "str | Phrase") -> float:
        """Compares two words or phrases. A phrase counts by the proportions of its words.

        Args:
          first: a word, or a phrase.
          second: another.

        Returns:
          For a radial field, sim(a, b) / sqrt(sim(a, a) sim(b, b)), which runs from 0 to about 1.
            docs/fire.md has the calibration of other fields. A phrase with no words gives 0.
        """
        if isinstance(first, Phrase) or isinstance(second, Phrase):
            return self[first].similarity(self[second])
        return super().similarity(first, second)

    def similarities(self, word: "str | Phrase") -> Float[np.ndarray, "words"]:
        """Compares a word or a phrase with the whole vocabulary.

        Args:
          word: a word, or a phrase.

        Returns:
          Its `similarity` to each of `words`.
        """
        return self[word].similarities()

    def senses(self, word: "str | Phrase", topn: int = 10) -> Senses:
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
        """Computes `sense_of` for many texts in one call.

        Args:
          word: a word, or a phrase.
          texts: strings or token lists.

        Returns:
          For each text, an index into `senses(word)`.
        """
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
        """Finds the points whose clusters the polysemy task counts.

        Args:
          word: a word.
          count: how many words to take, of those over which its field has the largest integral.

        Returns:
          For each of those words, the location that adds most to the integral. With more than two
            dimensions, the points are projected on their principal components.
        """
        own = self.vocabulary.id(word)
        points = self.table.meeting_points([own], [1], top_k(self.table.integrals([own])[0], count))
        return points if self.table.dim <= 2 else principal_points(points @ points.T)

    def plot(self, word: "str | Phrase", other: "str | Phrase | None" = None) -> Figure:
        """Draws a field and its senses on the map, or two fields and the places where they meet.

        Args:
          word: a word, or a phrase.
          other: another, to compare it with.

        Returns:
          A Matplotlib figure. The model must have `dim=2`.
        """
        return plots.field(self[word]) if other is None else plots.overlay(self[word], self[other])

    def scorer(self, score: str) -> "Model | scorers.Raw":
        """Chooses what evaluation ranks pairs of words or sentences by.

        Args:
          score: "similarity"; "raw" for `sim`; or "standardised" for the scores of FIRE's reference
            implementation.

        Returns:
          An object to pass to `evaluate` in place of the model.
        """
        if score not in self.SCORES:
            raise InputError(f"score={score!r} must be one of {', '.join(self.SCORES)}.")
        kind = {"raw": scorers.Raw, "standardised": scorers.Standardised}.get(score)
        return kind(self) if kind else self

    def export(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the words and their parameters for NumPy.

        Args:
          path: the file to write, which must end in `.npz`.
          overwrite: whether to replace a file that exists.
        """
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
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        words: int = PAGE_WORDS,
        overwrite: bool = False,
    ) -> Page | None:
        """Makes one HTML page for exploring the model, which works offline.

        Args:
          path: the file to write, or None to show the page in a notebook.
          words: how many of the most frequent words the page holds.
          overwrite: whether to replace a file that exists.

        Returns:
          The page, if there is no `path`.
        """
        names = page.Names(self, words)
        return page.deliver(lambda: exploring.build(names, self), path, overwrite)

    def _scores(self, terms: dict[int, float], vector: Any = 0) -> Float[np.ndarray, "words"]:
        return self.similarities(self._phrase(terms))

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
        return [(int(possible[at]), float(scores[at])) for at in top_k(scores, count)]

    def _phrase(self, terms: dict[int, float]) -> Phrase:
        return Phrase(self, {self.words[at]: weight for at, weight in terms.items()})

    def _parts(self, word: Any) -> dict[int, float]:
        phrase = self[word] if isinstance(word, Phrase) else None
        return (
            dict(zip(phrase.ids.tolist(), phrase.terms.values(), strict=True))
            if phrase
            else super()._parts(word)
        )

    def _finetuned(self, data: FinetuneData, progress: bool) -> Self:
        old, settings = self.table, FireSettings.resolve(self.settings)
        if isinstance(old, RadialTable):
            rows: Tables = placing.learn(data, old, settings, progress)
        else:
            rows = finetuning.learn(
                data, old.tables, old.cross(old.references).T, settings, progress
            )
        added = len(data.vocabulary) - len(self)

        def grown(table: np.ndarray, learned: np.ndarray) -> np.ndarray:
            table = np.concatenate([table, np.zeros((added, *table.shape[1:]), table.dtype)])
            table[data.word_ids] = learned
            return table

        tables = {name: grown(table, rows[name]) for name, table in old.tables.items()}
        learned = open_table(tables, old.form, old.references).calibrate(data.word_ids)
        calibration = Calibration(*map(grown, self.calibration, learned, strict=True))
        arrays = {**tables, **calibration._asdict(), "references": old.references}
        return type(self)(data.vocabulary, arrays, self.settings)
