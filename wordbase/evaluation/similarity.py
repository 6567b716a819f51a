"""Word similarity: how well a model's scores rank pairs of words as people did."""

import dataclasses
import os
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import scipy.stats

from wordbase.evaluation import datasets
from wordbase.evaluation.pairs import ScoredPair, read_pairs


class Comparer(Protocol):
    """All that this evaluation needs of a model."""

    def __contains__(self, word: object) -> bool: ...

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray: ...


@dataclasses.dataclass(frozen=True)
class SetScore:
    """`spearman` is over the covered pairs. It is None if they are too few, or all alike."""

    spearman: float | None
    pairs: int
    covered: int


@dataclasses.dataclass(frozen=True)
class Report:
    sets: dict[str, SetScore]

    @property
    def mean(self) -> float | None:
        """The mean over all the sets, or None if one has no score."""
        scores = [score.spearman for score in self.sets.values() if score.spearman is not None]
        return statistics.fmean(scores) if len(scores) == len(self.sets) else None

    def to_json(self) -> dict[str, Any]:
        return {**dataclasses.asdict(self), "mean": self.mean}

    def __str__(self) -> str:
        width = max(map(len, ["mean", *self.sets]))

        def row(name: str, spearman: float | None) -> str:
            return f"{name:{width}}  {'-' if spearman is None else format(spearman, '.3f'):>8}"

        rows = [
            f"{row(name, score.spearman)}  {score.covered:,} of {score.pairs:,}"
            for name, score in self.sets.items()
        ]
        mean = [row("mean", self.mean)] if len(self.sets) > 1 else []
        return "\n".join([f"{'set':{width}}  spearman  pairs covered", *rows, *mean])


def evaluate(
    model: Comparer, *pair_files: str | os.PathLike[str], encoding: str = "utf-8"
) -> Report:
    """Scores `model` on the given files, or on the six standard sets if there are none."""
    if pair_files:
        sets = {str(path): read_pairs(Path(path), encoding) for path in pair_files}
    else:
        standard = datasets.SIMILARITY_SETS.items()
        sets = {name: read_pairs(datasets.fetch(dataset)) for name, dataset in standard}
    return Report({name: score_pairs(model, pairs) for name, pairs in sets.items()})


def score_pairs(model: Comparer, pairs: Sequence[ScoredPair]) -> SetScore:
    """A word counts as it is written, or else in lower case."""

    def spelt(word: str) -> str:
        return word if word in model else word.lower()

    respelt = [ScoredPair(spelt(first), spelt(second), score) for first, second, score in pairs]
    covered = [pair for pair in respelt if pair.first in model and pair.second in model]
    human = [pair.score for pair in covered]
    ours = model.pair_similarities([(pair.first, pair.second) for pair in covered])
    can_rank = len(set(human)) > 1 and len(set(ours)) > 1
    spearman = float(scipy.stats.spearmanr(human, ours).statistic) if can_rank else None
    return SetScore(spearman, len(pairs), len(covered))
