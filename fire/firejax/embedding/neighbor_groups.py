"""Senses for fields that are not radial, whose locations cannot be read one at a time.

They are groups of words that are each close to a word, but not to one another.
"""

from typing import NamedTuple

import numpy as np

from firejax.embedding.phrases import Phrase
from wordbase.queries.ranking import clusters, top_k


class Rule(NamedTuple):
    """The numbers behind `find`, which the page follows too."""

    share: float = 0.02  # Of the vocabulary, as in the reference's 1,000 candidates among 50,000.
    fewest: int = 24
    most: int = 500
    apart: float = 0.5
    smallest: float = 0.05


RULE = Rule()


def find(phrase: Phrase) -> list[list[int]]:
    """The word ids of each sense, nearest first. The sense with the nearest word comes first.

    The words nearest to the phrase are clustered by average linkage. Two clusters are different
    senses if they are less than half as similar to each other as the words are to the phrase.
    """
    model = phrase.model
    scores = phrase.similarities()
    scores[phrase.ids] = 0
    count = int(np.clip(RULE.share * len(model), RULE.fewest, RULE.most))
    near = np.array([word for word in top_k(scores, count) if scores[word] > 0], np.int64)
    if len(near) < 2:
        return [near.tolist()] * len(near)
    mutual = model.cross_by_id(near, near)[np.triu_indices(len(near), 1)]
    groups = [near[at].tolist() for at in clusters(mutual, RULE.apart * scores[near].mean())]
    smallest = min(max(RULE.smallest * len(near), 2), max(map(len, groups)))
    return [group for group in groups if len(group) >= smallest]
