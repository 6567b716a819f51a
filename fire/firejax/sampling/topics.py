"""The map: topics of the vocabulary laid out in the plane, and those that make up each word."""

import warnings
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Float, Int

from wordbase.queries.geometry import l2_normalize

_WORDS_A_TOPIC = 10
_FEWEST_TOPICS, _MOST_TOPICS = 200, 3_000
_CLUSTERED_WORDS = 30_000
_BLOCK_WORDS = 128
_PERPLEXITY = 30
_BLUR = 0.05  # Distances are in deviations of the map.
_SPACING = 0.15
_EXPLAINED = 0.6
_LEAST_STRENGTH = 0.01


class Map(NamedTuple):
    """Each topic's unit vector in the teacher's space, and its point. The points deviate by 1."""

    vectors: Float[np.ndarray, "topics rank"]
    points: Float[np.ndarray, "topics dim"]


class Places(NamedTuple):
    """Each word's topics, the strongest first, and how strongly it holds each."""

    topics: Int[np.ndarray, "words count"]
    strengths: Float[np.ndarray, "words count"]


def lay_out(teacher: Float[np.ndarray, "words rank"], dim: int, seed: int) -> Map:
    """Finds topics by k-means, and lays them out by t-SNE. Axes past the second are 0."""
    # Not lazy at the top: `threadpool_limits` reaches only libraries that are already loaded.
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    count = int(np.clip(len(teacher) // _WORDS_A_TOPIC, _FEWEST_TOPICS, _MOST_TOPICS))
    centres = teacher[:: -(-len(teacher) // _CLUSTERED_WORDS)]
    # OpenMP's threads add up in no fixed order. Equal words leave clusters empty, harmlessly.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore"):
        if count < len(centres):
            kmeans = KMeans(count, init="random", n_init=1, max_iter=8, random_state=seed)
            centres = l2_normalize(kmeans.fit(centres).cluster_centers_)
        tsne = TSNE(
            min(dim, 2),
            perplexity=min(_PERPLEXITY, len(centres) / 5),
            max_iter=500,
            metric="precomputed",
            init="random",
            random_state=seed,
        )
        distances = np.sqrt(np.maximum(2 - 2 * centres @ centres.T, 0))
        points = tsne.fit_transform(distances) if len(centres) > 1 else np.zeros((1, 1), "f")
    points = (points - points.mean(axis=0)) / (points.std(axis=0).mean() or 1)
    points = np.pad(points, [(0, 0), (0, dim - points.shape[1])])
    # A bump covers several topics, so each stands for its surroundings too.
    return Map(l2_normalize(_closeness(points, _BLUR) @ centres), points)


def of_words(teacher: Float[np.ndarray, "words rank"], layout: Map, count: int) -> Places:
    """The `count` topics that together account for most of each word's vector."""
    shared = overlaps(layout.vectors @ layout.vectors.T, layout.points)
    return matching_pursuit(teacher, layout.vectors, shared, count)


def overlaps(
    cosines: Float[np.ndarray, "topics topics"], points: Float[np.ndarray, "topics dim"]
) -> Float[np.ndarray, "topics topics"]:
    """How much of each topic another accounts for, by being like it or by lying next to it."""
    return np.maximum(_EXPLAINED * cosines, _closeness(points, _SPACING))


def matching_pursuit(
    words: Float[np.ndarray, "words rank"],
    topics: Float[np.ndarray, "topics rank"],
    overlaps: Float[np.ndarray, "topics topics"],
    count: int,
) -> Places:
    """Matching pursuit: takes a word's best topic, subtracts what that accounts for, and repeats.

    The subtraction is what finds a rare sense. The topics nearest to "bass" are all about music,
    but once music is accounted for, the best that is left is fish.
    """
    places = Places(np.zeros((len(words), count), int), np.zeros((len(words), count), np.float32))
    for first in range(0, len(words), _BLOCK_WORDS):
        left = words[block := slice(first, first + _BLOCK_WORDS)] @ topics.T
        for number in range(count):
            best = left.argmax(axis=1)
            strengths = np.maximum(left[np.arange(len(left)), best], _LEAST_STRENGTH)
            left -= strengths[:, None] * overlaps[best]
            places.topics[block, number], places.strengths[block, number] = best, strengths
    return places


def _closeness(points: Float[np.ndarray, "topics dim"], width: float) -> np.ndarray:
    squares = scipy.spatial.distance.cdist(points, points, "sqeuclidean")
    # Without the limit, most results would be subnormal numbers, which are slow to multiply.
    return np.exp(-np.minimum(squares / (2 * width**2), 30), dtype=np.float32)
