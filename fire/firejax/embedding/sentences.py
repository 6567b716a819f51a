"""Compares many pairs of sentences at once.

A matrix of `shares` has a row of word weights for each text: all the first texts of the pairs, and
then all the second ones.
"""

from collections.abc import Iterable

import numpy as np
import scipy
from jaxtyping import Float

from firejax.embedding.similarity import Calibration, RadialTable, WordTable
from wordbase.text import bags
from wordbase.text.bags import Text
from wordbase.text.vocabulary import Vocabulary

_BLOCK_WORD_PAIRS = 1 << 20
_LONG = 2_000  # Pairs of words.


def shares(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """Texts by words: SIF weights that add up to 1 in each text."""
    weights = bags.weighted(texts, vocabulary)
    weights.data /= weights.sum(axis=1).repeat(np.diff(weights.indptr))
    return weights


def sims(table: WordTable, shares: "scipy.sparse.csr_array") -> Float[np.ndarray, "pairs"]:
    """Each pair's raw sim, which is a weighted sum over its pairs of words."""
    starts, sizes = np.split(shares.indptr[:-1], 2), np.split(np.diff(shares.indptr), 2)
    word_pairs = np.int64(sizes[0]) * sizes[1]
    is_long, found = word_pairs > _LONG, np.zeros(len(word_pairs))
    for long in np.flatnonzero(is_long):  # Each word is then looked up only once.
        left, right = (
            slice(at[long], at[long] + size[long]) for at, size in zip(starts, sizes, strict=True)
        )
        each = table.phrase_sims(shares.indices[left], shares.data[left], shares.indices[right])
        found[long] = each @ shares.data[right]
    ends = np.cumsum(word_pairs * ~is_long)
    total = ends[-1:].sum()
    for first in range(0, total, _BLOCK_WORD_PAIRS):
        numbers = np.arange(first, min(first + _BLOCK_WORD_PAIRS, total))
        pair = np.searchsorted(ends, numbers, "right")
        row, column = np.divmod(ends[pair] - 1 - numbers, sizes[1][pair])
        one, other = starts[0][pair] + row, starts[1][pair] + column
        terms = table.paired(shares.indices[one], shares.indices[other])
        found += np.bincount(pair, terms * shares.data[one] * shares.data[other], len(ends))
    return found


def similarities(table: WordTable, shares: "scipy.sparse.csr_array") -> Float[np.ndarray, "pairs"]:
    """`sims`, calibrated as words are, and then over each sentence's own, as in a cosine.

    Otherwise a sentence of unrelated words would be less like itself than two short ones are alike.
    """
    used, texts = np.unique(shares.indices), np.arange(shares.shape[0])
    own_sims = sims(table, shares[np.tile(texts, 2)])
    if isinstance(table, RadialTable):
        calibration = Calibration.from_own_sims(own_sims)
    else:
        with_references = shares[:, used] @ table.cross(used, table.references)
        calibration = Calibration.from_sims(with_references.T)
    own = calibration.compare(own_sims, calibration)
    norms = np.sqrt(np.prod(np.split(np.maximum(own, 1), 2), axis=0))  # It can be 0 or less.
    first, second = map(calibration.of, np.split(texts, 2))
    return np.where(have_words(shares), first.compare(sims(table, shares), second) / norms, 0)


def have_words(shares: "scipy.sparse.csr_array") -> np.ndarray:
    """Whether both texts of each pair hold a known word."""
    return np.logical_and(*np.split(np.diff(shares.indptr), 2))
