"""A low-rank summary of all the corpus's pair counts, from which training's labels are smoothed."""

import numpy as np
import scipy.sparse
from jaxtyping import Float
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from wordbase.text import subsampling
from wordbase.text.corpus import Corpus

_RANK = 64
_WINDOW = 3


def profiles(corpus: Corpus, keep: Float[np.ndarray, "words"]) -> Float[np.ndarray, "words rank"]:
    """Unit rows whose dot products say how alike two words' neighbours are.

    They are the leading singular vectors of the positive pointwise mutual information of nearby
    words, after subsampling with the chances `keep`.
    """
    counts = _pair_counts(corpus, keep)
    totals = np.maximum(counts.sum(axis=1), 1)
    noise = totals**0.75 / np.sum(totals**0.75)
    counts.data /= np.repeat(totals, np.diff(counts.indptr))
    counts.data /= noise[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    rank = min(_RANK, -(-len(totals) // 3))
    vectors, values, _ = randomized_svd(counts, rank, n_iter=3, random_state=0)
    # The more of all the vectors are kept, the more of them are noise, so the less the last count.
    rows = normalize(vectors * values ** min(3 * rank / len(totals), 1))
    return normalize(rows - rows.mean(axis=0))


def _pair_counts(corpus: Corpus, keep: Float[np.ndarray, "words"]) -> scipy.sparse.csr_array:
    random, shape = np.random.default_rng(0), (len(keep), len(keep))
    passes = subsampling.passes_wanted(corpus, keep)  # Under 1, it bounds time and memory.
    token = subsampling.thinned(random, corpus, keep, passes, _WINDOW).astype(np.int32)
    is_word = token < len(keep)
    counts = scipy.sparse.csr_array(shape, dtype=np.float32)
    for gap in range(1, _WINDOW + 1):
        together = is_word[gap:] & is_word[:-gap]
        first_word, second_word = token[:-gap][together], token[gap:][together]
        cells = (np.minimum(first_word, second_word), np.maximum(first_word, second_word))
        counts += scipy.sparse.csr_array((np.ones(len(first_word), np.float32), cells), shape)
    return counts + counts.T
