"""Compares stored words with NumPy, in blocks that stay in the cache."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from firejax import words
from firejax.words import Form, Measure, Tables, Words

Ids = Int[np.ndarray, "words"] | Sequence[int]

_BLOCK_POINTS = 50_000
_REFERENCES = 256


class Calibration(NamedTuple):
    """The mean and the spread of a word's or a phrase's sim with the reference words.

    Raw sim is high for everything that is paired with a frequent or a heavy word.
    """

    offset: Any
    scale: Any

    @classmethod
    def from_sims(
        cls, sims: Float[np.ndarray, "references *words"], ddof: int = 0
    ) -> "Calibration":
        spread = sims.std(axis=0, ddof=ddof)
        return cls(sims.mean(axis=0), np.where(spread > 0, spread, 1))

    def of(self, ids: int | Ids) -> "Calibration":
        return Calibration(self.offset[ids], self.scale[ids])

    def compare(self, sim: Any, other: "Calibration") -> Any:
        return (sim - (self.offset + other.offset) / 2) / np.sqrt(self.scale * other.scale)


def spread_references(words: int) -> Int[np.ndarray, "references"]:
    """The words that all are calibrated against."""
    return np.unique(np.linspace(0, words - 1, _REFERENCES).astype(int))


class WordTable:
    """Every word's parameters."""

    def __init__(self, tables: Tables, form: Form, references: Int[np.ndarray, "_"]) -> None:
        self.tables, self.form, self.references = tables, form, references
        self.size, locations, self.dim = tables["x"].shape
        self._block = max(_BLOCK_POINTS // locations, 1)

    def lookup(self, ids: Ids) -> Words:
        # In Fortran order the word axis, which `from_tables` moves last, is the contiguous one.
        rows = {name: np.asfortranarray(table[ids]) for name, table in self.tables.items()}
        return words.from_tables(rows, self.form)

    def paired(self, first: Ids, second: Ids) -> Float[np.ndarray, "words"]:
        """sim(first[n], second[n]) for each n."""
        sims = np.zeros(len(first), np.float32)
        for block in self._blocks(len(first), width=2):
            # Both directions in one pass: reversed, the measures line up with their partners.
            field, (locations, masses) = self.lookup(
                np.concatenate([first[block], second[block][::-1]])
            )
            *turned, masses = (array[:, ::-1].copy() for array in (*locations, masses))
            each_way = words.integral(field, Measure(turned, masses))
            sims[block] = (each_way + each_way[::-1])[: len(each_way) // 2]
        return sims

    def cross(self, first: Ids, second: Ids | None = None) -> Float[np.ndarray, "first second"]:
        """sim between each of `first` and each of `second`, or else every word."""
        if second is not None and np.array_equal(first, second):
            one_way = self.integrals(first, second)
            return one_way + one_way.T
        if second is not None and len(first) > len(second):  # The second is the vectorised side.
            return self.cross(second, first).T
        return self._grid(words.sim, first, second)

    def integrals(self, first: Ids, second: Ids | None = None) -> Float[np.ndarray, "first second"]:
        """I(i, j): each field of `first` over each measure of `second`, or else of every word."""
        return self._grid(
            lambda one, other: words.integral(one.field, other.measure), first, second
        )

    def meeting_points(
        self, ids: Ids, weights: ArrayLike, others: Ids
    ) -> Float[np.ndarray, "others dim"]:
        """Each other word's location that adds most to a weighted sum of fields' integral."""
        locations, masses = self.lookup(others).measure
        fields = self.lookup(ids).field([axis[..., None] for axis in locations])
        strongest = np.argmax(fields @ weights * masses, axis=0)
        return np.stack([axis[strongest, np.arange(len(others))] for axis in locations], axis=1)

    def calibrate(self) -> Calibration:
        return Calibration.from_sims(self.cross(self.references))

    @functools.cached_property
    def _all(self) -> list[tuple[slice, Words]]:
        return self._looked_up(np.arange(self.size))

    def _looked_up(self, ids: Ids) -> list[tuple[slice, Words]]:
        return [(block, self.lookup(ids[block])) for block in self._blocks(len(ids))]

    def _grid(
        self, compare: Callable[[Words, Words], np.ndarray], first: Ids, second: Ids | None
    ) -> Float[np.ndarray, "first second"]:
        columns = self._all if second is None else self._looked_up(second)
        found = np.zeros((len(first), self.size if second is None else len(second)), np.float32)
        for rows in self._blocks(len(first), width=found.shape[1]):
            # On an axis of their own, these words broadcast against the others.
            field, (locations, masses) = self.lookup(first[rows])
            apart = Words(
                type(field)(*(part[..., None, None] for part in field)),
                Measure([axis.T[..., None] for axis in locations], masses.T[..., None]),
            )
            for block, others in columns:
                found[rows, block] = compare(apart, others)
        return found

    def _blocks(self, count: int, width: int = 1) -> list[slice]:
        size = max(self._block // max(width, 1), 1)
        return [slice(first, first + size) for first in range(0, count, size)]
