"""Word similarity: how well a model's scores follow people's for pairs of words."""

from collections.abc import Sequence

import numpy as np

from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.pairs import ScoredPair, read_pairs
from wordbase.evaluation.protocol import Embedding, known, resolve_case
from wordbase.evaluation.report import SetScore

_STATISTICS = (estimates.spearman, estimates.kendall, estimates.cosine)


def read(source: str) -> list[ScoredPair]:
    return read_pairs(datasets.fetch(f"similarity/EN-{source}.txt"))


def score(
    model: Embedding, pairs: Sequence[ScoredPair], peers: Sequence[Embedding] = ()
) -> SetScore:
    """Over the pairs whose words the model and its peers all know."""
    words = known((word for pair in pairs for word in pair[:2]), [model, *peers])
    covered = [pair for pair in pairs if pair.first in words and pair.second in words]
    human = np.array([pair.score for pair in covered])
    asked = [
        (resolve_case(model, first), resolve_case(model, second)) for first, second, _ in covered
    ]
    ours = np.asarray(model.pair_similarities(asked), np.float64)
    measures = {each.__name__: estimates.bootstrap(each, human, ours) for each in _STATISTICS}
    return SetScore.if_covered(measures, "pairs", len(pairs), len(covered))
