"""A low-rank summary of all the corpus's pair counts, from which training's labels are smoothed."""

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from wordbase.text.corpus import Corpus

_RANK = 64
_WINDOW = 3
_MAX_KEPT = 24_000_000  # A larger corpus is sampled down to this, which bounds time and memory.
_MAX_PASSES = 8  # A small corpus is subsampled again, so that less of it goes unused.
_CHUNK = 1 << 22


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
    passes = min(_MAX_KEPT / (keep @ corpus.vocabulary.counts), _MAX_PASSES)
    tokens: list[Int[np.ndarray, "_"]] = []
    contexts: list[Int[np.ndarray, "_"]] = []
    for first in list(range(0, len(corpus.tokens), _CHUNK)) * max(int(passes), 1):
        chunk = corpus.tokens[first : first + round(_CHUNK * min(passes, 1))]
        kept = np.flatnonzero(random.random(len(chunk)) < keep[chunk])
        tokens.append(chunk[kept].astype(np.int32))
        contexts.append(np.searchsorted(corpus.offsets, first + kept, "right").astype(np.int32))
        contexts[-1] *= (-1) ** len(contexts)  # No pair spans two chunks, or two passes.
    token, context = np.concatenate(tokens), np.concatenate(contexts)
    counts = scipy.sparse.csr_array(shape, dtype=np.float32)
    for gap in range(1, _WINDOW + 1):
        together = context[gap:] == context[:-gap]
        first_word, second_word = token[:-gap][together], token[gap:][together]
        cells = (np.minimum(first_word, second_word), np.maximum(first_word, second_word))
        counts += scipy.sparse.csr_array((np.ones(len(first_word), np.float32), cells), shape)
    return counts + counts.T
