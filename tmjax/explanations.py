"""Why a word is where it is, as plain data that prints well."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

SHOWN = 10


@dataclasses.dataclass(frozen=True)
class Clause:
    """True of a text that holds all of its words, or with the operator "OR", any of them."""

    words: tuple[str, ...]
    operator: str

    def __str__(self) -> str:
        return f" {self.operator} ".join(self.words) or "(always true)"


@dataclasses.dataclass(frozen=True)
class WeightedClause:
    clause: Clause
    weight: int


@dataclasses.dataclass(frozen=True)
class SharedClause:
    """`weights` are the two words' own, and `contribution` is its part of their similarity."""

    clause: Clause
    weights: tuple[int, int]
    contribution: float


@dataclasses.dataclass(frozen=True, repr=False)
class WordExplanation:
    """All the clauses that vote for a word, heaviest first. Copies of a clause count as one."""

    word: str
    clauses: tuple[WeightedClause, ...]

    def text(self, topn: int = SHOWN) -> str:
        lines = [f"{self.word}: {len(self.clauses):,} clauses", "  weight  clause"]
        lines += [f"{each.weight:8}  {each.clause}" for each in self.clauses[:topn]]
        return "\n".join(lines)

    def to_json(self, topn: int | None = None) -> dict[str, Any]:
        return dataclasses.asdict(dataclasses.replace(self, clauses=self.clauses[:topn]))

    __repr__ = text


@dataclasses.dataclass(frozen=True, repr=False)
class PairExplanation:
    """All the clauses that two words share, largest first. They add up to the similarity."""

    words: tuple[str, str]
    similarity: float
    clauses: tuple[SharedClause, ...]

    def text(self, topn: int = SHOWN) -> str:
        lines = [f"{' and '.join(self.words)}: similarity {self.similarity:.3f}"]
        lines += ["    adds    weights  clause"]
        lines += [
            f"{each.contribution:8.3f} {each.weights[0]:5}{each.weights[1]:5}  {each.clause}"
            for each in self.clauses[:topn]
        ]
        if rest := self.clauses[topn:]:
            total = math.fsum(each.contribution for each in rest)
            lines += [f"{total:8.3f}{'':13}({len(rest):,} more)"]
        return "\n".join(lines)

    def to_json(self, topn: int | None = None) -> dict[str, Any]:
        return dataclasses.asdict(dataclasses.replace(self, clauses=self.clauses[:topn]))

    __repr__ = text


def of_word(
    word: str, row: Int[np.ndarray, "clauses"], clauses: Sequence[Clause]
) -> WordExplanation:
    found = [
        WeightedClause(clause, int(row[copies].sum()))
        for clause, copies in _copies(clauses, row).items()
    ]
    return WordExplanation(word, tuple(sorted(found, key=lambda each: -each.weight)))


def of_pair(
    words: tuple[str, str],
    rows: Int[np.ndarray, "2 clauses"],
    contributions: Float[np.ndarray, "clauses"],
    clauses: Sequence[Clause],
) -> PairExplanation:
    found = [
        SharedClause(
            clause, tuple(rows[:, copies].sum(axis=1).tolist()), math.fsum(contributions[copies])
        )
        for clause, copies in _copies(clauses, contributions).items()
    ]
    found.sort(key=lambda each: -each.contribution)
    return PairExplanation(words, math.fsum(contributions), tuple(found))


def _copies(clauses: Sequence[Clause], values: np.ndarray) -> dict[Clause, list[int]]:
    """The columns with a value, grouped by the clause that they stand for."""
    grouped: dict[Clause, list[int]] = {}
    for column in np.flatnonzero(values).tolist():
        grouped.setdefault(clauses[column], []).append(column)
    return grouped
