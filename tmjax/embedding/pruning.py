"""From a machine's dense weights to the embedding E, by pruning and smoothing.

Here a negative entry marks an inferred weight: the word's own weight on that clause is under half
of it, and the rest comes from `smoothing`. `table.to_arrays` turns the sign into a flag.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Bool, Float, Int

from tmjax.settings import MachineSettings
from wordbase.queries.geometry import l2_normalize, safe_norms

_BLOCK = 256
_FEWEST_KEPT = 32  # A share of a small pool would leave too few.
_ORDERED_SHARE = 0.12  # With more, words that merely share a part of speech come to look alike.
_RANK = 200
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
    from threadpoolctl import threadpool_limits

    most = max(int(settings.links * weights.shape[1]), _FEWEST_KEPT)
    near = len(is_ordered) - int(is_ordered.sum())

    def heaviest(rows: np.ndarray) -> Rows:
        return _heaviest(rows.astype(np.float32), most).clip(max=settings.margin)

    def block(first: int) -> "scipy.sparse.csr_array":
        own = weights[first : first + _BLOCK]
        rows = heaviest(own)
        if basis is not None:
            rows[:, :near] = _smoothed(rows[:, :near], basis, smoothing, most)
            rows = heaviest(rows)
        _limit_share(rows[:, near:], rows[:, :near], settings.margin)
        rows = np.rint(rows)
        return scipy.sparse.csr_array(np.where(own >= rows / 2, rows, -rows).astype(np.int32))

    # BLAS keeps to one thread, so that the order of its sums does not depend on the cores.
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as threads:
        basis = None
        if smoothing and min(len(weights), near) > _RANK:
            frequent = np.split(weights[:_BASIS_WORDS], range(_BLOCK, _BASIS_WORDS, _BLOCK))
            basis = _basis(np.vstack(list(threads.map(heaviest, frequent)))[:, :near])
        return scipy.sparse.vstack(list(threads.map(block, range(0, len(weights), _BLOCK))))


def still_inferred(
    signed: "scipy.sparse.csr_array", before: "scipy.sparse.csr_array"
) -> "scipy.sparse.csr_array":
    """Keeps a weight marked as inferred, unless more training has at least doubled it.

    `before` has the rows of the first words of `signed`, from before that training.
    """
    before = before.minimum(0)
    before.resize(signed.shape)
    unproven = (before < 0) > (signed + 2 * before > 0)
    return signed - 2 * signed.multiply(unproven).tocsr()


def _heaviest(rows: Rows, most: int) -> Rows:
    """Zeroes all but the `most` heaviest positive weights. Ties go to the earlier clauses."""
    rows = np.maximum(rows, 0)
    if most >= rows.shape[1]:
        return rows
    cut = np.sort(rows, axis=1)[:, -most, None]
    is_above, is_tied = rows > cut, rows == cut
    room = most - is_above.sum(axis=1, keepdims=True)
    return rows * (is_above | (is_tied & (is_tied.cumsum(axis=1, dtype=np.int32) <= room)))


class _Basis(NamedTuple):
    """Right singular vectors of the weights' roots, with each clause multiplied by its scale."""

    scales: Float[np.ndarray, "clauses"]
    vectors: Float[np.ndarray, "rank clauses"]


def _basis(rows: Rows) -> _Basis:
    """Clauses that most words weigh are scaled down, or they would take up the basis."""
    from sklearn.utils.extmath import randomized_svd

    spread = safe_norms(l2_normalize(rows).T)
    scales = np.maximum(spread, np.median(spread) / 4) ** -0.5
    vectors = randomized_svd(l2_normalize(np.sqrt(rows) * scales), _RANK, n_iter=2, random_state=0)[
        2
    ]
    return _Basis(scales, vectors[_SHARED_DIRECTIONS:])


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
