"""From a machine's dense weights to the embedding E, by pruning and smoothing.

Here a negative entry marks an inferred weight: the word's own weight on that clause is under half
of it, and the rest comes from `smoothing`. `table.to_arrays` turns the sign into a flag.
"""

from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Bool, Float, Int, Real
lazy from threadpoolctl import threadpool_limits

from tmjax.settings import MachineSettings
from wordbase.linalg import leading_eigenvectors
from wordbase.queries.geometry import l2_normalize, safe_norms
from wordbase.threads import in_threads

_BLOCK = 64
_FEWEST_KEPT = 32  # A share of a small pool would leave too few.
_ORDERED_SHARE = 0.12  # With more, words that merely share a part of speech come to look alike.
_RANK = 200
_SPARE_COLUMNS, _PRODUCTS = 8, 3  # Of the randomised SVD.
_SHARED_DIRECTIONS = 2  # The first singular vectors are those that most words share.
_BASIS_WORDS = 8192  # The most frequent ones, whose rows are the least noisy.

Rows = Float[np.ndarray, "words clauses"]


def from_weights(
    weights: Int[np.ndarray, "words clauses"],
    is_ordered: Bool[np.ndarray, "clauses"],
    settings: MachineSettings,
    smoothing: float = 0,
) -> "scipy.sparse.csr_array":
    """Keeps each word's heaviest positive weights, clipped to the margin.

    Args:
      weights: the machine's, with the most frequent words first.
      is_ordered: which clauses depend on word order. They come last, and are scaled down to a
        modest share of each row.
      settings: give `links` and `margin`.
      smoothing: how much of a low-rank reconstruction of the other clauses' weights is added.

    Returns:
      E, with the inferred weights negative.
    """
    most = max(int(settings.links * weights.shape[1]), _FEWEST_KEPT)
    near = len(is_ordered) - int(is_ordered.sum())

    def heaviest(rows: np.ndarray) -> Rows:
        return np.minimum(_heaviest(rows, most), settings.margin, dtype=np.float32)

    def block(first: int) -> "scipy.sparse.csr_array":
        own = weights[first : first + _BLOCK]
        rows = heaviest(own)
        if basis is not None:
            rows[:, :near] = _smoothed(rows[:, :near], basis, smoothing, most)
            rows = heaviest(rows)
        _limit_share(rows[:, near:], rows[:, :near], settings.margin)
        places = np.flatnonzero(rows > 0.5)
        kept = np.rint(rows.take(places)).astype(np.int32)
        signed = np.where(2 * own.take(places).astype(np.int32) >= kept, kept, -kept)
        starts = np.searchsorted(places, np.arange(0, own.size + 1, own.shape[1]))
        columns = np.int32(places) % own.shape[1]
        return scipy.sparse.csr_array((signed.astype(narrow), columns, np.int32(starts)), own.shape)

    narrow = np.min_scalar_type(-settings.margin - 1)
    # BLAS keeps to one thread, so that the order of its sums does not depend on the cores.
    with threadpool_limits(1):
        basis = None
        if smoothing and min(len(weights), near) > _RANK:
            frequent = np.split(weights[:_BASIS_WORDS], range(_BLOCK, _BASIS_WORDS, _BLOCK))
            basis = _basis(list(in_threads(lambda rows: heaviest(rows)[:, :near], frequent)))
        return scipy.sparse.vstack(list(in_threads(block, range(0, len(weights), _BLOCK))))


def still_inferred(
    signed: "scipy.sparse.csr_array", before: "scipy.sparse.csr_array"
) -> "scipy.sparse.csr_array":
    """Keeps a weight marked as inferred, unless more training has at least doubled it.

    `before` has the rows of the first words of `signed`, from before that training.
    """
    signed, before = signed.astype(np.int32), before.minimum(0)
    before.resize(signed.shape)
    unproven = (before < 0) > (signed + 2 * before > 0)
    return signed - 2 * signed.multiply(unproven).tocsr()


def _heaviest(
    rows: Real[np.ndarray, "words clauses"], most: int
) -> Real[np.ndarray, "words clauses"]:
    """Zeroes all but the `most` heaviest positive weights. Ties go to the earlier clauses."""
    width = rows.shape[1]
    if most >= width or np.count_nonzero(rows > 0, axis=1).max(initial=0) <= most:
        return np.maximum(rows, 0)
    cut = np.maximum(np.partition(rows, -most, axis=1)[:, -most, None], 0)
    is_kept = rows > cut
    tied = np.flatnonzero(rows == np.where(cut > 0, cut, rows.max() + 1))
    row = tied // width
    rank = np.arange(len(tied)) - np.searchsorted(row, np.arange(len(rows)))[row]
    is_kept.put(tied[rank < most - np.count_nonzero(is_kept, axis=1)[row]], True)
    return rows * is_kept


class _Basis(NamedTuple):
    """Right singular vectors of the weights' roots, with each clause multiplied by its scale."""

    scales: Float[np.ndarray, "clauses"]
    vectors: Float[np.ndarray, "rank clauses"]


def _basis(blocks: list[Rows]) -> _Basis:
    """Clauses that most words weigh are scaled down, or they would take up the basis."""
    squares = list(in_threads(lambda rows: (l2_normalize(rows) ** 2).sum(axis=0), blocks))
    spread = np.sqrt(np.sum(squares, axis=0))
    scales = np.maximum(spread, np.median(spread) / 4 or 1) ** -0.5
    rows = np.vstack(list(in_threads(lambda rows: l2_normalize(np.sqrt(rows) * scales), blocks)))
    shape = (len(scales), _RANK + _SPARE_COLUMNS)
    _, columns = leading_eigenvectors(
        lambda columns: ((rows @ columns).T @ rows).T, shape, _PRODUCTS, shape[1] // 2, seed=0
    )
    return _Basis(scales, l2_normalize(columns.T[_SHARED_DIRECTIONS:_RANK]))


def _smoothed(rows: Rows, basis: _Basis, amount: float, most: int) -> Rows:
    """Adds the clauses that go with a word's own ones in other words. Rows keep their lengths."""
    reduced = np.sqrt(rows) * basis.scales @ basis.vectors.T
    related = l2_normalize(_heaviest(reduced @ basis.vectors, most // 2))
    return (
        l2_normalize(l2_normalize(rows) + np.float32(amount) * related) * safe_norms(rows)[:, None]
    )


def _limit_share(ordered: Float[np.ndarray, "words ordered"], near: Rows, margin: int) -> None:
    """Scales `ordered` down in place, to at most its share of each row's squared length.

    A row that is nearly all word order keeps more, or only noise would be left of it.
    """
    allowed = (
        np.maximum(safe_norms(near), margin / 4) * (_ORDERED_SHARE / (1 - _ORDERED_SHARE)) ** 0.5
    )
    ordered *= np.minimum(allowed / safe_norms(ordered), 1)[:, None]
