"""Each word's exact share of a text's score, and the clauses through which it acts.

A text's vector is a weighted sum of its words' rows. So any score that is linear in the vector, as
a similarity or a linear classifier's is, is a sum of one term for each word and clause.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from tmjax.embedding import explanations
from tmjax.embedding.explanations import PairExplanation, Seen
from tmjax.embedding.pool import Clause, Pool
from tmjax.embedding.table import WeightTable
from wordbase.queries.display import Displayed, Table
from wordbase.queries.ranking import top_k
from wordbase.queries.rows import Row
from wordbase.text import bags
from wordbase.text.bags import Text

LISTED = 10  # Clauses for each word. A word has hundreds, and most add next to nothing.
_SHOWN = 2


@dataclasses.dataclass(frozen=True)
class ClauseShare:
    """What one word adds through one clause. `inferred` and `seen` are as in `WeightedClause`."""

    clause: Clause
    share: float
    inferred: bool
    seen: Seen

    def __str__(self) -> str:
        return self.clause.folded(self.seen)


@dataclasses.dataclass(frozen=True)
class WordShare:
    """One word's part in a text's score.

    Attributes:
      word: as the model spells it.
      count: how often the text holds it. The share is that of all these.
      share: what it adds to the score, which can be negative.
      clauses: the ten that push furthest in that direction, the furthest first.
      rest: what its other clauses add.
    """

    word: str
    count: int
    share: float
    clauses: tuple[ClauseShare, ...]
    rest: float

    @property
    def shown(self) -> list[ClauseShare]:
        """The first few clauses, less any that would print as 0."""
        return [each for each in self.clauses[:_SHOWN] if round(each.share, 3)]


@dataclasses.dataclass(frozen=True)
class TextShares:
    """A text's known `words`, the largest share of either sign first, and those `left_out`."""

    words: tuple[WordShare, ...]
    left_out: tuple[str, ...]

    def table(self, caption: str, topn: int) -> Table:
        rows = [
            (
                f"{each.share:+.3f}",
                each.word + f" ×{each.count}" * (each.count > 1),
                "; ".join(f"{'~' * it.inferred}{it} {it.share:+.3f}" for it in each.shown),
            )
            for each in self.words[:topn]
        ]
        if rest := self.words[topn:]:
            rows.append(
                (f"{math.fsum(each.share for each in rest):+.3f}", f"({len(rest):,} more)", "")
            )
        return Table(caption, ("share", "word", "most of all through"), rows)

    def shown(self, topn: int) -> list[ClauseShare]:
        return [each for word in self.words[:topn] for each in word.shown]

    def remark(self, name: str = "") -> str:
        """A line that names the words that were left out, if any were."""
        words = ", ".join(self.left_out[:20]) + ", …" * (len(self.left_out) > 20)
        return f"\nLeft out{name}, as unknown: {words}." * bool(words)

    def to_rows(self) -> list[Row]:
        """A row for each listed clause, each word's other clauses, and each word left out."""
        blank = dict.fromkeys(
            ["word", "count", "word_share", "number", "clause", "seen", "inferred"]
        )
        rows = []
        for word in self.words:
            own = blank | {"word": word.word, "count": word.count, "word_share": word.share}
            rows += [
                own
                | explanations.clause_cells(each.clause)
                | {
                    "seen": explanations.seen_cell(each.seen),
                    "inferred": each.inferred,
                    "share": each.share,
                }
                for each in word.clauses
            ]
            rows.append(own | {"clause": "(other clauses)", "share": word.rest})
        return rows + [
            blank | {"word": word, "clause": "(left out)", "share": 0.0} for word in self.left_out
        ]


@dataclasses.dataclass(frozen=True, repr=False)
class SentenceExplanation(PairExplanation):
    """Why two texts are similar. The `shares` of each text's words add up to the similarity."""

    shares: tuple[TextShares, TextShares]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title = f"{' and '.join(self.words)}: similarity {self.similarity:.3f}"
        tables, shown = [], []
        for name, own in zip(("the first", "the second"), self.shares, strict=True):
            title += own.remark(f" of {name}")
            tables.append(own.table(f"Words of {name}", topn))
            shown += own.shown(topn)
        return explanations.with_keys(title, shown), tables

    def to_rows(self) -> list[Row]:
        return [{"text": at} | row for at, own in enumerate(self.shares) for row in own.to_rows()]


@dataclasses.dataclass(frozen=True, repr=False)
class PredictionExplanation(Displayed):
    """Why a linear model gives a text its score.

    Attributes:
      label: the class that the score is for, or None for a regressor.
      predicted: what the model predicts for the text.
      score: the `decision_function` of that class, or a regressor's prediction.
      intercept: the score of a text with no known word.
      shares: those of the text's words. With the intercept, they add up to the score.
    """

    label: Any
    predicted: Any
    score: float
    intercept: float
    shares: TextShares

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title = f"Score {self.score:+.3f}"
        if self.label is not None:
            title += f" for {self.label!r}; the prediction is {self.predicted!r}"
        caption, headings, rows = self.shares.table("", topn)
        table = Table(caption, headings, [*rows, (f"{self.intercept:+.3f}", "(intercept)", "")])
        return explanations.with_keys(title + self.shares.remark(), self.shares.shown(topn)), [
            table
        ]

    def to_rows(self) -> list[Row]:
        rows = self.shares.to_rows()
        last = dict.fromkeys(rows[0] if rows else ()) | {
            "clause": "(intercept)",
            "share": self.intercept,
        }
        return [{"label": self.label} | row for row in [*rows, last]]


class Terms:
    """A text's vector, before its words are added up.

    Attributes:
      ids: its distinct known words, less the word id `without`.
      vector: `Model.encode`'s, in double precision.
    """

    def __init__(self, text: Text, pool: Pool, table: WeightTable, without: int = -1) -> None:
        self._pool, self._table = pool, table
        counts = bags.count([text], pool.vocabulary)
        is_kept = counts.indices != without
        self.ids, self._counts = counts.indices[is_kept], counts.data[is_kept]
        self._left_out = bags.unknown(text, pool.vocabulary)
        scales = self._counts * pool.vocabulary.sif_weights[self.ids] * table.scales[self.ids]
        total = scales @ table.rows[self.ids]
        length = np.linalg.norm(total) or 1
        self.vector, self._scales = total / length, scales / length

    def shares(self, coefficients: Float[np.ndarray, "clauses"]) -> TextShares:
        """Splits `vector @ coefficients` among the words."""
        words = [self._share(coefficients, at) for at in range(len(self.ids))]
        return TextShares(tuple(sorted(words, key=lambda each: -abs(each.share))), self._left_out)

    def _share(self, coefficients: Float[np.ndarray, "clauses"], at: int) -> WordShare:
        word, rows, clauses = self.ids[at], self._table.rows, self._pool.clauses
        own = slice(rows.indptr[word], rows.indptr[word + 1])
        terms = self._scales[at] * rows.data[own] * coefficients[rows.indices[own]]
        merged = np.bincount(self._pool.first_copies[rows.indices[own]], terms, 1)
        total, grounds = float(terms.sum()), self._table.grounds([word])
        inferred = ~grounds.observed
        inferred[self._pool.first_copies[grounds.observed]] = False
        pushes, used = math.copysign(1, total) * merged, np.flatnonzero(merged)
        largest = used[top_k(pushes[used], LISTED)].tolist() if len(used) else []
        listed = tuple(
            ClauseShare(
                clauses[each],
                merged.item(each),
                bool(inferred[each]),
                explanations.seen_in(clauses[each], grounds),
            )
            for each in largest
        )
        rest = total - math.fsum(each.share for each in listed)
        return WordShare(
            self._pool.vocabulary.words[word], int(self._counts[at]), total, listed, rest
        )


def of_sentences(
    texts: Sequence[str | list[str]], pool: Pool, table: WeightTable
) -> SentenceExplanation:
    first, second = (Terms(text, pool, table) for text in texts)
    one, other = (
        f'"{" ".join(text.split() if isinstance(text, str) else text)}"' for text in texts
    )
    vectors, grounds = (
        np.stack([first.vector, second.vector]),
        [table.grounds(first.ids), table.grounds(second.ids)],
    )
    pair = explanations.of_pair((one, other), vectors, grounds, pool)
    shares = (first.shares(second.vector), second.shares(first.vector))
    return SentenceExplanation(**vars(pair), shares=shares)
