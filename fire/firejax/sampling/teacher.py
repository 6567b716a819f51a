"""The teacher: word vectors from all the corpus's pair counts, for training to start from and fit.

They are not part of the model.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse
from jaxtyping import Float

from wordbase.queries.geometry import l2_normalize
from wordbase.text import cooccurrence, subsampling
from wordbase.text.corpus import Corpus

RANK = 512
_LEAST_POWER, _AMPLE_TOKENS = 0.3, 64e6
_PRODUCTS = 6
_CACHED_COLUMNS = 64


def vectors(
    corpus: Corpus, keep: Float[np.ndarray, "words"], window: int, rank: int, seed: int
) -> Float[np.ndarray, "words rank"]:
    """Unit rows whose dot products say how related two words are, the strongest columns first.

    They are the leading eigenvectors of the positive pointwise mutual information of nearby
    words, after subsampling with the chances `keep`. Leaving out those of negative eigenvalues is
    like adding a word's context vector to its own: it brings together words that occur together,
    as well as those with the same neighbours.
    """
    passes = subsampling.passes_wanted(corpus, keep)  # Under 1, it bounds time and memory.
    ppmi = cooccurrence.ppmi(corpus, keep, passes, window, seed, context_power=1)
    ppmi.eliminate_zeros()
    rank = min(rank, -(-len(keep) // 3))
    values, columns = _leading_eigenvectors(ppmi, rank, seed)
    # The less text there is, the more of the last columns are noise, so the less they count.
    power = np.float32(
        _LEAST_POWER * np.clip(1 + np.log10(_AMPLE_TOKENS / len(corpus.tokens)), 1, 3)
    )
    rows = l2_normalize(columns * np.maximum(values, 0) ** power)[:, : max((values > 0).sum(), 1)]
    return l2_normalize(rows - rows.mean(axis=0))


def _leading_eigenvectors(
    matrix: scipy.sparse.csr_array, rank: int, seed: int
) -> tuple[Float[np.ndarray, "rank"], Float[np.ndarray, "words rank"]]:
    """Randomised subspace iteration on a symmetric matrix. The highest eigenvalue comes first.

    scikit-learn's multiplies all the columns at once on one core, which takes five times as long.
    """

    def times(columns: np.ndarray) -> np.ndarray:
        blocks = np.array_split(columns, -(-rank // _CACHED_COLUMNS), axis=1)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.hstack(list(threads.map(matrix.dot, blocks)))

    product = times(np.random.default_rng(seed).standard_normal((matrix.shape[0], rank), "f"))
    for _ in range(_PRODUCTS - 1):
        squares, axes = np.linalg.eigh(np.float64(product.T @ product))
        basis = product @ np.float32(axes / np.sqrt(np.maximum(squares, 1e-6 * squares[-1] + 1e-9)))
        product = times(basis)
    values, axes = np.linalg.eigh(basis.T @ product)
    return values[::-1], l2_normalize((product @ axes[:, ::-1]).T).T
