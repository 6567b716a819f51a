"""A trained Tsetlin Machine embedding. It answers with NumPy and SciPy, and never imports JAX."""

import functools
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import scipy
from jaxtyping import Float, Int

from tmjax import explanations, exports, links, pool, senses, table
from tmjax.explanations import (
    ClauseExplanation,
    PairExplanation,
    Senses,
    WeightedWord,
    WordExplanation,
)
from tmjax.forms import Form
from tmjax.pool import Clause, Pool
from tmjax.settings import TMSettings
from tmjax.table import WeightTable
from wordbase.errors import InputError, as_list
from wordbase.queries.geometry import units
from wordbase.queries.growing import GrowingModel
from wordbase.queries.model import PAGE_WORDS
from wordbase.queries.ranking import checked_topn
from wordbase.runs import atomic
from wordbase.text import bags
from wordbase.text.bags import Text
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tmjax.any_of.machine import State as AnyOfState
    from tmjax.machine import State
    from wordbase.runs.lessons import Lesson

_BLOCK_TEXTS = 64


class Model(GrowingModel):
    """Each word is a sparse row of weights on clauses, and similarity is the rows' cosine."""

    KIND = TMSettings.KIND
    SETTINGS = TMSettings

    def __init__(
        self, vocabulary: Vocabulary, arrays: dict[str, np.ndarray], settings: dict[str, Any]
    ) -> None:
        super().__init__(vocabulary, _from_format_1(arrays), settings)

    @classmethod
    def from_state(
        cls,
        state: "State | AnyOfState",
        vocabulary: Vocabulary,
        literal_words: Int[np.ndarray, "literals"],
        settings: TMSettings,
        sample: "scipy.sparse.csr_array | None" = None,
    ) -> Self:
        """Makes a model of any machine. Its literal `i` is the word with id `literal_words[i]`.

        Firing rates are measured on `sample`, which `Corpus.sample` gives.
        """
        weights, included = np.asarray(state.weights), state.included()
        literals = next(iter(included.values())).shape[1]
        if (len(weights), literals) != (len(vocabulary), len(literal_words)):
            raise InputError(
                f"The state has {len(weights):,} words and {literals:,} literals, not "
                f"the {len(vocabulary):,} and {len(literal_words):,} that came with it."
            )
        arrays, is_kept = pool.to_arrays(included, literal_words)
        clauses = Pool(arrays, vocabulary)
        if sample is not None:
            arrays["firing_rates"] = np.diff(clauses.truth(sample).indptr) / sample.shape[0]
        weights = weights if is_kept.all() else weights[:, is_kept]
        smoothing = settings.for_corpus(vocabulary.total).smoothing or 0
        found = links.from_weights(weights, clauses.is_ordered, settings, smoothing)
        arrays |= table.to_arrays(found)
        return cls(vocabulary, arrays, settings.recipe())

    @functools.cached_property
    def table(self) -> WeightTable:
        return WeightTable(self.arrays)

    @functools.cached_property
    def pool(self) -> Pool:
        return Pool(self.arrays, self.vocabulary)

    @property
    def embedding(self) -> "scipy.sparse.csr_array":
        """A copy of the paper's E, words by clauses: the heaviest weights, up to the margin."""
        return self.table.rows.astype(np.int64)

    @property
    def binary_embedding(self) -> "scipy.sparse.csr_array":
        """The paper's B: 1 where E has a weight."""
        return self.table.rows.sign().astype(np.int32)

    @property
    def clauses(self) -> tuple[Clause, ...]:
        """The clause that each column of the embedding stands for."""
        return self.pool.clauses

    def __getitem__(self, words: str | Iterable[str]) -> Int[np.ndarray, "*words clauses"]:
        """A word's row of the embedding, or one row for each word of a list."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self.table.dense([self.vocabulary.id(words)])[0]
        return self.table.dense(self.vocabulary.ids(words))

    @overload
    def explain(self, word: str) -> WordExplanation: ...

    @overload
    def explain(self, word: str, other: str) -> PairExplanation: ...

    def explain(self, word: str, other: str | None = None) -> WordExplanation | PairExplanation:
        """A word's clauses and weights, or the clauses that join two words and set them apart."""
        ids = self.vocabulary.ids([word] if other is None else [word, other])
        words, rows = [self.words[at] for at in ids], self.table.dense(ids)
        observed = np.array([self.table.is_observed([at]) for at in ids])
        if other is None:
            return explanations.of_word(words[0], rows[0], observed[0], self.clauses)
        return explanations.of_pair((words[0], words[1]), rows, observed, self.clauses)

    def senses(self, word: str) -> Senses:
        """The word's heaviest clauses, in one group for each sense."""
        return senses.find(self.explain(word), self.table)

    def explain_clause(
        self,
        clause: int | str | Clause,
        corpus: Source | Corpus | None = None,
        sentences: int = 5,
        **reading: Any,
    ) -> ClauseExplanation:
        """The words that a clause votes for, its firing rate, and sentences of `corpus` that match.

        `clause` is a number, a `Clause` or a word that it holds. `corpus` is anything that `train`
        reads, with the same `encoding`, `text_column`, `format` and `document`, or a work folder.
        """
        found, settings = self.pool.find(clause), ReadingSettings.resolve(reading)
        column = self.table.columns[:, [found.number]]
        order = np.argsort(-column.data.astype(np.int64), kind="stable")
        ids = column.indices[order]
        inferred = self.table.is_inferred(self.table.places(ids, found.number))
        linked = zip(ids.tolist(), column.data[order].tolist(), inferred.tolist(), strict=True)
        words = tuple(WeightedWord(self.words[at], *link) for at, *link in linked)
        count = checked_topn(sentences)
        matches = [] if corpus is None else self.pool.sentences([found], corpus, count, settings)[0]
        return ClauseExplanation(found, self.firing_rate(found.number), words, tuple(matches))

    def firing_rate(self, number: int) -> float | None:
        """The share of the corpus's contexts that make a clause true, if that was measured."""
        return float(self.arrays["firing_rates"][number]) if "firing_rates" in self.arrays else None

    def encode(self, texts: str | Iterable[Text]) -> Float[np.ndarray, "*texts clauses"]:
        """A unit vector of clause weights for a string, or for each string or token list of many.

        It is the sum of the known words' unit rows, with SIF weights, and 0 if there are none.
        """
        if isinstance(texts, str):
            return self.encode([texts])[0]
        shares, weights = bags.weighted(texts, self.vocabulary), self.table
        if shares.shape[0] <= _BLOCK_TEXTS:
            return units(weights.sums(shares))
        vectors = np.zeros((shares.shape[0], weights.rows.shape[1]), np.float32)

        def fill(first: int) -> None:
            block = slice(first, first + _BLOCK_TEXTS)
            vectors[block] = units(weights.sums(shares[block]))

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(fill, range(0, len(vectors), _BLOCK_TEXTS)))
        return vectors

    def explain_sentences(self, first: Text, second: Text) -> PairExplanation:
        """The clauses that make up `sentence_similarity`, and those that set the texts apart."""
        texts = [
            text if isinstance(text, str) else as_list(text, "tokens") for text in (first, second)
        ]
        vectors = self.encode(texts)
        names = [f'"{text if isinstance(text, str) else " ".join(text)}"' for text in texts]
        known = (bags.count([text], self.vocabulary).indices for text in texts)
        observed = np.array([self.table.is_observed(ids) for ids in known])
        return explanations.of_pair((names[0], names[1]), vectors, observed, self.clauses)

    def plot(self, words: Iterable[str]) -> "Figure":
        """A graph that joins some words to the clauses that they share, by their weights."""
        from tmjax import plots

        return plots.graph(self, self._distinct(words))

    def plot_map(self, words: Iterable[str], zoom: Iterable[str] = ()) -> "Figure":
        """A t-SNE map of the words, with an enlargement around each of `zoom`."""
        from tmjax import plots

        zoom = as_list(zoom, "words")
        ids = self._distinct([*zoom, *as_list(words, "words")])
        return plots.word_map(self, ids, self._distinct(zoom).tolist())

    def export(
        self, path: str | os.PathLike[str], format: str | None = None, *, overwrite: bool = False
    ) -> None:
        """Writes the embedding for other tools. docs/export.md lists the formats."""
        exports.write(self, path, format, overwrite)

    def explore(
        self,
        path: str | os.PathLike[str],
        *,
        words: int = PAGE_WORDS,
        corpus: Source | Corpus | None = None,
        overwrite: bool = False,
        **reading: Any,
    ) -> None:
        """Writes one HTML file that explores the most frequent `words`, and works offline.

        It quotes no text, unless a `corpus` is given to take each clause's sentences from. That
        is read as in `explain_clause`, and the model's stop words are left out of the quotations.
        """
        from tmjax import exploring

        with atomic.writing(path, overwrite) as partial:
            exploring.write(self, partial, words, corpus, ReadingSettings.resolve(reading))

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        return self.table.paired(first, second)

    def cross_by_id(
        self, first: Int[np.ndarray, "first"], second: Int[np.ndarray, "second"]
    ) -> Float[np.ndarray, "first second"]:
        return self.table.cross(first, second)

    def _distinct(self, words: Iterable[str]) -> Int[np.ndarray, "words"]:
        return np.array(list(dict.fromkeys(self.vocabulary.ids(words))), np.int64)

    def _text_similarities(self, texts: list[Text]) -> Float[np.ndarray, "pairs"]:
        return np.minimum(np.vecdot(*np.split(self.encode(texts), 2)), 1)

    def _scores(self, terms: dict[int, float], vector: Any = 0) -> Float[np.ndarray, "words"]:
        return self.table.against_all(self.table.unit_sum(terms) + vector)

    def _extended(self, *arguments: Any, **options: Any) -> Self:
        if Form.ALL in self.pool.forms:
            raise InputError("Only the default machine can learn from more text, not the paper's.")
        return super()._extended(*arguments, **options)

    def _taught(self, lesson: "Lesson", progress: bool) -> Self:
        from tmjax.any_of import extending

        settings = TMSettings.resolve(self.settings)
        learned = extending.learn(
            lesson, self.table, self.pool.clause_of_word(), settings, progress
        )
        old, taught = (
            self.table.signed(),
            links.from_weights(learned, self.pool.is_ordered, settings),
        )
        taught = links.still_inferred(taught, old[lesson.learners[lesson.learners < len(self)]])
        order = np.arange(len(lesson.vocabulary))
        order[lesson.learners] = len(self) + np.arange(len(learned))
        rows = scipy.sparse.vstack([old, taught])[order]
        return type(self)(lesson.vocabulary, self.arrays | table.to_arrays(rows), self.settings)


def _from_format_1(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Format 1 had one flag for the form of all clauses, and no inferred weights or checksums."""
    if "is_any_of" not in arrays:
        return arrays
    table.check_bounds(arrays)
    form, count = Form.ANY if arrays["is_any_of"] else Form.ALL, len(arrays["clause_starts"]) - 1
    return {name: array for name, array in arrays.items() if name != "is_any_of"} | {
        "clause_forms": np.full(count, form.name),
        "inferred": np.zeros(-(-len(arrays["weights"]) // 8), np.uint8),
    }
