"""A word's senses, which are groups of its own locations, and which of them a text uses."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from firejax.embedding import neighbor_groups
from firejax.embedding.phrases import Phrase
from firejax.embedding.similarity import RadialTable
from wordbase.queries.ranking import check_topn, clusters, top_k
from wordbase.queries.rows import Row, Tabular
from wordbase.text import bags
from wordbase.text.bags import Text


class Rule(NamedTuple):
    """The numbers behind `find`, which the page follows too.

    Attributes:
      words: how many words stand for a location or a sense.
      least_score: a word that scores under this share of the best one is left out.
      familiarity: frequent words read better, so scores are divided by this power of the rank.
      familiar_rank: it is added to each rank, so that function words gain no more than others.
      apart: groups of locations whose words are less similar than this are different senses.
      smallest: the least weight of a location against the heaviest, and of a sense against all.
      most_locations: only the heaviest locations of a long phrase are looked at.
      among: how many of the most frequent words can stand for a location or a sense.
    """

    words: int = 20
    least_score: float = 0.25
    familiarity: float = 0.2
    familiar_rank: int = 1_000
    apart: float = 0.25
    smallest: float = 0.06
    most_locations: int = 24
    among: int = 20_000


RULE = Rule()


class Sense(list[str]):
    """A list of the words that show one sense, the most telling first.

    Attributes:
      weight: its share of the word. The weights of a word's senses add up to 1.
      locations: the points of the plane that carry it, the heaviest first.
    """

    def __init__(
        self, words: Iterable[str], weight: float, locations: Float[np.ndarray, "points dim"]
    ) -> None:
        super().__init__(words)
        self.weight, self.locations = weight, locations


class Senses(list[Sense], Tabular):
    """A list of a word's senses, which can also be had as rows."""

    def to_rows(self) -> list[Row]:
        return [
            {"sense": number, "weight": sense.weight, "word": word}
            for number, sense in enumerate(self)
            for word in sense
        ]


def find(phrase: Phrase, topn: int) -> Senses:
    """Each sense with up to `topn` words. For a radial field, the heaviest comes first."""
    model, topn = phrase.model, check_topn(topn)
    if isinstance(model.table, RadialTable):
        found = _by_location(phrase, topn)
    else:
        found = [
            (
                group,
                len(group),
                model.table.meeting_points(phrase.ids, phrase.weights, group[: RULE.words]),
            )
            for group in neighbor_groups.find(phrase)
        ]
    total = sum(weight for _, weight, _ in found)
    return Senses(
        Sense([model.words[at] for at in ids[:topn]], float(weight / total), locations)
        for ids, weight, locations in found
    )


def used_in(phrase: Phrase, texts: Iterable[Text]) -> Int[np.ndarray, "texts"]:
    """For each text, the sense whose words have the highest mean sim with its other words."""
    model = phrase.model
    weights = bags.weighted(texts, model.vocabulary)
    context = np.setdiff1d(weights.indices, phrase.ids)
    groups = [model.vocabulary.ids(sense) for sense in find(phrase, RULE.words)]
    if len(groups) < 2:
        return np.zeros(weights.shape[0], np.int64)
    sims = [model.table.phrase_sims(ids, np.ones(len(ids)) / len(ids), context) for ids in groups]
    return (weights[:, context] @ np.transpose(sims)).argmax(axis=1)


def top_words(scores: Float[np.ndarray, "words"], count: int) -> list[int]:
    """The ids of the `count` best words, less any that are far behind the first."""
    scores = scores[: RULE.among]
    scores = scores / (np.arange(len(scores)) + RULE.familiar_rank) ** RULE.familiarity
    least = max(RULE.least_score * scores.max(), 0)
    return [at for at in top_k(scores, count) if scores[at] > least]


def _by_location(phrase: Phrase, topn: int) -> list[tuple[list[int], float, np.ndarray]]:
    """Each sense's word ids, weight and locations.

    A location's words are those that are high there and near the phrase, and its weight is what
    it adds to their sim with the phrase. Locations are compared by their words and not by distance,
    because one sense can lie in several parts of the map.
    """
    if not (phrase.masses > 0).any():
        return []
    model, heaviest = phrase.model, top_k(phrase.masses, RULE.most_locations)
    nearness = np.maximum(phrase.similarities(), 0)
    nearness[phrase.ids] = 0
    locations = phrase.locations[heaviest]
    terms = phrase.masses[heaviest, None] * model.table.fields_at(locations)
    scores = terms * nearness
    named = [top_words(row, RULE.words) for row in scores]
    weights = np.array(
        [row[ids].sum() / (len(ids) or 1) for row, ids in zip(terms, named, strict=True)]
    )
    kept = np.flatnonzero(weights > RULE.smallest * weights.max())
    if not len(kept):
        return []
    used = np.unique(np.concatenate([named[at] for at in kept]))
    holds = np.array([np.isin(used, named[at]) for at in kept], np.float32)
    sims = holds @ model.table.cross(used, used) @ holds.T
    cosines = sims / np.sqrt(np.outer(sims.diagonal(), sims.diagonal()))
    groups = [kept[at] for at in clusters(cosines[np.triu_indices(len(kept), 1)], RULE.apart)]
    groups.sort(key=lambda at: -weights[at].sum())
    least = min(RULE.smallest * weights[kept].sum(), weights[groups[0]].sum())
    return [
        (top_words(scores[at].sum(axis=0), topn), weights[at].sum(), locations[at])
        for at in groups
        if weights[at].sum() >= least
    ]
