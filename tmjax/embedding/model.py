"""A trained Tsetlin Machine embedding. It answers with NumPy and SciPy, and never imports JAX."""

import functools
import os
import weakref
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, overload

import numpy as np
import scipy
from jaxtyping import Float, Int
lazy from matplotlib.figure import Figure

from tmjax.embedding import (
    attribution,
    changes,
    evidence,
    explanations,
    exports,
    pool,
    pruning,
    senses,
    support,
    table,
)
from tmjax.embedding.attribution import SentenceExplanation
from tmjax.embedding.changes import ChangeExplanation, Comparison
from tmjax.embedding.evidence import Evidence, QuotedExplanation
from tmjax.embedding.explanations import (
    ClauseExplanation,
    PairExplanation,
    WeightedClause,
    WordExplanation,
)
from tmjax.embedding.pool import Clause, Pool
from tmjax.embedding.senses import Inventory, SenseExplanation, Senses
from tmjax.embedding.table import WeightTable
from tmjax.forms import Form
from tmjax.literals import choose_targets
from tmjax.settings import MachineSettings, PaperSettings, TMSettings
from wordbase.errors import InputError, as_list
from wordbase.models.base import PAGE_WORDS
from wordbase.models.trained import TrainedModel
from wordbase.queries import quoting
from wordbase.queries.geometry import l2_normalize
from wordbase.queries.quoting import Quote
from wordbase.queries.ranking import check_topn, top_k
from wordbase.text import bags
from wordbase.text.bags import Text
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.vocabulary import Vocabulary
lazy from tmjax.any_of import finetuning
lazy from tmjax.any_of.machine import AnyOfState
lazy from tmjax.embedding import plots
lazy from tmjax.embedding.explorer import building
lazy from tmjax.machine import PaperState
lazy from wordbase.explore import page
lazy from wordbase.explore.page import Page
lazy from wordbase.training.finetuning import FinetuneData
lazy from wordbase.training.windows import WindowIndex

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
        state: AnyOfState | PaperState,
        vocabulary: Vocabulary,
        literal_words: Int[np.ndarray, "literals"],
        settings: MachineSettings,
        sample: "scipy.sparse.csr_array | None" = None,
        windows: WindowIndex | None = None,
    ) -> Self:
        """Makes a model of either machine's state.

        Args:
          state: from your own training loop.
          vocabulary: the corpus's.
          literal_words: the word id of each literal, as in `index.literal_words`.
          settings: give `links`, `margin` and `smoothing`. The model records them all.
          sample: from `Corpus.sample`, to measure firing rates on. Without it, the model has none.
          windows: the default machine's `index.windows`, to find which words of a clause earned
            each weight. Without it, explanations show whole clauses.

        Returns:
          The model.
        """
        weights, included = np.asarray(state.weights), state.included()
        literals = next(iter(included.values())).shape[1]
        targets = (
            choose_targets(vocabulary, settings)
            if isinstance(settings, PaperSettings) and settings.targets
            else None
        )
        words = len(vocabulary if targets is None else targets)
        if (len(weights), literals) != (words, len(literal_words)):
            raise InputError(
                f"The state has {len(weights):,} words and {literals:,} literals, not "
                f"the {words:,} and {len(literal_words):,} that came with it."
            )
        arrays, is_kept = pool.to_arrays(included, literal_words)
        weights = weights if is_kept.all() else weights[:, is_kept]
        model = cls.from_weights(weights, arrays, vocabulary, settings, sample, windows)
        if targets is None:
            return model
        # The clauses keep their own list of words, so the vocabulary need hold only the targets.
        return cls(
            vocabulary.subset(targets), model.arrays | model.pool.frozen_arrays(), model.settings
        )

    @classmethod
    def from_weights(
        cls,
        weights: Int[np.ndarray, "words clauses"],
        clauses: Mapping[str, np.ndarray],
        vocabulary: Vocabulary,
        settings: MachineSettings,
        sample: "scipy.sparse.csr_array | None" = None,
        windows: WindowIndex | None = None,
    ) -> Self:
        """Makes a model of weights that were learned on given clauses.

        Args:
          weights: a row for each word, before pruning.
          clauses: another model's `pool.frozen_arrays()`.
          vocabulary: the corpus's.
          settings: as in `from_state`.
          sample: as in `from_state`.
          windows: as in `from_state`.

        Returns:
          The model.
        """
        arrays, own = dict(clauses), Pool(clauses, vocabulary)
        if sample is not None:
            arrays["firing_rates"] = np.diff(own.truth(sample).indptr) / sample.shape[0]
        smoothing = settings.for_corpus(vocabulary.total).smoothing or 0
        rows = pruning.from_weights(weights, own.is_ordered, settings, smoothing)
        if windows is not None and isinstance(settings, TMSettings):
            arrays["seen"] = support.measure(rows, own, windows, settings)
        return cls(vocabulary, arrays | table.to_arrays(rows), settings.recipe())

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
        grounds = [self.table.grounds([at]) for at in ids]
        if other is None:
            return explanations.of_word(words[0], rows[0], grounds[0], self.pool)
        return explanations.of_pair((words[0], words[1]), rows, grounds, self.pool)

    def evidence(
        self,
        word: str,
        clause: int | str | Clause | WeightedClause,
        corpus: Source | Corpus,
        sentences: int = 5,
        **reading: Any,
    ) -> Evidence:
        """Counts how often a word is near a clause's words in a corpus, and quotes it.

        Args:
          word: a word.
          clause: its number, a `Clause`, a word that it holds, or an entry of an explanation.
          corpus: text to search, as `train` reads it. A work folder gives only the counts.
          sentences: the most sentences to quote.
          **reading: `encoding`, `text_column`, `format` and `document`, as in `train`.

        Returns:
          The count for each word of the clause, and whole sentences that hold both, word for word
            and with their files and lines.
        """
        found = self.pool.find(clause)
        weight = int(
            self[word][self.pool.first_copies == self.pool.first_copies[found.number]].sum()
        )
        return self._evidence(word, {found: weight}, corpus, sentences, reading)[0]

    def explain_with_evidence(
        self, word: str, corpus: Source | Corpus, topn: int = 10, sentences: int = 2, **reading: Any
    ) -> QuotedExplanation:
        """Gives `explain(word)`, and the `evidence` for its heaviest clauses from one reading.

        Args:
          word: a word.
          corpus: as in `evidence`.
          topn: how many clauses get evidence.
          sentences: the most sentences to quote for each.
          **reading: as in `evidence`.

        Returns:
          The word's `clauses`, and the `evidence` for each of the first `topn`.
        """
        found = self.explain(word)
        heaviest = {each.clause: each.weight for each in found.clauses[: check_topn(topn)]}
        gathered = self._evidence(word, heaviest, corpus, sentences, reading)
        return QuotedExplanation(found.word, found.clauses, gathered)

    def senses(self, word: str) -> Senses:
        """Groups a word's heaviest clauses by sense.

        Args:
          word: a word.

        Returns:
          A group of weighted clauses for each sense, the heaviest group first, and the `neighbors`
            of each.
        """
        return self._inventory(word).senses

    def sense_of(self, word: str, text: Text) -> int:
        """Says which sense of a word a text uses. `explain_sense` says why.

        Args:
          word: a word.
          text: a sentence or a short passage, as a string or a list of tokens.

        Returns:
          An index into `senses(word)`. It is 0 if the text has no other known word.
        """
        return int(self.senses_of(word, [text])[0])

    def senses_of(self, word: str, texts: Iterable[Text]) -> Int[np.ndarray, "texts"]:
        """Computes `sense_of` for many texts in one call.

        Args:
          word: a word.
          texts: strings or token lists.

        Returns:
          For each text, an index into `senses(word)`.
        """
        return senses.used_in(self._inventory(word), texts, self.pool, self.table)

    def explain_sense(self, word: str, text: Text) -> SenseExplanation:
        """Explains `sense_of`.

        Args:
          word: a word.
          text: a sentence or a short passage, as a string or a list of tokens.

        Returns:
          Each sense's score, and each word's share of the best sense's lead over the next.
        """
        text = bags.checked("The text", text)
        return senses.explain(self._inventory(word), text, self.pool, self.table)

    def changes(self, new: Self, topn: int | None = 10) -> list[tuple[str, float]]:
        """Ranks the words by how much their use differs in another model's corpus.

        Args:
          new: a model with the same clauses, which `train` gives with `clauses_from`.
          topn: how many words to return, or None for all that both models know.

        Returns:
          (word, amount) pairs, the most changed first. An amount is in standard deviations of the
            noise at the word's count. Among thousands of words, chance alone gives up to about 5.

        Raises:
          InputError: if the models have different clauses.
        """
        found = self._comparison(new)
        ranked = top_k(found.amounts, len(found.ids) if topn is None else check_topn(topn))
        return [(self.words[found.ids[at]], found.amounts.item(at)) for at in ranked]

    def explain_change(self, word: str, new: Self) -> ChangeExplanation:
        """Explains one of `changes`.

        Args:
          word: a word that both models know.
          new: as in `changes`.

        Returns:
          The clauses that the word `gained` and `lost`, and whether the change is beyond the noise.
        """
        found = self._comparison(new)
        before, after = (tuple(dict(each.most_similar(word, topn=6))) for each in (self, new))
        both = ((self.pool, new.pool), (self.table, new.table))
        return changes.explain(word, found, *both, (before, after))

    def plot_change(
        self, word: str, new: Self, topn: int = 8, names: tuple[str, str] = ("old", "new")
    ) -> Figure:
        """Draws `explain_change`.

        Args:
          word: a word that both models know.
          new: as in `changes`.
          topn: how many gained clauses to draw, and how many lost ones.
          names: what to call the two corpora.

        Returns:
          A Matplotlib figure.
        """
        return plots.change(self.explain_change(word, new), check_topn(topn), names)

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
          corpus: text to quote from, as `train` reads it.
          sentences: the most sentences to quote.
          **reading: `encoding`, `text_column`, `format` and `document`, as in `train`.

        Returns:
          The words that it votes for, its firing rate, and sentences of `corpus` that make it true.
        """
        found, settings = self.pool.find(clause), ReadingSettings.resolve(reading)
        count = check_topn(sentences, "sentences")
        quotes: tuple[Quote, ...] | None = () if corpus is None else None
        if corpus is not None and quoting.has_text(corpus):
            quotes = evidence.quote_clause(
                found, self.pool.with_all_literals, corpus, count, settings
            )
        return explanations.of_clause(found, self.pool, self.table, quotes)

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

    def explain_sentences(self, first: Text, second: Text) -> SentenceExplanation:
        """Explains `sentence_similarity`.

        Args:
          first: a string or a list of tokens.
          second: another.

        Returns:
          Each word's share of the similarity with its main clauses, and the words that were left
            out. It also has the `clauses` and `apart` of `explain`.
        """
        texts = [bags.checked("The text", text) for text in (first, second)]
        return attribution.of_sentences(texts, self.pool, self.table)

    def plot(self, words: Iterable[str]) -> Figure:
        """Draws words joined to the clauses that they share, as in the paper's Figure 6.

        Args:
          words: 1 to 40 words.

        Returns:
          A Matplotlib figure.
        """
        return plots.graph([self.explain(self.words[at]) for at in self._distinct(words)])

    def plot_map(self, words: Iterable[str], zoom: Iterable[str] = ()) -> Figure:
        """Draws a t-SNE map of words, as in the paper's Figure 7.

        Args:
          words: 5 to 2,000 words.
          zoom: words around which the map is enlarged, each in a panel of its own.

        Returns:
          A Matplotlib figure.
        """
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
        path: str | os.PathLike[str] | None = None,
        *,
        words: int = PAGE_WORDS,
        corpus: Source | Corpus | None = None,
        all_weights: bool = False,
        overwrite: bool = False,
        **reading: Any,
    ) -> Page | None:
        """Makes one HTML page for exploring the model, which works offline.

        Args:
          path: the file to write, or None to show the page in a notebook.
          words: how many of the most frequent words the page holds.
          corpus: text from which to quote sentences for each clause and word, with the model's stop
            words left out. Without it, the page quotes nothing.
          all_weights: whether a large model's page holds every weight, and so the exact similarity
            of any two words. That makes it about four times as large.
          overwrite: whether to replace a file that exists.
          **reading: `encoding`, `text_column`, `format` and `document`, as in `train`.

        Returns:
          The page, if there is no `path`.
        """
        parts = (page.Names(self, words), self.pool, self.table)
        options = (corpus, ReadingSettings.resolve(reading), all_weights)
        return page.deliver(lambda: building.build(*parts, *options), path, overwrite)

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        return self.table.paired(first, second)

    def cross_by_id(
        self, first: Int[np.ndarray, "first"], second: Int[np.ndarray, "second"]
    ) -> Float[np.ndarray, "first second"]:
        return self.table.cross(first, second)

    def _inventory(self, word: str) -> Inventory:
        return senses.find(self.explain(word), self.pool, self.table)

    @functools.cached_property
    def _comparisons(self) -> "weakref.WeakKeyDictionary[Model, Comparison]":
        return weakref.WeakKeyDictionary()

    def _comparison(self, new: Self) -> Comparison:
        if not isinstance(new, Model):
            raise InputError(f"Expected another Tsetlin Machine model, not {new!r:.60}.")
        if new not in self._comparisons:
            self._comparisons[new] = changes.compare((self.pool, new.pool), (self.table, new.table))
        return self._comparisons[new]

    def _evidence(
        self,
        word: str,
        clauses: Mapping[Clause, int],
        corpus: Source | Corpus,
        sentences: int,
        reading: Mapping[str, Any],
    ) -> tuple[Evidence, ...]:
        options = (check_topn(sentences, "sentences"), ReadingSettings.resolve(reading))
        return evidence.gather(
            self.vocabulary.id(word),
            clauses,
            self.pool.with_all_literals,
            self.settings,
            corpus,
            *options,
        )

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

    def _finetuned(self, data: FinetuneData, progress: bool) -> Self:
        settings = TMSettings.resolve(self.settings)
        learned = finetuning.learn(
            data, self.table.rows, self.pool.clause_of_word, settings, progress
        )
        old, new = (
            self.table.signed(),
            pruning.from_weights(learned, self.pool.is_ordered, settings),
        )
        new = pruning.still_inferred(new, old[data.word_ids[data.word_ids < len(self)]])
        order = np.arange(len(data.vocabulary))
        order[data.word_ids] = len(self) + np.arange(len(learned))
        arrays = self.arrays | table.to_arrays(scipy.sparse.vstack([old, new])[order])
        if self.table.seen is not None:
            text = (data.text.places, settings, data.in_text, data.text.known_id)
            bits = support.measure(new, self.pool, *text)
            arrays["seen"] = support.merged(self.table.seen_rows(), new, bits, data.word_ids)[
                order
            ].data
        return type(self)(data.vocabulary, arrays, self.settings)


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
