"""The text behind a reason: how often a word is near a clause's words, and where."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy
from jaxtyping import Bool, Int, Integer

from tmjax.embedding.explanations import WordExplanation, clause_cells, quote_tables, with_keys
from tmjax.embedding.pool import Clause, Pool
from wordbase.queries import quoting
from wordbase.queries.display import Displayed, Table
from wordbase.queries.quoting import Quote
from wordbase.queries.rows import Row
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings


@dataclasses.dataclass(frozen=True)
class LiteralCount:
    """How many uses of a word have one literal near, and how many would by chance.

    `expected` is None for a literal that is not one of the model's words.
    """

    word: str
    count: int
    expected: float | None


@dataclasses.dataclass(frozen=True, repr=False)
class Evidence(Displayed):
    """What a corpus shows of one word and one clause.

    Attributes:
      word: the word.
      clause: the clause.
      weight: the word's weight on it, which can be 0.
      uses: how often the word occurs in the corpus.
      count: how many of those uses make the clause true.
      literals: the same count for each word of the clause, the highest first.
      reach: how many words away a literal may be and count as near.
      quotes: sentences that hold both, from across the corpus and in its order.
      is_quotable: False if the corpus was a work folder or a `Corpus`, which keep only words.
    """

    word: str
    clause: Clause
    weight: int
    uses: int
    count: int
    literals: tuple[LiteralCount, ...]
    reach: int
    quotes: tuple[Quote, ...]
    is_quotable: bool = True

    @property
    def sentences(self) -> tuple[str, ...]:
        """The text of each of `quotes`."""
        return tuple(quote.text for quote in self.quotes)

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        sides = {"after": "right before it", "before": "right after it"}
        where = sides.get(self.clause.side or "", f"within {self.reach} words")
        title = (
            f"{self.word} and {self.clause}: weight {self.weight}\n"
            f"{self.count:,} of the {self.uses:,} uses of {self.word} have the clause {where}."
        )
        rows = [
            (f"{it.count:,}", "" if it.expected is None else f"{it.expected:,.1f}", it.word)
            for it in self.literals[:topn]
        ]
        tables = [Table("", ("uses", "by chance", "literal"), rows), *quote_tables(self.quotes)]
        return title + f"\n{quoting.NO_TEXT}" * (not self.is_quotable), tables

    def to_rows(self) -> list[Row]:
        """A row for each literal, and then one for each quotation."""
        own = {"word": self.word, **clause_cells(self.clause), "weight": self.weight}
        own |= {"uses": self.uses, "literal": None, "count": self.count, "expected": None}
        unquoted = dict.fromkeys(field.name for field in dataclasses.fields(Quote))
        counted = [
            own | unquoted | {"literal": each.word, "count": each.count, "expected": each.expected}
            for each in self.literals
        ]
        return counted + [own | vars(quote) for quote in self.quotes]


@dataclasses.dataclass(frozen=True, repr=False)
class QuotedExplanation(WordExplanation):
    """A word's clauses, and in `evidence` what a corpus shows for each of the heaviest."""

    evidence: tuple[Evidence, ...]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title, tables = f"{self.word}: {len(self.clauses):,} clauses", []
        for weighted, found in zip(self.clauses[:topn], self.evidence, strict=False):
            counts = ", ".join(f"{it.word} {it.count:,}" for it in found.literals if it.count)
            lines = [f"In {found.count:,} of {found.uses:,} uses" + f": {counts}" * bool(counts)]
            lines += map(str, found.quotes)
            caption = f"{weighted.shown_weight}  {weighted}"
            tables.append(Table(caption, ("",), [(line,) for line in lines]))
        title += f"\n{quoting.NO_TEXT}" * any(not each.is_quotable for each in self.evidence)
        return with_keys(title, self.clauses[: len(tables)]), tables

    def to_rows(self) -> list[Row]:
        return [row for found in self.evidence for row in found.to_rows()]


class _Uses(NamedTuple):
    """Where a word is in some ids, and the bounds of the context of each use."""

    places: Int[np.ndarray, "uses"]
    starts: Int[np.ndarray, "uses"]
    stops: Int[np.ndarray, "uses"]


def gather(
    word: int,
    weighted: Mapping[Clause, int],
    pool: Pool,
    trained: Mapping[str, Any],
    corpus: Source | Corpus,
    sentences: int,
    reading: ReadingSettings,
) -> tuple[Evidence, ...]:
    """Reads the corpus once, for a word id and all of some clauses. `trained` has the settings."""
    vocabulary, clauses = pool.vocabulary, list(weighted)
    # A window is counted after subsampling, so it reaches about twice as far in the text.
    reach = 2 * trained["window"] if trained["step"] == "any_of" else trained["max_context"]
    literals = [vocabulary.ids_or(clause.words, default=len(vocabulary)) for clause in clauses]
    samples = [quoting.Sample(sentences) for _ in clauses]
    counts, expected = ([np.zeros(len(each)) for each in literals] for _ in range(2))
    shares = np.r_[vocabulary.counts, 0] / vocabulary.total
    true, total, name = [0] * len(clauses), 0, vocabulary.words[word]
    for batch in quoting.search(corpus, [name], vocabulary, reading, trained["context"]):
        uses = _uses(word, batch.ids, batch.context_ends)
        documents, total = (
            np.searchsorted(batch.document_ends, uses.places, "right"),
            total + len(uses.places),
        )
        for at, clause in enumerate(clauses):
            is_near, sizes = _near(uses, batch.ids, clause, literals[at], reach)
            is_true = _is_true(clause, is_near)
            samples[at].add(batch, np.unique(documents[is_true]))
            true[at] += int(is_true.sum())
            counts[at] += is_near.sum(axis=1)
            sizes = np.bincount(sizes)
            expected[at] += (1 - (1 - shares[literals[at], None]) ** np.arange(len(sizes))) @ sizes

    def holds_both(at: int, texts: "scipy.sparse.csr_array") -> Bool[np.ndarray, "texts"]:
        uses = _uses(word, texts.indices, texts.indptr[1:])
        is_near, _ = _near(uses, texts.indices, clauses[at], literals[at], reach)
        holding = np.searchsorted(
            texts.indptr[1:], uses.places[_is_true(clauses[at], is_near)], "right"
        )
        return np.isin(np.arange(texts.shape[0]), holding)

    def finished(at: int, clause: Clause) -> Evidence:
        chance = np.where(shares[literals[at]] > 0, expected[at], None).tolist()  # type: ignore[call-overload]
        each = map(LiteralCount, clause.words, map(int, counts[at]), chance, strict=True)
        ranked = tuple(sorted(each, key=lambda literal: -literal.count))
        quotes = samples[at].quotes(functools.partial(holds_both, at), vocabulary)
        counted = (total, true[at], ranked, 1 if clause.side else reach)
        return Evidence(name, clause, weighted[clause], *counted, quotes, quoting.has_text(corpus))

    return tuple(finished(*each) for each in enumerate(clauses))


def quote_clause(
    clause: Clause, pool: Pool, corpus: Source | Corpus, sentences: int, reading: ReadingSettings
) -> tuple[Quote, ...]:
    """Sentences that make a clause true, whatever word it is to vote for."""

    def is_true(texts: "scipy.sparse.csr_array") -> Bool[np.ndarray, "texts"]:
        return pool.truth(texts)[:, [clause.number]].toarray()[:, 0].astype(bool)

    sample = quoting.Sample(sentences)
    for batch in quoting.search(corpus, clause.words, pool.vocabulary, reading, "document"):
        true = pool.truth_of_ids(batch.ids, batch.document_ends)
        sample.add(batch, true[:, [clause.number]].nonzero()[0])
    return sample.quotes(is_true, pool.vocabulary)


def _uses(
    word: int, ids: Integer[np.ndarray, "tokens"], ends: Int[np.ndarray, "contexts"]
) -> _Uses:
    places = np.flatnonzero(ids == word)
    context = np.searchsorted(ends, places, "right")
    return _Uses(places, np.r_[0, ends][context], ends[context].astype(np.int64))


def _near(
    uses: _Uses,
    ids: Integer[np.ndarray, "tokens"],
    clause: Clause,
    literals: Sequence[int] | Int[np.ndarray, "literals"],
    reach: int,
) -> tuple[Bool[np.ndarray, "literals uses"], Int[np.ndarray, "uses"]]:
    """Which literals are near each use, and how many words are."""
    before, after = {"after": (1, 0), "before": (0, 1), None: (reach, reach)}[clause.side]
    low = np.maximum(uses.places - before, uses.starts)
    high = np.minimum(uses.places + after + 1, uses.stops)
    is_near = np.zeros((len(literals), len(low)), bool)
    for row, literal in zip(is_near, map(int, literals), strict=True):
        found = np.flatnonzero(ids == literal)
        inside = np.searchsorted(found, high) - np.searchsorted(found, low)
        row[:] = inside > (ids[uses.places] == literal)  # A word is not near itself.
    return is_near, high - low - 1


def _is_true(
    clause: Clause, is_near: Bool[np.ndarray, "literals uses"]
) -> Bool[np.ndarray, "uses"]:
    return (np.logical_and if clause.operator == "AND" else np.logical_or).reduce(is_near)
