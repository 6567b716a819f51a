import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from wordbase.evaluation import polysemy
from wordbase.evaluation.suite import evaluate
from wordbase.vectors.model import Vectors

RANDOM = np.random.default_rng(0)
WORDS = [f"{'w' * (number % 5)}{number:03}" for number in range(200)]
SENSES = dict(zip(WORDS, RANDOM.choice([1, 3], 200).tolist(), strict=True))


class Blobs:
    words = WORDS

    def __contains__(self, word):
        return word in SENSES

    def cloud(self, word, _):
        return np.repeat(10 * np.arange(SENSES[word]), 8)[:, None] + RANDOM.normal(0, 0.1, (1, 2))


def test_clusters_are_counted_as_dbscan_counts_them():
    points, radii = np.random.default_rng(1).normal(size=(200, 2)), np.geomspace(0.03, 1, 15)
    expected = [DBSCAN(radius).fit_predict(points).max() + 1 for radius in radii]
    assert polysemy.cluster_counts(points, radii).tolist() == expected
    assert max(expected) > 3


def test_a_cloud_of_vectors_is_their_principal_components():
    rows = normalize(np.random.default_rng(1).normal(size=(200, 6)))
    nearest = np.argsort(-rows @ rows[3])[:30]
    cloud = Vectors.of(WORDS, rows).cloud(WORDS[3], 30)
    assert pdist(cloud) == pytest.approx(pdist(PCA(2).fit_transform(rows[nearest])), abs=1e-4)


def test_planted_senses_are_found_beyond_the_baselines(cache):
    cache("polysemy/wordnet-542.txt", "\n".join(f"{word}\t{n}" for word, n in SENSES.items()))
    found, *baselines = evaluate(Blobs(), "polysemy").sets.values()
    assert [found[name] for name in ("accuracy", "pearson", "partial")] == pytest.approx([1] * 3)
    assert found["gain"] > 0.35
    assert [each["accuracy"] < 0.62 for each in baselines] == [True] * 3


def test_a_setting_is_not_chosen_on_the_words_that_it_scores():
    task = polysemy.Task(Blobs(), SENSES)
    guesses = np.random.default_rng(1).integers(1, 3, (5000, 200))
    assert ((guesses == 2) == task.truth).mean(axis=1).max() > 0.6
    assert task.score(guesses)["accuracy"] < 0.56


def test_knowing_only_the_length_adds_nothing():
    random = np.random.default_rng(1)
    task = polysemy.Task(Blobs(), {word: 8 - len(word) + random.integers(-1, 2) for word in WORDS})
    score = task.score(8 - task.controls.T[:1] + random.normal(0, 0.1, 200))
    assert score["pearson"] > 0.8
    assert abs(score["partial"]) < 0.2
    assert abs(score["gain"]) < 0.03


def test_too_few_words_have_no_score(tm):
    assert polysemy.score(tm, {"tea": 1, "ward": 3, "zebra": 1})["accuracy"] is None
    assert polysemy.score(tm, {"zebra": 1}).covered == 0
