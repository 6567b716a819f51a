"""Categorisation: whether clusters of a model's words are people's categories."""

import csv
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.protocol import Embedding, known, resolve_case
from wordbase.evaluation.report import SetScore
from wordbase.queries.geometry import points

_SEEDS = 10


def read(source: str) -> dict[str, str]:
    rows = csv.DictReader(datasets.lines(f"categorization/{source}.csv"))
    return {row["word"].lower(): row["category"] for row in rows if row["word"]}


def score(
    model: Embedding, categories: Mapping[str, str], peers: Sequence[Embedding] = ()
) -> SetScore:
    """Purity: the share of the words whose category is the commonest in their KMeans cluster.

    There is a cluster for each category, and the result is a mean over seeds. The interval
    resamples the words, and keeps the clusters.
    """
    shared = known(categories, [model, *peers])
    words = [word for word in categories if word in shared]
    names, truth = np.unique([categories[word] for word in words], return_inverse=True)
    purity = None
    if len(names) > 1:
        asked = [resolve_case(model, word) for word in words]
        with threadpool_limits(1):  # On so few points, threads only wait for one another.
            # The column of zeros stands in where no word is similar to anything.
            units = normalize(np.c_[points(model.similarity_matrix(asked, asked)), 0 * truth])
            hits = np.mean([_hits(units, truth, seed) for seed in range(_SEEDS)], axis=0)
        purity = estimates.bootstrap(estimates.share, hits)
    return SetScore.if_covered({"purity": purity}, "words", len(categories), len(words))


def _hits(units: np.ndarray, truth: np.ndarray, seed: int) -> np.ndarray:
    found = KMeans(truth.max() + 1, n_init=5, random_state=seed).fit_predict(units)
    _, clusters = np.unique(found, return_inverse=True)
    return contingency_matrix(truth, clusters).argmax(axis=0)[clusters] == truth
