"""Sentence similarity: how well a model's scores follow people's for pairs of sentences."""

import collections
from collections.abc import Sequence

import numpy as np

from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.estimates import Estimate
from wordbase.evaluation.pairs import ScoredPair
from wordbase.evaluation.protocol import Embedding, known
from wordbase.evaluation.report import SetScore

_STATISTICS = (estimates.pearson, estimates.spearman)


def read(source: str) -> list[list[ScoredPair]]:
    """The subsets of a year's task, or the STS Benchmark's test set as one."""
    if source == "STSBenchmark":
        rows = [line.split("\t") for line in datasets.lines("sts/STSBenchmark/sts-test.csv")]
        return [[ScoredPair(row[5], row[6], float(row[4])) for row in rows]]
    inputs = [name for name in datasets.registry() if name.startswith(f"sts/{source}/STS.input.")]
    return [_subset(name) for name in inputs]


def _subset(name: str) -> list[ScoredPair]:
    """A blank line of the gold file stands for a pair that nobody scored."""
    golds = datasets.lines(name.replace(".input.", ".gs."))
    rows = [line.split("\t") for line in datasets.lines(name)]
    scored = [(row, gold) for row, gold in zip(rows, golds, strict=True) if gold.strip()]
    return [ScoredPair(row[0], row[1], float(gold)) for row, gold in scored]


def score(
    model: Embedding, subsets: Sequence[Sequence[ScoredPair]], peers: Sequence[Embedding] = ()
) -> SetScore:
    """The plain mean over the subsets. Every model scores every pair, so `peers` change nothing.

    The coverage is of the sentences' words, those without a letter apart.
    """
    columns = []
    for pairs in subsets:
        firsts, seconds, human = zip(*pairs, strict=True)
        columns.append((np.array(human), model.sentence_similarities(firsts, seconds)))
    measures = {
        statistic.__name__: Estimate.mean(estimates.bootstrap(statistic, *each) for each in columns)
        for statistic in _STATISTICS
    }
    texts = (text for pairs in subsets for pair in pairs for text in pair[:2])
    counts = collections.Counter(token for text in texts for token in text.split())
    words = [token for token in counts if any(map(str.isalpha, token))]
    covered = sum(counts[word] for word in known(words, [model]))
    return SetScore(measures, "tokens", sum(counts[word] for word in words), covered)
