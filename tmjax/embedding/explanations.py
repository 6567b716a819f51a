"""Why a word is where it is, as plain data that prints well."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Float, Int, Real

from tmjax.embedding.pool import Clause, Pool
from tmjax.embedding.table import Grounds, WeightTable
from wordbase.queries.display import Displayed, Table
from wordbase.queries.geometry import l2_normalize
from wordbase.queries.quoting import NO_TEXT, Quote
from wordbase.queries.rows import Row

Seen = tuple[str, ...] | None

_INFERRED = "\n~ marks a weight inferred mostly from similar words, not from the word's own text."
_FOLDED = "\n[ ] folds away the words of a clause that were seldom or never seen near the word."


@dataclasses.dataclass(frozen=True)
class WeightedClause:
    """A clause, with a word's weight on it. It prints as the clause, with unseen words folded.

    Attributes:
      clause: the clause.
      weight: the word's entry in the embedding.
      inferred: whether most of it comes from similar words, and not from the word's own text.
      seen: the clause's words that earned the weight, by occurring near the word more often than
        by chance. It is None if the model has no record of that.
    """

    clause: Clause
    weight: int
    inferred: bool = False
    seen: Seen = None

    @property
    def shown_weight(self) -> str:
        return marked(self.weight, self.inferred)

    def __str__(self) -> str:
        return self.clause.folded(self.seen)

    def to_row(self) -> Row:
        own = {"weight": self.weight, "inferred": self.inferred}
        return clause_cells(self.clause) | {"seen": seen_cell(self.seen)} | own


@dataclasses.dataclass(frozen=True)
class PairedClause:
    """One clause's part in the comparison of two words or texts.

    Attributes:
      clause: the clause.
      weights: each side's weight on it.
      contribution: what it adds to their similarity, or in `PairExplanation.apart` takes from it.
      inferred: for each side, as in `WeightedClause`.
      seen: for each side, as in `WeightedClause`.
    """

    clause: Clause
    weights: tuple[float, float]
    contribution: float
    inferred: tuple[bool, bool] = (False, False)
    seen: tuple[Seen, Seen] = (None, None)

    def __str__(self) -> str:
        """The words that both sides have seen come first, and those that neither has are folded."""
        ours, theirs = self.seen
        if ours is None or theirs is None:
            return str(self.clause)
        seen = [word for word in self.clause.words if word in ours + theirs]
        return self.clause.folded(sorted(seen, key=lambda word: -(ours + theirs).count(word)))

    def to_row(self, sides: tuple[str, str] = ("first", "second")) -> Row:
        row = clause_cells(self.clause) | {"contribution": self.contribution}
        for side, weight, inferred, seen in zip(
            sides, self.weights, self.inferred, self.seen, strict=True
        ):
            row |= {
                f"{side}_weight": weight,
                f"{side}_inferred": inferred,
                f"{side}_seen": seen_cell(seen),
            }
        return row


@dataclasses.dataclass(frozen=True)
class WeightedWord:
    """A word that a clause votes for. The other fields are as in `WeightedClause`."""

    word: str
    weight: int
    inferred: bool = False
    seen: Seen = None


@dataclasses.dataclass(frozen=True, repr=False)
class WordExplanation(Displayed):
    """All the clauses that vote for a word, heaviest first. Copies of a clause count as one."""

    word: str
    clauses: tuple[WeightedClause, ...]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title, shown = f"{self.word}: {len(self.clauses):,} clauses", self.clauses[:topn]
        return with_keys(title, shown), [weight_table("", shown)]

    def to_rows(self) -> list[Row]:
        return [{"word": self.word} | each.to_row() for each in self.clauses]


@dataclasses.dataclass(frozen=True, repr=False)
class PairExplanation(Displayed):
    """What two words or texts share, and what sets them apart, largest first.

    Attributes:
      clauses: the shared clauses, whose contributions add up to the similarity.
      apart: for each side, the clauses that it weighs more. Their contributions add up to
        1 - similarity, unless a side has no clause at all.
    """

    words: tuple[str, str]
    similarity: float
    clauses: tuple[PairedClause, ...]
    apart: tuple[tuple[PairedClause, ...], tuple[PairedClause, ...]]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        fewer = -(-topn // 3)
        tables = [contribution_table("", ("adds", "1st", "2nd"), self.clauses, topn)]
        tables += [
            contribution_table(f"More of {name}", ("takes", "1st", "2nd"), own, fewer)
            for name, own in zip(self.words, self.apart, strict=True)
        ]
        shown = self.clauses[:topn] + self.apart[0][:fewer] + self.apart[1][:fewer]
        return with_keys(
            f"{' and '.join(self.words)}: similarity {self.similarity:.3f}", shown
        ), tables

    def to_rows(self) -> list[Row]:
        parts = zip(
            ("shared", "more of first", "more of second"), (self.clauses, *self.apart), strict=True
        )
        named = {"first": self.words[0], "second": self.words[1]}
        return [named | {"part": part} | each.to_row() for part, own in parts for each in own]


@dataclasses.dataclass(frozen=True, repr=False)
class ClauseExplanation(Displayed):
    """A clause, and the words that it votes for, heaviest first.

    Attributes:
      firing_rate: the share of the corpus's contexts that make it true, if that was measured.
      sentences: some that make it true, from across the corpus.
      quotes: the same, each with its place.
      is_quotable: False if the corpus was a work folder or a `Corpus`, which keep only words.
    """

    clause: Clause
    firing_rate: float | None
    words: tuple[WeightedWord, ...]
    sentences: tuple[str, ...]
    quotes: tuple[Quote, ...] = ()
    is_quotable: bool = True

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        rate = "" if self.firing_rate is None else f"True of {self.firing_rate:.2%} of contexts. "
        shown, has_choice = self.words[:topn], len(self.clause.words) > 1
        rows = [
            (
                marked(each.weight, each.inferred),
                each.word
                + f" (near {', '.join(each.seen or ())})" * bool(each.seen and has_choice),
            )
            for each in shown
        ]
        title = f"Clause {self.clause.number}: {self.clause}"
        title += _INFERRED * any(each.inferred for each in shown) + f"\n{NO_TEXT}" * (
            not self.is_quotable
        )
        voted = Table(f"{rate}It votes for {len(self.words):,} words.", ("weight", "word"), rows)
        return title, [voted, *quote_tables(self.quotes, "It is true of")]

    def to_rows(self) -> list[Row]:
        own = clause_cells(self.clause)
        return [own | vars(each) | {"seen": seen_cell(each.seen)} for each in self.words]


def of_word(
    word: str, row: Int[np.ndarray, "clauses"], grounds: Grounds, pool: Pool
) -> WordExplanation:
    merged = _Merged(row, pool)
    inferred = (merged.sums(grounds.observed) == 0).tolist()
    weights = merged.sums(row).astype(np.int64).tolist()
    found = map(
        WeightedClause, merged.clauses, weights, inferred, merged.seen(grounds), strict=True
    )
    return WordExplanation(word, tuple(found))


def of_pair(
    names: tuple[str, str],
    rows: Real[np.ndarray, "2 clauses"],
    grounds: Sequence[Grounds],
    pool: Pool,
) -> PairExplanation:
    first, second = l2_normalize(rows.astype(np.float64))
    is_plain = [(row <= 0) | own.observed for row, own in zip(rows, grounds, strict=True)]

    def ranked(contributions: Float[np.ndarray, "clauses"]) -> tuple[PairedClause, ...]:
        merged = _Merged(contributions, pool)
        found = map(
            PairedClause,
            merged.clauses,
            zip(*(merged.sums(row).astype(rows.dtype).tolist() for row in rows), strict=True),
            merged.sums(contributions).tolist(),
            zip(*((merged.sums(own) == 0).tolist() for own in is_plain), strict=True),
            zip(*map(merged.seen, grounds), strict=True),
            strict=True,
        )
        return tuple(found)

    gaps = (first - second) ** 2 / 2
    apart = (ranked(gaps * (first > second)), ranked(gaps * (second > first)))
    return PairExplanation(names, math.fsum(first * second), ranked(first * second), apart)


def of_clause(
    clause: Clause, pool: Pool, table: WeightTable, quotes: tuple[Quote, ...] | None
) -> ClauseExplanation:
    """`quotes` is None if the corpus had no text to quote."""
    column = table.columns[:, [clause.number]]
    order = np.argsort(-column.data.astype(np.int64), kind="stable")
    ids = column.indices[order]
    places, named = table.places(ids, clause.number), functools.cache(clause.words_in)
    words = map(
        WeightedWord,
        [pool.vocabulary.words[at] for at in ids.tolist()],
        column.data[order].tolist(),
        table.is_inferred(places).tolist(),
        [None] * len(ids) if table.seen is None else map(named, table.seen[places].tolist()),
        strict=True,
    )
    texts, rate = tuple(quote.text for quote in quotes or ()), pool.firing_rate(clause.number)
    return ClauseExplanation(clause, rate, tuple(words), texts, quotes or (), quotes is not None)


class _Merged:
    """The clauses that have a value, with copies as one, the largest sum first."""

    def __init__(self, values: Real[np.ndarray, "clauses"], pool: Pool) -> None:
        self._columns = np.flatnonzero(values)
        _, firsts, self._group = np.unique(pool.first_copies[self._columns], True, True)
        self._order = np.lexsort((firsts, -np.bincount(self._group, values[self._columns])))
        self._numbers = self._columns[firsts[self._order]]
        self.clauses = [pool.clauses[at] for at in self._numbers.tolist()]

    def sums(self, values: np.ndarray) -> Float[np.ndarray, "merged"]:
        """Of other values, over the same columns."""
        return np.bincount(self._group, values[self._columns])[self._order].astype(float)

    def seen(self, grounds: Grounds) -> Iterable[Seen]:
        if grounds.seen is None:
            return [None] * len(self.clauses)
        return map(Clause.words_in, self.clauses, grounds.seen[self._numbers].tolist(), strict=True)


def seen_in(clause: Clause, grounds: Grounds) -> Seen:
    return None if grounds.seen is None else clause.words_in(grounds.seen.item(clause.number))


def marked(weight: float, inferred: bool) -> str:
    return f"{'~' * inferred}{round(weight, 2):.10g}"


def with_keys(title: str, shown: Iterable) -> str:
    """Explains the marks that some weighted or paired clauses print with."""
    shown = list(shown)
    is_folded = any(str(each).count("[") > str(each.clause).count("[") for each in shown)
    return title + _FOLDED * is_folded + _INFERRED * any(np.any(each.inferred) for each in shown)


def clause_cells(clause: Clause) -> Row:
    return {"number": clause.number, "clause": str(clause)}


def seen_cell(seen: Seen) -> str | None:
    return None if seen is None else ", ".join(seen)


def quote_tables(quotes: Sequence[Quote], caption: str = "") -> list[Table]:
    return [Table(caption, ("",), [(str(quote),) for quote in quotes])] * bool(quotes)


def weight_table(caption: str, clauses: Sequence[WeightedClause]) -> Table:
    return Table(
        caption, ("weight", "clause"), [(each.shown_weight, str(each)) for each in clauses]
    )


def contribution_table(
    caption: str, headings: Sequence[str], clauses: Sequence[PairedClause], topn: int
) -> Table:
    rows = [
        (
            f"{each.contribution:.3f}",
            *map(marked, each.weights, each.inferred, strict=True),
            str(each),
        )
        for each in clauses[:topn]
    ]
    if rest := clauses[topn:]:
        total = math.fsum(each.contribution for each in rest)
        rows.append((f"{total:.3f}", "", "", f"({len(rest):,} more)"))
    return Table(caption, (*headings, "clause"), rows)
