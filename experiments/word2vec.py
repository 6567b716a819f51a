"""The word2vec baseline: gensim's skip-gram."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec


class Model:
    """gensim's vectors, as the evaluations read a model."""

    def __init__(self, vectors: KeyedVectors) -> None:
        self.vectors = vectors

    def __contains__(self, word: object) -> bool:
        return word in self.vectors

    def __getitem__(self, words: list[str]) -> np.ndarray:
        return self.vectors[words]

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        return np.array([self.vectors.similarity(first, second) for first, second in pairs])


def train(tokenized: Path, seed: int, epochs: int = 5) -> Model:
    """Reads through `corpus_file`, which is gensim's fastest way, on every core."""
    trained = Word2Vec(
        corpus_file=str(tokenized),
        sg=1,
        vector_size=300,
        window=5,
        negative=5,
        sample=1e-4,
        min_count=1,
        epochs=epochs,
        workers=os.cpu_count(),
        seed=seed,
    )
    return Model(trained.wv)
