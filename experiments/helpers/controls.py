"""Embeddings that show how much of a score needs no learning, or only a better recipe."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from wordbase.queries.geometry import l2_normalize
from wordbase.vectors.model import Vectors

_WIDTH = 300


class Random:
    """A Gaussian vector for any word."""

    def __contains__(self, word: object) -> bool:
        return True

    def __getitem__(self, words: Iterable[str]) -> np.ndarray:
        seeds = (zlib.crc32(word.encode()) for word in words)
        return np.array([np.random.default_rng(seed).normal(size=_WIDTH) for seed in seeds])


class Constant:
    """Every pair of words is equally similar."""

    def __contains__(self, word: object) -> bool:
        return True

    def pair_similarities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return np.ones(len(pairs))


class LessCommonComponent:
    """SIF in full, as Arora et al. have it: the sentences' first singular vector is taken out."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors

    def __contains__(self, word: object) -> bool:
        return word in self._vectors

    def sentence_similarities(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        rows = self._vectors.encode([*firsts, *seconds])
        common = np.linalg.svd(rows, full_matrices=False).Vh[0]
        return np.vecdot(*np.split(l2_normalize(rows - np.outer(rows @ common, common)), 2))
