"""Scores with bootstrap intervals."""

import dataclasses
import functools
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
import scipy.stats
from jaxtyping import Float, Shaped

RESAMPLES = 1000
_BLOCK_ITEMS = 1 << 20

Column = Shaped[np.ndarray, "*resamples items"]
Statistic = Callable[..., Float[np.ndarray, "*resamples"]]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """A score, and what it was in each resample of the items.

    The same items are always resampled in the same way, so the difference between two models'
    estimates has a paired interval.
    """

    value: float
    resample: Callable[[], Float[np.ndarray, "resamples"]]

    @functools.cached_property
    def replicates(self) -> Float[np.ndarray, "resamples"]:
        """The score in each resample. It is slow, so it is computed only when first needed."""
        return self.resample()

    @classmethod
    def mean(cls, estimates: Iterable[Self | None]) -> Self | None:
        """Returns the mean of some estimates, or None if any of them is None."""
        given = list(estimates)
        parts = [each for each in given if each]
        if not parts or len(parts) < len(given):
            return None
        value = float(np.mean([each.value for each in parts]))
        return cls(value, functools.partial(_weighted_sum, parts, [1 / len(parts)] * len(parts)))

    @property
    def interval(self) -> tuple[float, float]:
        """The middle 95% of the resamples that have a score."""
        low, high = np.nanpercentile(self.replicates, [2.5, 97.5]).tolist()
        return low, high

    def __sub__(self, other: Self) -> Self:
        return type(self)(
            self.value - other.value, functools.partial(_weighted_sum, [self, other], [1, -1])
        )

    def __repr__(self) -> str:
        return "{:.3f} ({:.3f}, {:.3f})".format(self.value, *self.interval)


def bootstrap(statistic: Statistic, *columns: Column) -> Estimate | None:
    """`statistic` reduces the last axis of its columns. Where it is undefined, so is the result."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if not len(columns[0]) or not np.isfinite(value := statistic(*columns)):
            return None
    return Estimate(float(value), functools.partial(_resampled, statistic, columns))


def _resampled(statistic: Statistic, columns: Sequence[Column]) -> Float[np.ndarray, "resamples"]:
    size, random = len(columns[0]), np.random.default_rng(0)
    blocks = np.array_split(range(RESAMPLES), min(size * RESAMPLES // _BLOCK_ITEMS + 1, RESAMPLES))
    draws = (random.integers(size, size=(len(block), size)) for block in blocks)
    # A few items are often resampled into a constant, which has no correlation.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.concatenate([statistic(*(column[at] for column in columns)) for at in draws])


def _weighted_sum(
    parts: Sequence[Estimate], weights: Sequence[float]
) -> Float[np.ndarray, "resamples"]:
    return np.dot(weights, [each.replicates for each in parts])


def share(hits: Column) -> Float[np.ndarray, "*resamples"]:
    return hits.mean(axis=-1)


def cosine(first: Column, second: Column) -> Float[np.ndarray, "*resamples"]:
    return np.vecdot(first, second) / np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))


def pearson(first: Column, second: Column) -> Float[np.ndarray, "*resamples"]:
    # Shifting by an item first leaves a constant exactly 0, which rounding in its mean would not.
    shifted = (np.float64(column) - column[..., :1] for column in (first, second))
    return cosine(*(column - column.mean(axis=-1, keepdims=True) for column in shifted))


def spearman(first: Column, second: Column) -> Float[np.ndarray, "*resamples"]:
    return pearson(*(scipy.stats.rankdata(column, axis=-1) for column in (first, second)))


def kendall(first: Column, second: Column) -> Float[np.ndarray, "*resamples"]:
    """Tau-b, which allows for ties."""
    if first.shape[-1] < 3:
        return spearman(first, second)  # They agree, and SciPy's p-value would divide by 0.
    return scipy.stats.kendalltau(first, second, axis=-1, method="asymptotic").statistic
