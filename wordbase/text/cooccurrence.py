"""How much more often words occur together than by chance."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse
from jaxtyping import Float

from wordbase.text import subsampling
from wordbase.text.corpus import Corpus

_THREADS = 2  # Each holds all the pairs at one distance.


def ppmi(
    corpus: Corpus,
    keep: Float[np.ndarray, "words"],
    passes: float,
    window: int,
    seed: int,
    context_power: float = 0.75,
) -> scipy.sparse.csr_array:
    """Words by words: positive pointwise mutual information.

    It is counted within `window` words, in the text that `subsampling.subsample` leaves. The counts
    of contexts are raised to `context_power`, and at 1 the matrix is symmetric.
    """
    counts = _pair_counts(corpus, keep, passes, window, seed)
    totals = np.maximum(counts.sum(axis=1), 1)
    noise = totals**context_power / np.sum(totals**context_power)
    counts.data /= np.repeat(totals, np.diff(counts.indptr))
    counts.data /= noise[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    return counts


def _pair_counts(
    corpus: Corpus, keep: Float[np.ndarray, "words"], passes: float, window: int, seed: int
) -> scipy.sparse.csr_array:
    random, shape = np.random.default_rng(seed), (len(keep), len(keep))
    token = subsampling.subsample(random, corpus, keep, passes, window).astype(np.int32)
    is_word = token < len(keep)

    def at_gap(gap: int) -> scipy.sparse.csr_array:
        together = is_word[gap:] & is_word[:-gap]
        first_word, second_word = token[:-gap][together], token[gap:][together]
        cells = (np.minimum(first_word, second_word), np.maximum(first_word, second_word))
        return scipy.sparse.csr_array((np.ones(len(first_word), np.float32), cells), shape)

    with ThreadPoolExecutor(_THREADS) as threads:
        counts = sum(
            threads.map(at_gap, range(1, window + 1)),
            scipy.sparse.csr_array(shape, dtype=np.float32),
        )
    return counts + counts.T
