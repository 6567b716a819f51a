"""A trained Tsetlin Machine embedding. It answers with NumPy and SciPy, and never imports JAX."""

import functools
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import scipy
from jaxtyping import Float, Int

from tmjax.embedding import explanations, exports, pool, pruning, senses, table
from tmjax.embedding.explanations import (
    ClauseExplanation,
    PairExplanation,
    Senses,
    WeightedWord,
    WordExplanation,
)
from tmjax.embedding.pool import Clause, Pool
from tmjax.embedding.table import WeightTable
from tmjax.forms import Form
from tmjax.settings import MachineSettings, TMSettings
from wordbase.errors import InputError, as_list
from wordbase.files import atomic
from wordbase.models.base import PAGE_WORDS
from wordbase.models.trained import TrainedModel
from wordbase.queries.geometry import l2_normalize
from wordbase.queries.ranking import check_topn
from wordbase.text import bags
from wordbase.text.bags import Text
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tmjax.any_of.machine import AnyOfState
    from tmjax.machine import PaperState
    from wordbase.training.finetuning import FinetuneData

_BLOCK_TEXTS = 64


class Model(TrainedModel):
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
        state: "AnyOfState | PaperState",
        vocabulary: Vocabulary,
        literal_words: Int[np.ndarray, "literals"],
        settings: MachineSettings,
        sample: "scipy.sparse.csr_array | None" = None,
    ) -> Self:
        """Makes a model of either machine's state.

        Args:
          state: from your own training loop.
          vocabulary: the corpus's.
          literal_words: the word id of each literal, as in `index.literal_words`.
          settings: give `links`, `margin` and `smoothing`. The model records them all.
          sample: from `Corpus.sample`, to measure firing rates on. Without it, the model has none.

        Returns:
          The model.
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
        found = pruning.from_weights(weights, clauses.is_ordered, settings, smoothing)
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
        return self.table.widened()

    @property
    def binary_embedding(self) -> "scipy.sparse.csr_array":
        """The paper's B: 1 where E has a weight."""
        return self.table.binary()

    @property
    def clauses(self) -> tuple[Clause, ...]:
        """The clause that each column of the embedding stands for."""
        return self.pool.clauses

    def __getitem__(self, words: str | Iterable[str]) -> Int[np.ndarray, "*words clauses"]:
        """Looks up rows of the embedding.

        Args:
          words: a word, or a list of them.

        Returns:
          A dense row of integer weights for the word, or a matrix with a row for each.
        """
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self.table.dense([self.vocabulary.id(words)])[0]
        return self.table.dense(self.vocabulary.ids(words))

    @overload
    def explain(self, word: str) -> WordExplanation: ...

    @overload
    def explain(self, word: str, other: str) -> PairExplanation: ...

    def explain(self, word: str, other: str | None = None) -> WordExplanation | PairExplanation:
        """Explains one word by its clauses, or the similarity of two.

        Args:
          word: a word.
          other: a word to compare it with.

        Returns:
          For one word, its clauses and weights, heaviest first. For two, the shared clauses, whose
            contributions add up to the similarity, and the clauses that set each word apart.
        """
        ids = self.vocabulary.ids([word] if other is None else [word, other])
        words, rows = [self.words[at] for at in ids], self.table.dense(ids)
        observed = np.array([self.table.is_observed([at]) for at in ids])
        if other is None:
            return explanations.of_word(words[0], rows[0], observed[0], self.clauses)
        return explanations.of_pair((words[0], words[1]), rows, observed, self.clauses)

    def senses(self, word: str) -> Senses:
        """Groups a word's heaviest clauses by sense.

        Args:
          word: a word.

        Returns:
          A group of weighted clauses for each sense, the heaviest group first.
        """
        return senses.find(self.explain(word), self.table)

    def explain_clause(
        self,
        clause: int | str | Clause,
        corpus: Source | Corpus | None = None,
        sentences: int = 5,
        **reading: Any,
    ) -> ClauseExplanation:
        """Shows what a clause votes for, and where it is true.

        Args:
          clause: its number, a `Clause`, or a word that it holds.
          corpus: text to quote from: anything that `train` reads, or a work folder.
          sentences: the most sentences to quote.
          **reading: `encoding`, `text_column`, `format` and `document`, as in `train`.

        Returns:
          The words that it votes for, its firing rate, and sentences of `corpus` that make it true.
        """
        found, settings = self.pool.find(clause), ReadingSettings.resolve(reading)
        column = self.table.columns[:, [found.number]]
        order = np.argsort(-column.data.astype(np.int64), kind="stable")
        ids = column.indices[order]
        inferred = self.table.is_inferred(self.table.places(ids, found.number))
        voted = zip(ids.tolist(), column.data[order].tolist(), inferred.tolist(), strict=True)
        words = tuple(WeightedWord(self.words[at], *rest) for at, *rest in voted)
        count = check_topn(sentences)
        matches = [] if corpus is None else self.pool.sentences([found], corpus, count, settings)[0]
        return ClauseExplanation(found, self.firing_rate(found.number), words, tuple(matches))

    def firing_rate(self, number: int) -> float | None:
        """Says how often a clause is true.

        Args:
          number: the clause's column.

        Returns:
          The share of the training contexts that make it true, or None if that was not measured.
        """
        return self.pool.firing_rate(number)

    def encode(self, texts: str | Iterable[Text]) -> Float[np.ndarray, "*texts clauses"]:
        """Embeds texts, as the sum of their known words' unit rows with SIF weights.

        Args:
          texts: a string, or a list of strings or of token lists.

        Returns:
          A unit vector of clause weights for the string, or a row for each text. A text with no
            known word gives zeros.
        """
        if isinstance(texts, str):
            return self.encode([texts])[0]
        shares, weights = bags.weighted(texts, self.vocabulary), self.table
        if shares.shape[0] <= _BLOCK_TEXTS:
            return l2_normalize(weights.sums(shares))
        vectors = np.zeros((shares.shape[0], weights.rows.shape[1]), np.float32)

        def fill(first: int) -> None:
            block = slice(first, first + _BLOCK_TEXTS)
            vectors[block] = l2_normalize(weights.sums(shares[block]))

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(fill, range(0, len(vectors), _BLOCK_TEXTS)))
        return vectors

    def explain_sentences(self, first: Text, second: Text) -> PairExplanation:
        """Explains `sentence_similarity`.

        Args:
          first: a string or a list of tokens.
          second: another.

        Returns:
          The shared clauses, whose contributions add up to the similarity, and those that set each
            text apart.
        """
        texts = [
            text if isinstance(text, str) else as_list(text, "tokens") for text in (first, second)
        ]
        vectors = self.encode(texts)
        names = [f'"{text if isinstance(text, str) else " ".join(text)}"' for text in texts]
        known = (bags.count([text], self.vocabulary).indices for text in texts)
        observed = np.array([self.table.is_observed(ids) for ids in known])
        return explanations.of_pair((names[0], names[1]), vectors, observed, self.clauses)

    def plot(self, words: Iterable[str]) -> "Figure":
        """Draws words joined to the clauses that they share, as in the paper's Figure 6.

        Args:
          words: 1 to 40 words.

        Returns:
          A Matplotlib figure.
        """
        from tmjax.embedding import plots

        return plots.graph([self.explain(self.words[at]) for at in self._distinct(words)])

    def plot_map(self, words: Iterable[str], zoom: Iterable[str] = ()) -> "Figure":
        """Draws a t-SNE map of words, as in the paper's Figure 7.

        Args:
          words: 5 to 2,000 words.
          zoom: words around which the map is enlarged, each in a panel of its own.

        Returns:
          A Matplotlib figure.
        """
        from tmjax.embedding import plots

        zoom = as_list(zoom, "words")
        ids = self._distinct([*zoom, *as_list(words, "words")])
        return plots.word_map(self, ids, self._distinct(zoom).tolist())

    def export(
        self, path: str | os.PathLike[str], format: str | None = None, *, overwrite: bool = False
    ) -> None:
        """Writes the embedding for other tools.

        Args:
          path: the file to write, or for "projector" the folder.
          format: "word2vec", "word2vec_binary", "sparse", "sparse_binary", "bits", "projector" or
            "clauses", as docs/export.md describes them. None goes by the suffix of `path`.
          overwrite: whether to replace a file that exists.
        """
        exports.write(self.pool, self.table, path, format, overwrite)

    def explore(
        self,
        path: str | os.PathLike[str],
        *,
        words: int = PAGE_WORDS,
        corpus: Source | Corpus | None = None,
        overwrite: bool = False,
        **reading: Any,
    ) -> None:
        """Writes one HTML file for exploring the model, which works offline.

        Args:
          path: the file to write.
          words: how many of the most frequent words the page holds.
          corpus: text from which to quote sentences for each clause, with the model's stop words
            left out. Without it, the page quotes nothing.
          overwrite: whether to replace a file that exists.
          **reading: `encoding`, `text_column`, `format` and `document`, as in `train`.
        """
        from tmjax.embedding import exploring

        with atomic.writing(path, overwrite) as partial:
            settings = ReadingSettings.resolve(reading)
            exploring.write(self, self.pool, self.table, partial, words, corpus, settings)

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

    def _finetune_on(self, *arguments: Any, **options: Any) -> Self:
        if Form.ALL in self.pool.forms:
            raise InputError("Only the default machine can learn from more text, not the paper's.")
        return super()._finetune_on(*arguments, **options)

    def _finetuned(self, data: "FinetuneData", progress: bool) -> Self:
        from tmjax.any_of import finetuning

        settings = TMSettings.resolve(self.settings)
        learned = finetuning.learn(
            data, self.table.rows, self.pool.clause_of_word(), settings, progress
        )
        old, new = (
            self.table.signed(),
            pruning.from_weights(learned, self.pool.is_ordered, settings),
        )
        new = pruning.still_inferred(new, old[data.word_ids[data.word_ids < len(self)]])
        order = np.arange(len(data.vocabulary))
        order[data.word_ids] = len(self) + np.arange(len(learned))
        rows = scipy.sparse.vstack([old, new])[order]
        return type(self)(data.vocabulary, self.arrays | table.to_arrays(rows), self.settings)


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
