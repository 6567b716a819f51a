"""A word's senses: groups of words that are each close to it, but not to one another."""

import numpy as np
import scipy

from firejax.phrases import Phrase
from wordbase.queries.model import checked_topn, highest

_SHARE = 0.02  # Of the vocabulary, as in the reference's 1,000 candidates among 50,000 words.
_FEWEST, _MOST = 24, 500
_APART = 0.5
_SMALLEST = 0.05


def find(phrase: Phrase, topn: int) -> list[list[int]]:
    """The word ids of each sense, nearest first. The sense with the nearest word comes first.

    The words nearest to the phrase are clustered by average linkage. Two clusters are different
    senses if they are less than half as similar to each other as the words are to the phrase.
    """
    model, topn = phrase.model, checked_topn(topn)
    scores = model.similarities(phrase)
    scores[phrase.ids] = 0
    count = int(np.clip(_SHARE * len(model), _FEWEST, _MOST))
    near = np.array([word for word in highest(scores, count) if scores[word] > 0], np.int64)
    if len(near) < 2:
        return [near.tolist()[:topn]] * len(near)
    first, second = np.triu_indices(len(near), 1)
    mutual = model.similarities_by_id(near[first], near[second]).astype(np.float64)
    tree = scipy.cluster.hierarchy.average(mutual.max() - mutual)
    cut = mutual.max() - _APART * scores[near].mean()
    labels = scipy.cluster.hierarchy.fcluster(tree, cut, "distance")
    groups = [near[labels == label].tolist() for label in dict.fromkeys(labels)]
    smallest = min(max(_SMALLEST * len(near), 2), max(map(len, groups)))
    return [group[:topn] for group in groups if len(group) >= smallest]
