"""The teacher: word vectors from all the corpus's pair counts, for training to start from and fit.

They are not part of the model.
"""

import numpy as np
from jaxtyping import Float

from wordbase.linalg import leading_eigenvectors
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
    values, columns = leading_eigenvectors(
        ppmi.dot, (len(keep), rank), _PRODUCTS, _CACHED_COLUMNS, seed
    )
    columns = l2_normalize(columns.T).T
    # The less text there is, the more of the last columns are noise, so the less they count.
    power = np.float32(
        _LEAST_POWER * np.clip(1 + np.log10(_AMPLE_TOKENS / len(corpus.tokens)), 1, 3)
    )
    rows = l2_normalize(columns * np.maximum(values, 0) ** power)[:, : max((values > 0).sum(), 1)]
    return l2_normalize(rows - rows.mean(axis=0))
