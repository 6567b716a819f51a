"""Why a word is where it is, as plain data that prints well."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float, Int, Real

from tmjax.embedding.pool import Clause
from wordbase.queries.display import Displayed, Table
from wordbase.queries.geometry import l2_normalize

_KEY = "\n~ marks a weight inferred mostly from similar words, not from the word's own text."


@dataclasses.dataclass(frozen=True)
class WeightedClause:
    """A clause, with a word's weight on it.

    Attributes:
      clause: the clause.
      weight: the word's entry in the embedding.
      inferred: whether most of it comes from similar words, and not from the word's own text.
    """

    clause: Clause
    weight: int
    inferred: bool = False


@dataclasses.dataclass(frozen=True)
class PairedClause:
    """One clause's part in the comparison of two words or texts.

    Attributes:
      clause: the clause.
      weights: each side's weight on it.
      contribution: what it adds to their similarity, or in `PairExplanation.apart` takes from it.
      inferred: for each side, as in `WeightedClause`.
    """

    clause: Clause
    weights: tuple[float, float]
    contribution: float
    inferred: tuple[bool, bool] = (False, False)


@dataclasses.dataclass(frozen=True)
class WeightedWord:
    """A word that a clause votes for. `weight` and `inferred` are as in `WeightedClause`."""

    word: str
    weight: int
    inferred: bool = False


@dataclasses.dataclass(frozen=True, repr=False)
class WordExplanation(Displayed):
    """All the clauses that vote for a word, heaviest first. Copies of a clause count as one."""

    word: str
    clauses: tuple[WeightedClause, ...]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        title = f"{self.word}: {len(self.clauses):,} clauses"
        return _with_key(title, [_weights("", self.clauses[:topn])])


@dataclasses.dataclass(frozen=True, repr=False)
class Senses(Displayed):
    """A word's heaviest clauses, in one group for each sense, the heaviest group first."""

    word: str
    senses: tuple[tuple[WeightedClause, ...], ...]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        numbered = enumerate(self.senses, start=1)
        tables = [_weights(f"Sense {number}", group[:topn]) for number, group in numbered]
        return _with_key(f"Senses of {self.word}: {len(tables)}", tables)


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
        tables = [_contributions("", "adds", self.clauses, topn)]
        tables += [
            _contributions(f"More of {name}", "takes", own, -(-topn // 3))
            for name, own in zip(self.words, self.apart, strict=True)
        ]
        return _with_key(f"{' and '.join(self.words)}: similarity {self.similarity:.3f}", tables)


@dataclasses.dataclass(frozen=True, repr=False)
class ClauseExplanation(Displayed):
    """A clause, the words that it votes for, heaviest first, and sentences that make it true.

    `firing_rate` is the share of the corpus's contexts that make it true, if that was measured.
    """

    clause: Clause
    firing_rate: float | None
    words: tuple[WeightedWord, ...]
    sentences: tuple[str, ...]

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        rate = "" if self.firing_rate is None else f"True of {self.firing_rate:.2%} of contexts. "
        rows = [(_marked(each.weight, each.inferred), each.word) for each in self.words[:topn]]
        tables = [Table(f"{rate}It votes for {len(self.words):,} words.", ("weight", "word"), rows)]
        if self.sentences:
            tables.append(
                Table("It is true of", ("sentence",), [(each,) for each in self.sentences])
            )
        return _with_key(f"Clause {self.clause.number}: {self.clause}", tables)


def of_word(
    word: str,
    row: Int[np.ndarray, "clauses"],
    observed: Bool[np.ndarray, "clauses"],
    clauses: Sequence[Clause],
) -> WordExplanation:
    weights, seen = row.tolist(), observed.tolist()
    found = [
        WeightedClause(
            clause, sum(weights[at] for at in copies), not any(seen[at] for at in copies)
        )
        for clause, copies in _copies(clauses, row).items()
    ]
    return WordExplanation(word, tuple(sorted(found, key=lambda each: -each.weight)))


def of_pair(
    names: tuple[str, str],
    rows: Real[np.ndarray, "2 clauses"],
    observed: Bool[np.ndarray, "2 clauses"],
    clauses: Sequence[Clause],
) -> PairExplanation:
    first, second = l2_normalize(rows.astype(np.float64))
    ours, theirs = rows.tolist()
    we_infer, they_infer = ((rows > 0) & ~observed).tolist()

    def ranked(contributions: Float[np.ndarray, "clauses"]) -> tuple[PairedClause, ...]:
        parts = contributions.tolist()
        found = [
            PairedClause(
                clause,
                (sum(ours[at] for at in copies), sum(theirs[at] for at in copies)),
                math.fsum(parts[at] for at in copies),
                (all(we_infer[at] for at in copies), all(they_infer[at] for at in copies)),
            )
            for clause, copies in _copies(clauses, contributions).items()
        ]
        return tuple(sorted(found, key=lambda each: -each.contribution))

    gaps = (first - second) ** 2 / 2
    apart = (ranked(gaps * (first > second)), ranked(gaps * (second > first)))
    return PairExplanation(names, math.fsum(first * second), ranked(first * second), apart)


def _copies(clauses: Sequence[Clause], values: np.ndarray) -> dict[Clause, list[int]]:
    """The columns with a value, grouped by the clause that they stand for."""
    grouped: dict[Clause, list[int]] = {}
    for column in np.flatnonzero(values).tolist():
        grouped.setdefault(clauses[column], []).append(column)
    return grouped


def _marked(weight: float, inferred: bool) -> str:
    return f"{'~' * inferred}{round(weight, 2):.10g}"


def _with_key(title: str, tables: list[Table]) -> tuple[str, list[Table]]:
    """Explains the mark of an inferred weight, if one is shown."""
    figures = (cell for table in tables for row in table.rows for cell in row[:-1])
    return title + _KEY * any(cell.startswith("~") for cell in figures), tables


def _weights(caption: str, clauses: Sequence[WeightedClause]) -> Table:
    return Table(
        caption,
        ("weight", "clause"),
        [(_marked(each.weight, each.inferred), str(each.clause)) for each in clauses],
    )


def _contributions(caption: str, verb: str, clauses: Sequence[PairedClause], topn: int) -> Table:
    rows = [
        (
            f"{each.contribution:.3f}",
            *map(_marked, each.weights, each.inferred),
            str(each.clause),
        )
        for each in clauses[:topn]
    ]
    if rest := clauses[topn:]:
        total = math.fsum(each.contribution for each in rest)
        rows.append((f"{total:.3f}", "", "", f"({len(rest):,} more)"))
    return Table(caption, (verb, "1st", "2nd", "clause"), rows)
