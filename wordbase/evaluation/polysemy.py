"""Polysemy: whether the clusters among a word's neighbours count its senses.

Whatever is chosen or fitted to score a word is chosen on the other folds' words.
"""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.cluster.hierarchy
import scipy.spatial.distance
from jaxtyping import Float, Int, Real
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.protocol import Embedding, known, lowercase_forms, resolve_case
from wordbase.evaluation.report import Measures, SetScore

_FOLDS = 10
_SHARE = 0.02  # Of the vocabulary, as in FIRE's reference, with at most its 1,000 words.
_CORE_POINTS = 5
_RADII = np.geomspace(0.01, 1, 41)  # In spreads of a typical cloud.
_MEASURES = ("accuracy", "pearson", "partial", "gain")

Counts = Real[np.ndarray, "settings words"]


def read(source: str) -> dict[str, int]:
    rows = map(str.split, datasets.lines(f"polysemy/{source}.txt"))
    return {word: int(senses) for word, senses in rows}


def score(model: Embedding, senses: Mapping[str, int], peers: Sequence[Embedding] = ()) -> SetScore:
    """A word has as many senses as DBSCAN finds clusters in its `cloud`."""
    task = Task(model, senses, peers)
    size = int(np.clip(_SHARE * len(model.words), 2 * _CORE_POINTS, 1000))
    # These matrices are too small to share between cores, so the words are shared instead.
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as threads:
        clouds = list(threads.map(lambda word: model.cloud(word, size), task.words))
        spread = np.median([np.sqrt(cloud.var(axis=0).sum()) for cloud in clouds] or 0)
        counts = list(threads.map(lambda cloud: cluster_counts(cloud, spread * _RADII), clouds))
        return task.score(np.reshape(counts, (-1, len(_RADII))).T)


def baselines(
    model: Embedding, senses: Mapping[str, int], peers: Sequence[Embedding] = ()
) -> dict[str, SetScore]:
    """What can be told without looking at an embedding."""
    task = Task(model, senses, peers)
    length, rarity = task.controls.T
    return {
        "majority": task.score_feature(0 * length),
        "word length": task.score_feature(-length),
        "frequency": task.score_feature(-rarity),
    }


def cluster_counts(
    points: Float[np.ndarray, "points axes"], radii: Float[np.ndarray, "radii"]
) -> Int[np.ndarray, "radii"]:
    """How many clusters DBSCAN finds at each radius, from one tree.

    They are the groups of core points, which each edge of the spanning tree makes one fewer.
    """
    if len(points) < _CORE_POINTS:
        return np.zeros(len(radii), np.int64)
    distances = scipy.spatial.distance.cdist(points, points)
    core_from = np.partition(distances, _CORE_POINTS - 1)[:, _CORE_POINTS - 1]
    joined_from = np.maximum(distances, np.maximum(core_from, core_from[:, None]))
    edges = scipy.cluster.hierarchy.single(
        scipy.spatial.distance.squareform(joined_from, checks=False)
    )[:, 2]
    return (core_from <= radii[:, None]).sum(axis=1) - (edges <= radii[:, None]).sum(axis=1)


class Task:
    """The listed words that all the models know. Two senses or more make a word polysemous."""

    def __init__(
        self, model: Embedding, senses: Mapping[str, int], peers: Sequence[Embedding] = ()
    ) -> None:
        listed = sorted(known(senses, [model, *peers]))
        ranks = {word: rank for rank, word in enumerate(lowercase_forms(model.words), start=1)}
        self.size, self.words = len(senses), [resolve_case(model, word) for word in listed]
        self.senses = np.array([senses[word] for word in listed])
        self.truth = self.senses >= 2
        controls = [(len(word), np.log(ranks.get(word.lower(), len(ranks)))) for word in self.words]
        self.controls = np.array(controls).reshape(-1, 2)

    def score(self, counts: Counts) -> SetScore:
        """Scores predicted numbers of senses, of which there is a row for each setting."""
        return self._scored(counts, counts >= 2, is_control=False)

    def score_feature(self, feature: Float[np.ndarray, "words"]) -> SetScore:
        """Scores one of the controls, with a threshold that is chosen like a setting."""
        calls = feature >= np.r_[np.unique(feature), np.inf][:, None]
        return self._scored(np.broadcast_to(feature, calls.shape), calls, is_control=True)

    def _scored(self, values: Counts, calls: np.ndarray, *, is_control: bool) -> SetScore:
        measures: Measures = dict.fromkeys(_MEASURES)
        if min(self.truth.sum(), (~self.truth).sum()) >= _FOLDS:
            value, hit, gain = np.zeros((3, len(self.words)))
            folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
            for others, held in folds.split(self.words, self.truth):
                best = (calls[:, others] == self.truth[others]).sum(axis=1).argmax()
                value[held], hit[held] = values[best, held], calls[best, held] == self.truth[held]
                if not is_control:
                    gain[held] = self._hits(np.c_[self.controls, values[best]], others, held)
                    gain[held] -= self._hits(self.controls, others, held)
            measures["accuracy"] = estimates.bootstrap(estimates.share, hit)
            measures["pearson"] = estimates.bootstrap(estimates.pearson, value, self.senses)
            if not is_control:
                measures["gain"] = estimates.bootstrap(estimates.share, gain)
            if not is_control and np.ptp(value):
                rests = map(self._residual, (value, self.senses))
                measures["partial"] = estimates.bootstrap(estimates.pearson, *rests)
        return SetScore(measures, "words", self.size, len(self.words))

    def _hits(self, features: np.ndarray, others: np.ndarray, held: np.ndarray) -> np.ndarray:
        scaled = scale(features)
        fitted = LogisticRegression().fit(scaled[others], self.truth[others])
        return fitted.predict(scaled[held]) == self.truth[held]

    def _residual(self, values: np.ndarray) -> np.ndarray:
        """What length and frequency leave unexplained."""
        design = np.c_[self.controls, np.ones(len(values))]
        return values - design @ np.linalg.lstsq(design, values)[0]
