"""Picks and groups the best of many scores."""

import numbers

import numpy as np
import scipy
from jaxtyping import Float, Int

from wordbase.errors import InputError


def check_topn(topn: object, name: str = "topn") -> int:
    if not isinstance(topn, numbers.Integral) or int(topn) < 0:
        raise InputError(f"{name}={topn!r} must be a whole number, 0 or more.")
    return int(topn)


def top_k(scores: Float[np.ndarray, "words"], count: int) -> list[int]:
    """The positions of the `count` highest scores, highest first. Ties go to the earlier one."""
    cut = max(len(scores) - max(count, 1), 0)
    candidates = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]].tolist()


def clusters(mutual: Float[np.ndarray, "pairs"], least: float) -> list[Int[np.ndarray, "_"]]:
    """Joins items by average linkage while groups are at least that similar.

    `mutual` is the upper triangle of their similarities. Groups come in their first items' order.
    """
    if not len(mutual):
        return [np.zeros(1, np.int64)]
    top = float(mutual.max())
    tree = scipy.cluster.hierarchy.average(top - mutual.astype(np.float64))
    labels = scipy.cluster.hierarchy.fcluster(tree, top - least, "distance")
    return [np.flatnonzero(labels == label) for label in dict.fromkeys(labels)]
