"""Compares stored words with NumPy, in blocks that stay in the cache."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from firejax import words
from firejax.embedding import plane
from firejax.words import Form, Measure, Tables, Words

Ids = Int[np.ndarray, "_"] | Sequence[int]
Weights = Float[np.ndarray, "_"]

_BLOCK_POINTS = 50_000
_BLOCK_SIMS = 1 << 22
_GRID_PAIRS, _GRID_PAIRS_A_WORD = 500_000, 20  # As many exact pairs take as long as the grid.
_BOUNDED_WORDS, _BOUNDED_TERMS = 2_000, 64
_REFERENCES = 256


class Calibration(NamedTuple):
    """What turns a word's or a phrase's sim, which grows with its masses, into a similarity."""

    offset: Any
    scale: Any

    @classmethod
    def from_sims(
        cls, sims: Float[np.ndarray, "references *words"], ddof: int = 0
    ) -> "Calibration":
        """The mean and the deviation of its sim with the reference words."""
        spread = sims.std(axis=0, ddof=ddof)
        return cls(sims.mean(axis=0), np.where(spread > 0, spread, 1))

    @classmethod
    def from_own_sims(cls, sims: Float[np.ndarray, "*words"]) -> "Calibration":
        """No offset, and its sim with itself, as in a cosine."""
        return cls(np.zeros_like(sims), np.where(sims > 0, sims, 1))

    def of(self, ids: int | Int[np.ndarray, "..."]) -> "Calibration":
        return Calibration(self.offset[ids], self.scale[ids])

    def compare(self, sim: Any, other: "Calibration") -> Any:
        return (sim - (self.offset + other.offset) / 2) / np.sqrt(self.scale * other.scale)


class WordTable:
    """Every word's parameters, and the ids of the words that calibrate them."""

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

    def fields_at(
        self, points: Float[np.ndarray, "points dim"], ids: Ids | None = None
    ) -> Float[np.ndarray, "points words"]:
        """The fields of some words, or else of all, at each point."""
        found = np.zeros((len(points), len(self._or_all(ids))), np.float32)
        for block, some in self._all if ids is None else self._looked_up(ids):
            for rows in self._blocks(len(points), width=some.measure.masses.shape[1] // 8):
                found[rows, block] = some.field(list(points[rows].astype(np.float32).T[..., None]))
        return found

    def phrase_sims(self, ids: Ids, weights: Weights, others: Ids | None = None) -> Weights:
        """The sim of a weighted sum of words with each of `others`, or else with every word."""
        sims = np.zeros(len(self._or_all(others)))
        step = _BLOCK_SIMS // (len(sims) + 1) + 1
        for at in range(0, len(ids), step):
            sims += weights[at : at + step] @ self.cross(ids[at : at + step], others)
        return sims

    def calibrate(self, ids: Ids | None = None) -> Calibration:
        """Of some words, or else of all."""
        return Calibration.from_sims(self.cross(self.references, ids))

    def calibrate_phrase(self, ids: Ids, weights: Weights) -> Calibration:
        return Calibration.from_sims(self.phrase_sims(ids, weights, self.references))

    def upper_bounds(self, ids: Ids, weights: Weights) -> Weights | None:
        """At least `phrase_sims` with every word, or None if that is as quick to compute."""
        return None

    def grid_terms(self, ids: Ids, weights: Weights, others: Ids) -> np.ndarray | None:
        """`plane.convolved_terms`, or None if the exact terms are as quick to compute."""
        return None

    def _or_all(self, ids: Ids | None) -> Ids:
        return range(self.size) if ids is None else ids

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
            column = _with_axis(self.lookup(first[rows]), np.s_[..., None])
            for block, others in columns:
                found[rows, block] = compare(column, _with_axis(others, np.s_[..., None, :]))
        return found

    def _blocks(self, count: int, width: int = 1) -> list[slice]:
        size = max(self._block // max(width, 1), 1)
        return [slice(first, first + size) for first in range(0, count, size)]


class RadialTable(WordTable):
    """Its sim is near 0 for unrelated words, so it is calibrated as a cosine is.

    In the plane, large queries go through a grid.
    """

    def calibrate(self, ids: Ids | None = None) -> Calibration:
        ids = np.asarray(self._or_all(ids))
        return Calibration.from_own_sims(self.paired(ids, ids))

    def calibrate_phrase(self, ids: Ids, weights: Weights) -> Calibration:
        return Calibration.from_own_sims(self.phrase_sims(ids, weights, ids) @ weights)

    def phrase_sims(self, ids: Ids, weights: Weights, others: Ids | None = None) -> Weights:
        terms = self.grid_terms(ids, weights, self._or_all(others))
        return super().phrase_sims(ids, weights, others) if terms is None else terms.sum(axis=0)

    def grid_terms(self, ids: Ids, weights: Weights, others: Ids) -> np.ndarray | None:
        least = _GRID_PAIRS + _GRID_PAIRS_A_WORD * (len(ids) + len(others))
        if len(ids) * len(others) < least or self.dim != 2:
            return None
        return plane.convolved_terms(self.lookup(ids), weights, self.lookup(np.asarray(others)))

    def upper_bounds(self, ids: Ids, weights: Weights) -> Weights | None:
        if self.dim != 2 or self.size < _BOUNDED_WORDS or len(ids) > _BOUNDED_TERMS:
            return None
        return self._bounds.above(self.lookup(ids), weights)

    @functools.cached_property
    def _bounds(self) -> plane.Bounds:
        return plane.Bounds(words.from_tables(self.tables, self.form), round(3 * self.size**0.28))


def open_table(tables: Tables, form: Form, references: np.ndarray | None = None) -> WordTable:
    """The table that suits the field. By default, references are spread over the vocabulary."""
    if "c" in tables:
        return RadialTable(tables, form, np.zeros(0, int))
    if references is None:
        references = np.unique(np.linspace(0, len(tables["x"]) - 1, _REFERENCES).astype(int))
    return WordTable(tables, form, references)


def _with_axis(some: Words, index: tuple[Any, ...]) -> Words:
    field, (locations, masses) = some
    measure = Measure([axis[index] for axis in locations], masses[index])
    return Words(type(field)(*(part[index] for part in field)), measure)
