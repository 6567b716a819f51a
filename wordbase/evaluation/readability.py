"""Whether a model's clauses and dimensions each mean one thing, by another model's vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from wordbase.errors import InputError
from wordbase.evaluation import estimates
from wordbase.evaluation.protocol import Embedding, known, resolve_case
from wordbase.evaluation.report import SetScore
from wordbase.queries.geometry import l2_normalize

COMMON_WORDS = 100
_PERCENTILE = 99
_RANDOM_PAIRS = 200_000
_HEAVIEST = 5
_INTRUDERS = 10  # For each dimension.
_INTRUDER_POOL = 512
_BLOCK = 1024


class Judge:
    """Someone else's vectors for some words, centred on those words and of unit length.

    Attributes:
      words: those that the judge knows, in their given order.
      vectors: a row for each.
    """

    def __init__(self, judge: Any, words: Sequence[str]) -> None:
        self.words = [word for word in words if resolve_case(judge, word) in judge]
        if len(self.words) <= _HEAVIEST:
            raise InputError(
                f"The judge knows only {len(self.words)} of the model's words. "
                "Choose vectors of the same language."
            )
        rows = _rows(judge, [resolve_case(judge, word) for word in self.words], "The judge")
        self.vectors = l2_normalize(rows - rows.mean(axis=0))

    def cut(self) -> float:
        """The cosine that only one random pair in a hundred reaches, the common words apart."""
        rest, random = self.vectors[_common(self.words) :], np.random.default_rng(0)
        first = random.integers(len(rest), size=_RANDOM_PAIRS)
        second = (first + random.integers(1, len(rest), size=_RANDOM_PAIRS)) % len(rest)
        blocks = np.array_split(np.stack([first, second]), _RANDOM_PAIRS // _BLOCK, axis=1)
        cosines = np.concatenate([np.vecdot(*rest[pairs]) for pairs in blocks])
        return float(np.percentile(cosines, _PERCENTILE))

    def fits(self, groups: Int[np.ndarray, "*groups size"]) -> Float[np.ndarray, "*groups size"]:
        """Each word's mean cosine with the others of its group."""
        rows = self.vectors[groups]
        others = rows.sum(axis=-2, keepdims=True) - rows
        return np.vecdot(rows, others) / (groups.shape[-1] - 1)


def scores(
    model: Any, judge: Any, peers: Sequence[Embedding] = ()
) -> dict[str, dict[str, SetScore]]:
    """Scores a model's dimensions, and its clauses if it has any.

    Args:
      model: has `words`, most frequent first, and gives their rows as `model[words]`.
      judge: gives rows in the same way, and had no part in the model's training.
      peers: word intrusion uses only the words that these know too.

    Returns:
      The scores by task and name, as a `Report` holds them.
    """
    _rows(model, model.words[:1], "Readability is measured on dimensions, and the model")
    judged, tasks = Judge(judge, model.words), {}
    if hasattr(model, "clauses"):
        tasks["clauses"] = {"clauses": clauses(model, judged)}
    if peers:
        shared = known(model.words, peers)
        judged = Judge(judge, [word for word in model.words if word in shared])
    return tasks | {"dimensions": {"intrusion": intrusion(model, judged)}}


def clauses(model: Any, judge: Judge) -> SetScore:
    """How many clauses are clean, how many have several words, and how much text they cover.

    A clause of several words is clean if each one's mean cosine with the others reaches the
    judge's cut. Words that the judge lacks are left out, and a clause with fewer than two left is
    not judged.
    """
    places, cut = {word: at for at, word in enumerate(judge.words)}, judge.cut()
    groups = ([places[word] for word in each.words if word in places] for each in model.clauses)
    clean = [judge.fits(np.array(group)).min() >= cut for group in groups if len(group) > 1]
    is_several = np.array([len(each.words) > 1 for each in model.clauses])
    held, rest = {word for each in model.clauses for word in each.words}, _common(model.words)
    is_held = np.array([word in held for word in model.words[rest:]])
    counts = np.array(model.vocabulary.counts[rest:])
    measures = {
        "clean": estimates.bootstrap(estimates.share, np.array(clean)),
        "several_words": estimates.bootstrap(estimates.share, is_several),
        "tokens": estimates.bootstrap(_weighted_share, is_held, counts),
    }
    return SetScore(measures, "clauses", int(is_several.sum()), len(clean))


def intrusion(model: Any, judge: Judge) -> SetScore:
    """How often the judge picks out an intruder among a dimension's five heaviest words.

    An intruder is below the mean in this dimension, and among the heaviest in another. The judge
    picks the word that fits the other five least, so chance is one in six.
    """
    heaviest, least, means = _heaviest(model, judge.words)
    random = np.random.default_rng(0)
    pool = random.permutation(np.unique(heaviest[least > means]))[:_INTRUDER_POOL]
    rows = _rows(model, [judge.words[at] for at in pool], "The model")
    hits = []
    for dimension in np.flatnonzero(least > means):
        intruders = random.permutation(pool[rows[:, dimension] < means[dimension]])[:_INTRUDERS]
        if len(intruders):
            groups = np.column_stack([np.tile(heaviest[dimension], (len(intruders), 1)), intruders])
            hits.append(np.mean(judge.fits(groups).argmin(axis=1) == _HEAVIEST))
    accuracy = estimates.bootstrap(estimates.share, np.array(hits))
    return SetScore({"accuracy": accuracy}, "dimensions", len(means), len(hits))


def _heaviest(
    model: Any, words: Sequence[str]
) -> tuple[Int[np.ndarray, "width 5"], Float[np.ndarray, "width"], Float[np.ndarray, "width"]]:
    """For each dimension: its heaviest words, the least of their values, and the mean value."""
    places, values, sums = [], [], []
    for first in range(0, len(words), _BLOCK):
        columns = _rows(model, words[first : first + _BLOCK], "The model").T.copy()
        sums.append(columns.sum(axis=1, dtype=np.float64))
        for _ in range(_HEAVIEST):  # Ties go to the more frequent word.
            cells = np.arange(len(columns)), columns.argmax(axis=1)
            places.append(first + cells[1])
            values.append(columns[cells])
            columns[cells] = -np.inf
    best = np.argsort(-np.array(values), axis=0, kind="stable")[:_HEAVIEST]
    least = np.take_along_axis(np.array(values), best[-1:], axis=0)[0]
    return (
        np.take_along_axis(np.array(places), best, axis=0).T,
        least,
        np.sum(sums, axis=0) / len(words),
    )


def _rows(model: Any, words: Sequence[str], name: str) -> Float[np.ndarray, "words width"]:
    rows = model[list(words)] if hasattr(model, "__getitem__") else None
    if not isinstance(rows, np.ndarray):
        raise InputError(f"{name} has no vectors. Use a Tsetlin Machine or a vector file.")
    return rows.astype(np.float32)


def _common(words: Sequence[str]) -> int:
    return min(COMMON_WORDS, len(words) // 10)


def _weighted_share(hits: estimates.Column, weights: estimates.Column) -> np.ndarray:
    return np.vecdot(hits, weights) / weights.sum(axis=-1)
