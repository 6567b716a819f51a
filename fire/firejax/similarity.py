"""Compares stored words with NumPy, in blocks that stay in the cache."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from firejax import words
from firejax.words import Form, Tables, Words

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
        for block in self._blocks(len(first)):
            sims[block] = words.sim(self.lookup(first[block]), self.lookup(second[block]))
        return sims

    def cross(self, first: Ids, second: Ids | None = None) -> Float[np.ndarray, "first second"]:
        """sim between each of `first` and each of `second`, or else every word."""
        if second is not None and len(first) * len(second) <= self._block:
            sims = self.paired(np.repeat(first, len(second)), np.tile(second, len(first)))
            return sims.reshape(len(first), len(second))
        if second is not None and len(first) > len(second):  # The loop is over the first.
            return self.cross(second, first).T
        blocks = self._all if second is None else self._looked_up(second)
        sims = np.zeros((len(first), self.size if second is None else len(second)), np.float32)
        for row, word in zip(sims, (self.lookup([word]) for word in first), strict=True):
            for block, others in blocks:
                row[block] = words.sim(word, others)
        return sims

    def mutual(self, ids: Ids) -> Float[np.ndarray, "words words"]:
        """`cross` of some words with themselves, in half the time."""
        blocks = self._looked_up(ids)
        one_way = np.array([self.integrals(word, blocks) for word in ids]).reshape(2 * [len(ids)])
        return one_way + one_way.T

    def integrals(
        self, word: int, blocks: list[tuple[slice, Words]] | None = None
    ) -> Float[np.ndarray, "words"]:
        """I(word, other): its field over every word's measure."""
        field = self.lookup([word]).field
        parts = [words.integral(field, others.measure) for _, others in blocks or self._all]
        return np.concatenate(parts)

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

    def _blocks(self, count: int) -> list[slice]:
        return [slice(first, first + self._block) for first in range(0, count, self._block)]
