"""A low-rank summary of all the corpus's pair counts, from which training's labels are smoothed."""

import numpy as np
from jaxtyping import Float
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from wordbase.text import cooccurrence, subsampling
from wordbase.text.corpus import Corpus

_RANK = 64
_WINDOW = 3


def profiles(
    corpus: Corpus, keep: Float[np.ndarray, "words"], seed: int
) -> Float[np.ndarray, "words rank"]:
    """Unit rows whose dot products say how alike two words' neighbours are.

    They are the leading singular vectors of the positive pointwise mutual information of nearby
    words, after subsampling with the chances `keep`.
    """
    passes = subsampling.passes_wanted(corpus, keep)  # Under 1, it bounds time and memory.
    counts = cooccurrence.ppmi(corpus, keep, passes, _WINDOW, seed)
    rank = min(_RANK, -(-len(keep) // 3))
    vectors, values, _ = randomized_svd(counts, rank, n_iter=3, random_state=seed)
    # The more of all the vectors are kept, the more of them are noise, so the less the last count.
    rows = normalize(vectors * values ** min(3 * rank / len(keep), 1))
    return normalize(rows - rows.mean(axis=0))
