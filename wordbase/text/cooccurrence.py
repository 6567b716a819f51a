"""How much more often words occur together than by chance."""

import numpy as np
import scipy.sparse
from jaxtyping import Float

from wordbase.text import subsampling
from wordbase.text.corpus import Corpus


def ppmi(
    corpus: Corpus, keep: Float[np.ndarray, "words"], passes: float, window: int, seed: int
) -> scipy.sparse.csr_array:
    """Words by words: positive pointwise mutual information, with contexts smoothed by 0.75.

    It is counted within `window` words, in the text that `subsampling.thinned` leaves.
    """
    counts = _pair_counts(corpus, keep, passes, window, seed)
    totals = np.maximum(counts.sum(axis=1), 1)
    noise = totals**0.75 / np.sum(totals**0.75)
    counts.data /= np.repeat(totals, np.diff(counts.indptr))
    counts.data /= noise[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    return counts


def _pair_counts(
    corpus: Corpus, keep: Float[np.ndarray, "words"], passes: float, window: int, seed: int
) -> scipy.sparse.csr_array:
    random, shape = np.random.default_rng(seed), (len(keep), len(keep))
    token = subsampling.thinned(random, corpus, keep, passes, window).astype(np.int32)
    is_word = token < len(keep)
    counts = scipy.sparse.csr_array(shape, dtype=np.float32)
    for gap in range(1, window + 1):
        together = is_word[gap:] & is_word[:-gap]
        first_word, second_word = token[:-gap][together], token[gap:][together]
        cells = (np.minimum(first_word, second_word), np.maximum(first_word, second_word))
        counts += scipy.sparse.csr_array((np.ones(len(first_word), np.float32), cells), shape)
    return counts + counts.T
