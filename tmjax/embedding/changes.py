"""What changed between two models that have the same clauses, and why.

A word's two rows always differ, because each corpus is only a sample, and the rarer the word the
more they do. Most words keep their meaning, so the other words of about the same count show how
much of a difference is noise.
"""

import dataclasses
import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from tmjax.embedding import explanations
from tmjax.embedding.explanations import PairedClause
from tmjax.embedding.pool import Pool
from tmjax.embedding.table import WeightTable
from wordbase.errors import InputError
from wordbase.queries.display import Displayed, Table
from wordbase.queries.geometry import safe_norms
from wordbase.queries.rows import Row

NOISE = 5.0  # The highest amount that two samples of the same kind of text are likely to give.

_SOFTENING = 0.1  # Keeps the logarithm of a similarity near 0 from spreading without bound.
_BAND_WORDS, _MOST_BANDS = 200, 30
_LEAST_SPREAD = 0.02
_BLOCK = 128
_DEVIATIONS_PER_MAD = 1.4826


class Comparison(NamedTuple):
    """For each word that two models both have weights for, how much it changed.

    Attributes:
      ids: the words, by the first model's ids, in order.
      amounts: how many deviations its difference is above the usual one at its count.
      usual: the median similarity of a word's two rows at that count.
    """

    ids: Int[np.ndarray, "words"]
    amounts: Float[np.ndarray, "words"]
    usual: Float[np.ndarray, "words"]


@dataclasses.dataclass(frozen=True, repr=False)
class ChangeExplanation(Displayed):
    """How one word differs between an old model and a new one. Each pair is (old, new).

    Attributes:
      word: the word.
      amount: as in `Model.changes`. Up to 5 it may well be noise.
      similarity: the cosine of its two rows, without the clause that holds the word itself.
      usual_similarity: the median of that, over words of about the same count.
      uses: how often each corpus has it.
      neighbors: its nearest words in each model.
      gained: the clauses that it weighs more in the new model, the largest change first.
      lost: those that it weighs less. The contributions of both add up to 1 - similarity.
    """

    word: str
    amount: float
    similarity: float
    usual_similarity: float
    uses: tuple[int, int]
    neighbors: tuple[tuple[str, ...], tuple[str, ...]]
    gained: tuple[PairedClause, ...]
    lost: tuple[PairedClause, ...]

    @property
    def verdict(self) -> str:
        beyond = "beyond" if self.amount > NOISE else "within"
        return f"{self.word}: change {self.amount:.1f}, {beyond} the noise of up to {NOISE:g}"

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title = (
            f"{self.verdict}\nIts similarity to itself is {self.similarity:.2f}, where "
            f"{self.usual_similarity:.2f} is usual at its count."
        )
        for name, uses, near in zip(("Old", "New"), self.uses, self.neighbors, strict=True):
            title += f"\n{name}: {uses:,} uses, like {', '.join(near)}"
        tables = [
            explanations.contribution_table(caption, ("share", "old", "new"), own, topn)
            for caption, own in (("Gained", self.gained), ("Lost", self.lost))
        ]
        return explanations.with_keys(title, self.gained[:topn] + self.lost[:topn]), tables

    def to_rows(self) -> list[Row]:
        return [
            {"word": self.word, "change": change} | each.to_row(("old", "new"))
            for change, own in (("gained", self.gained), ("lost", self.lost))
            for each in own
        ]


def compare(pools: tuple[Pool, Pool], tables: tuple[WeightTable, WeightTable]) -> Comparison:
    if pools[0].digest != pools[1].digest:
        raise InputError(
            "The two models have different clauses, so their weights cannot be compared. Train a "
            "base on both corpora, and then each model with clauses_from=base."
        )
    (old, new), vocabulary = tables, pools[0].vocabulary
    other_ids = pools[1].vocabulary.ids_or(vocabulary.words, default=-1)
    has_weights = (np.diff(old.rows.indptr) > 0) & (np.diff(new.rows.indptr) > 0)[other_ids]
    ids = np.flatnonzero((other_ids >= 0) & has_weights)
    if not len(ids):
        raise InputError("The two models have no word in common, so there is nothing to compare.")
    counts = np.array(vocabulary.counts)[ids], np.array(pools[1].vocabulary.counts)[other_ids[ids]]
    # The sampling variances of the two rows add up.
    sizes = -np.log(1 / counts[0] + 1 / counts[1])
    bands = np.array_split(np.argsort(sizes), np.clip(len(ids) // _BAND_WORDS, 1, _MOST_BANDS))

    def running_median(values: Float[np.ndarray, "words"]) -> Float[np.ndarray, "words"]:
        centers, medians = ([np.median(each[at]) for at in bands] for each in (sizes, values))
        return np.interp(sizes, centers, medians)

    distances = -np.log(_similarities(pools[0], tables, ids, other_ids[ids]) + _SOFTENING)
    usual = running_median(distances)
    spread = _DEVIATIONS_PER_MAD * running_median(abs(distances - usual))
    return Comparison(
        ids, (distances - usual) / spread.clip(_LEAST_SPREAD), np.exp(-usual) - _SOFTENING
    )


def explain(
    word: str,
    found: Comparison,
    pools: tuple[Pool, Pool],
    tables: tuple[WeightTable, WeightTable],
    neighbors: tuple[tuple[str, ...], tuple[str, ...]],
) -> ChangeExplanation:
    old, new = (pool.vocabulary for pool in pools)
    ids = [old.id(word), new.id(word)]
    if not len(places := np.flatnonzero(found.ids == ids[0])):
        raise InputError(f"{word!r} has no weights in one of the models. Train on more text.")
    grounds = [table.grounds([at]) for table, at in zip(tables, ids, strict=True)]
    rows = _rows_to_compare(pools[0], tables, *np.c_[ids])[:, 0]
    pair = explanations.of_pair((word, word), rows, grounds, pools[0])
    return ChangeExplanation(
        word=old.words[ids[0]],
        amount=found.amounts.item(places[0]),
        similarity=pair.similarity,
        usual_similarity=found.usual.item(places[0]),
        uses=(old.counts[ids[0]], new.counts[ids[1]]),
        neighbors=neighbors,
        gained=pair.apart[1],
        lost=pair.apart[0],
    )


def _rows_to_compare(
    pool: Pool,
    tables: tuple[WeightTable, WeightTable],
    ids: Int[np.ndarray, "ids"],
    other_ids: Int[np.ndarray, "ids"],
) -> Int[np.ndarray, "2 ids clauses"]:
    """Some words' old and new rows, each without the word's own clause.

    A word that recurs in a passage weighs its own clause whatever it means there.
    """
    rows = np.zeros((2, len(ids), len(pool) + 1), np.int32)
    for own, table, words in zip(rows, tables, (ids, other_ids), strict=True):
        own[:, :-1] = table.rows[words].toarray()
    rows[:, np.arange(len(ids)), pool.clause_of_word[ids]] = 0
    return rows[..., :-1]


def _similarities(
    pool: Pool,
    tables: tuple[WeightTable, WeightTable],
    ids: Int[np.ndarray, "ids"],
    other_ids: Int[np.ndarray, "ids"],
) -> Float[np.ndarray, "ids"]:
    def block(first: int) -> np.ndarray:
        chosen = slice(first, first + _BLOCK)
        old, new = _rows_to_compare(pool, tables, ids[chosen], other_ids[chosen]).astype(np.float32)
        return np.vecdot(old, new) / safe_norms(old) / safe_norms(new)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return np.concatenate(list(threads.map(block, range(0, len(ids), _BLOCK))))
