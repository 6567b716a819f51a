"""Categorisation: whether clusters of a model's vectors are people's categories of words."""

import csv
import statistics
from collections.abc import Mapping
from typing import Protocol

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

from wordbase.evaluation import datasets

_SEEDS = 10


class Vectors(Protocol):
    """All that this evaluation needs of a model. gensim's `KeyedVectors` has it too."""

    def __contains__(self, word: object) -> bool: ...

    def __getitem__(self, words: list[str]) -> np.ndarray: ...


def purities(model: Vectors) -> dict[str, float | None]:
    """The purity on each standard set."""
    return {name: purity(model, _read(dataset)) for name, dataset in datasets.CATEGORY_SETS.items()}


def purity(model: Vectors, categories: Mapping[str, str]) -> float | None:
    """The share of the known words whose category is the commonest in their KMeans cluster.

    There is a cluster for each category, and the result is a mean over seeds. It is None unless
    the model knows words of two categories.
    """
    words = [word for word in categories if word in model]
    truth = [categories[word] for word in words]
    if len(set(truth)) < 2:
        return None
    vectors = normalize(model[words])

    def once(seed: int) -> float:
        clusters = KMeans(len(set(truth)), n_init=5, random_state=seed).fit_predict(vectors)
        return contingency_matrix(truth, clusters).max(axis=0).sum() / len(words)

    return statistics.fmean(map(once, range(_SEEDS)))


def _read(dataset: datasets.Dataset) -> dict[str, str]:
    with datasets.fetch(dataset).open(encoding="utf-8", newline="") as file:
        return {row["word"].lower(): row["category"] for row in csv.DictReader(file) if row["word"]}
