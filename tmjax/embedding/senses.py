"""A word's senses, which are groups of its clauses that vote for different words."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Float, Int

from tmjax.embedding import explanations
from tmjax.embedding.attribution import Terms, TextShares
from tmjax.embedding.explanations import WeightedClause, WordExplanation
from tmjax.embedding.pool import Pool
from tmjax.embedding.table import WeightTable
from wordbase.queries.display import Displayed, Table
from wordbase.queries.geometry import l2_normalize
from wordbase.queries.ranking import clusters, top_k
from wordbase.queries.rows import Row
from wordbase.text import bags
from wordbase.text.bags import Text


class Rule(NamedTuple):
    """The numbers behind `find`. experiments/quality/senses.py chooses the first three.

    Attributes:
      clauses: how many of a word's heaviest clauses are grouped.
      apart: groups whose clauses correlate less than this are different senses.
      smallest: the least share of those clauses' weight that makes a sense.
      words: how many of the most frequent words the correlations and neighbours are taken from.
      neighbors: how many neighbours stand for a sense.
      faint: a sense that is less like the word than this is called faint.
    """

    clauses: int = 60
    apart: float = 0.02
    smallest: float = 0.03
    words: int = 20_000
    neighbors: int = 30
    faint: float = 0.1


RULE = Rule()
_RIDGE = 0.1
_SHOWN_NEIGHBORS = 8


@dataclasses.dataclass(frozen=True, repr=False)
class Senses(Displayed):
    """A word's senses, the heaviest first. `senses[n]` is the clauses of sense n.

    Attributes:
      word: the word.
      senses: the word's heaviest clauses, in a group for each sense.
      neighbors: for each sense, the words that its clauses vote for most.
      weights: each sense's share of the weight of all these clauses.
      strengths: the cosine of the word with each sense's neighbours, less what all words share.
        Under 0.1 a sense is faint, and is as often noise as a rare meaning.
    """

    word: str
    senses: tuple[tuple[WeightedClause, ...], ...]
    neighbors: tuple[tuple[str, ...], ...]
    weights: tuple[float, ...]
    strengths: tuple[float, ...]

    def __len__(self) -> int:
        return len(self.senses)

    def __iter__(self) -> Iterator[tuple[WeightedClause, ...]]:
        return iter(self.senses)

    def __getitem__(self, number: int) -> tuple[WeightedClause, ...]:
        return self.senses[number]

    def caption(self, number: int) -> str:
        """Names a sense in a line, and counts from 1."""
        faint = ", faint" * is_faint(number, self.strengths[number])
        named = ", ".join(self.neighbors[number][:_SHOWN_NEIGHBORS])
        return f"Sense {number + 1} ({self.weights[number]:.0%}{faint}): {named}"

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        shown = [group[:topn] for group in self.senses]
        tables = [explanations.weight_table(self.caption(at), own) for at, own in enumerate(shown)]
        return explanations.with_keys(
            f"Senses of {self.word}: {len(tables)}", sum(shown, ())
        ), tables

    def to_rows(self) -> list[Row]:
        return [
            {"word": self.word, "sense": at, "sense_weight": self.weights[at]}
            | {"strength": self.strengths[at], "neighbors": ", ".join(self.neighbors[at])}
            | each.to_row()
            for at, group in enumerate(self.senses)
            for each in group
        ]


@dataclasses.dataclass(frozen=True, repr=False)
class SenseExplanation(Displayed):
    """Which sense of a word a text uses, and why.

    Attributes:
      senses: all the word's.
      sense: the index of the one with the highest of `scores`.
      runner_up: that of the next, or None if the word has no other sense.
      scores: how well the text's other words fit each sense.
      shares: what each of those words adds to the lead of `sense` over `runner_up`.
    """

    senses: Senses
    sense: int
    runner_up: int | None
    scores: tuple[float, ...]
    shares: TextShares

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title = f"{self.senses.word} has sense {self.sense + 1} of {len(self.senses)} here"
        if self.runner_up is not None and not self.shares.words:
            title += ", its heaviest, since the text has no other known word"
        ranked = sorted(range(len(self.scores)), key=lambda at: -self.scores[at])
        rows = [(f"{self.scores[at]:.3f}", self.senses.caption(at)) for at in ranked]
        tables = [Table("", ("score", "sense"), rows)]
        if self.runner_up is not None and self.shares.words:
            tables.append(self.shares.table(f"Its lead over sense {self.runner_up + 1}", topn))
        return explanations.with_keys(title + self.shares.remark(), self.shares.shown(topn)), tables

    def to_rows(self) -> list[Row]:
        own = {"target": self.senses.word, "sense": self.sense, "runner_up": self.runner_up}
        return [own | row for row in self.shares.to_rows()]


class Inventory(NamedTuple):
    """A word's senses, and for each the coefficients that score a text's vector."""

    senses: Senses
    word: int
    coefficients: Float[np.ndarray, "senses clauses"]


class Groups(NamedTuple):
    """A word's senses as arrays. `Senses` describes the weights and the strengths.

    Attributes:
      clauses: each sense's clauses, by their numbers.
      neighbors: each one's neighbours, by their ids.
      vectors: where those neighbours point, as unit vectors.
    """

    clauses: list[Int[np.ndarray, "_"]]
    neighbors: list[list[int]]
    weights: Float[np.ndarray, "senses"]
    strengths: Float[np.ndarray, "senses"]
    vectors: Float[np.ndarray, "senses clauses"]


class Columns:
    """Some columns of the embedding as far as that many words, with their sums and products.

    Reading all of them once pays when many words' senses are wanted.
    """

    def __init__(self, table: WeightTable, clauses: Int[np.ndarray, "clauses"], words: int) -> None:
        self._columns = table.dense_columns(clauses, words)
        self._products = self._columns @ self._columns.T
        self._sums = self._columns @ np.ones(self._columns.shape[1], np.float32)
        self._places = np.zeros(table.rows.shape[1], np.int32)
        self._places[clauses] = np.arange(len(clauses))

    def correlations(self, clauses: Int[np.ndarray, "some"]) -> Float[np.ndarray, "some some"]:
        at, words = self._places[clauses], np.float64(self._columns.shape[1])
        centered = self._products[np.ix_(at, at)] - np.outer(self._sums[at], self._sums[at] / words)
        norms = np.sqrt(np.maximum(centered.diagonal(), 1e-9))
        return centered / norms / norms[:, None]

    def weighted_sum(
        self, clauses: Int[np.ndarray, "some"], weights: Float[np.ndarray, "some"]
    ) -> Float[np.ndarray, "words"]:
        total = np.zeros(self._columns.shape[1], np.float32)
        for at, weight in zip(self._places[clauses].tolist(), weights.tolist(), strict=True):
            total = scipy.linalg.blas.saxpy(self._columns[at], total, a=weight)  # In place.
        return total


def find(word: WordExplanation, pool: Pool, table: WeightTable, rule: Rule = RULE) -> Inventory:
    words, own = pool.vocabulary.words, pool.vocabulary.id(word.word)
    groups = group(own, pool, table, rule=rule)
    weighted = {pool.first_copies[each.clause.number]: each for each in word.clauses}
    found = Senses(
        word.word,
        tuple(tuple(weighted[at] for at in clauses) for clauses in groups.clauses),
        tuple(tuple(words[at] for at in ids) for ids in groups.neighbors),
        tuple(groups.weights.tolist()),
        tuple(groups.strengths.tolist()),
    )
    # Only what tells a sense from the others counts for it, and a faint one needs more of that.
    vectors = groups.vectors
    contrasts = np.linalg.solve(vectors @ vectors.T + _RIDGE * np.eye(len(vectors)), vectors)
    scales = np.sqrt(groups.strengths.clip(1e-3))
    return Inventory(found, own, l2_normalize(contrasts) * scales[:, None])


def group(
    word: int, pool: Pool, table: WeightTable, columns: Columns | None = None, rule: Rule = RULE
) -> Groups:
    """Clusters a word's heaviest clauses by the correlations of their columns."""
    # Clauses of word order would form a group of their own, which is grammar and no sense.
    row = np.bincount(pool.first_copies, table.dense([word])[0] * ~pool.is_ordered)
    heaviest = np.array(top_k(row, min(rule.clauses, int(np.count_nonzero(row)))), np.int64)
    if not len(heaviest):
        return Groups([], [], np.zeros(0), np.zeros(0), np.zeros((0, len(pool))))
    columns, weights = columns or Columns(table, heaviest, rule.words), row[heaviest]
    mutual = columns.correlations(heaviest)
    found = clusters(mutual[np.triu(np.ones(mutual.shape, bool), 1)], rule.apart)
    first, *others = sorted(found, key=lambda at: -weights[at].sum())
    groups = [first, *(at for at in others if weights[at].sum() >= rule.smallest * weights.sum())]

    votes = np.stack([columns.weighted_sum(heaviest[at], weights[at]) for at in groups])
    votes *= table.scales[: votes.shape[1]].astype(np.float32)
    votes[:, word : word + 1] = 0
    neighbors = [[at for at in top_k(each, rule.neighbors) if each[at] > 0] for each in votes]

    # A sense points where its neighbours do. That reaches far more clauses than its own few.
    listed = [[word], *neighbors]
    ids, starts = np.concatenate(listed).astype(np.int32), np.cumsum([0, *map(len, listed)])
    shares = scipy.sparse.csr_array(
        (np.ones(len(ids)), ids, starts), (len(listed), len(table.scales))
    )
    vectors = _distinctive(table.sums(shares), pool, table)
    totals = np.array([weights[at].sum() for at in groups])
    clauses = [heaviest[at] for at in groups]
    return Groups(clauses, neighbors, totals / totals.sum(), vectors[1:] @ vectors[0], vectors[1:])


def is_faint(number: int, strength: float) -> bool:
    """Whether a sense is as likely to be noise as a meaning."""
    return bool(number > 0 and strength < RULE.faint)


def _distinctive(
    vectors: Float[np.ndarray, "vectors clauses"], pool: Pool, table: WeightTable
) -> Float[np.ndarray, "vectors clauses"]:
    """Unit vectors without word order, and without the direction that all words share."""
    common = l2_normalize(table.mean_row * ~pool.is_ordered)
    return l2_normalize(vectors * ~pool.is_ordered - np.outer(vectors @ common, common))


def used_in(
    inventory: Inventory, texts: Iterable[Text], pool: Pool, table: WeightTable
) -> Int[np.ndarray, "texts"]:
    """For each text, the sense that its other words fit best."""
    weights = bags.weighted(texts, pool.vocabulary)
    if len(inventory.coefficients) < 2:
        return np.zeros(weights.shape[0], np.int64)
    others = np.setdiff1d(weights.indices, inventory.word)
    fits = table.rows[others] @ inventory.coefficients.T * table.scales[others, None]
    return (weights[:, others] @ fits).argmax(axis=1)


def explain(inventory: Inventory, text: Text, pool: Pool, table: WeightTable) -> SenseExplanation:
    terms, coefficients = Terms(text, pool, table, inventory.word), inventory.coefficients
    scores = coefficients @ terms.vector
    ranked = np.argsort(-scores, kind="stable").tolist() or [0]
    second = ranked[1] if len(ranked) > 1 else None
    lead = np.zeros(len(pool)) if second is None else coefficients[ranked[0]] - coefficients[second]
    return SenseExplanation(
        inventory.senses, ranked[0], second, tuple(scores.tolist()), terms.shares(lead)
    )
