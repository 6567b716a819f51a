"""Trains the Tsetlin Machine in several ways, and scores each on the six similarity sets.

python -m experiments.quality.tm_quality --study=faithfulness|rules|conjunctions|ablations CORPUS...
"""

import dataclasses
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from absl import app, flags

import tmjax
from configs import tm_conjunctions
from experiments.helpers import corpora, measures
from tmjax import TMSettings
from tmjax.settings import MAX_WEIGHT
from wordbase.evaluation import similarity
from wordbase.evaluation.sets import GROUPS, SETS
from wordbase.text.corpus import Corpus
from wordbase.text.preparing import prepare

Runs = Iterator[tuple[str, Corpus, TMSettings | tmjax.PaperSettings]]


def faithfulness(paths: list[Path]) -> Runs:
    """The paper's settings for 300 rounds."""
    yield (
        "paper, 300 rounds",
        prepare(paths, tmjax.PAPER),
        dataclasses.replace(tmjax.PAPER, rounds=300),
    )


def rules(paths: list[Path]) -> Runs:
    """Both steps from the same starts, at a size that the exact one can finish."""
    small = dataclasses.replace(tmjax.PAPER, vocab_size=5000, clauses=128, literals=512, rounds=200)
    corpus = prepare(paths, small)
    for seeded, step in itertools.product((True, False), ("exact", "batched")):
        name = f"{step}, {'seeded' if seeded else 'unseeded'}"
        yield name, corpus, dataclasses.replace(small, seeded=seeded, step=step)


def conjunctions(paths: list[Path]) -> Runs:
    """From the paper's settings to tm_conjunctions.py in steps, training only the scored words."""
    pairs = (pair for name in GROUPS["six"] for pair in similarity.read(SETS[name][1]))
    corpus, last = prepare(paths, tmjax.PAPER), tm_conjunctions.get_config()
    targets = [word.lower() for pair in pairs for word in pair[:2]]
    settings = tmjax.PaperSettings.resolve(targets=targets, rounds=last.rounds)
    steps: list[dict[str, Any]] = [{}, {"specificity": 30}]
    for names in (
        ["margin"],
        ["common_words", "literals"],
        ["clauses"],
        ["specificity", "accumulation"],
        ["links"],
    ):
        steps.append({name: last[name] for name in names})
    for change in steps:
        settings = dataclasses.replace(settings, **change)
        yield measures.line(change) or "paper", corpus, settings


def ablations(paths: list[Path]) -> Runs:
    """The default settings, and then with one of them changed."""
    corpus = prepare(paths, TMSettings(vocab_size=20_000))
    yield "default", corpus, TMSettings()
    changes: list[dict[str, Any]] = [
        {"clause_rounds": 0},
        {"equal_batches": True},
        {"rivals": False},
        {"margin": MAX_WEIGHT},
        {"subsampling": 0},
        {"window": 2},
        {"links": 1},
        {"specificity": 1.7},
        {"specificity": 2.5},
        {"smoothing": 0 if TMSettings().for_corpus(corpus.vocabulary.total).smoothing else 1},
    ]
    for change in changes:
        yield measures.line(change), corpus, TMSettings(**change)


STUDIES = {study.__name__: study for study in (faithfulness, rules, conjunctions, ablations)}
STUDY = flags.DEFINE_enum("study", None, list(STUDIES), "What to measure.", required=True)
SEEDS = flags.DEFINE_integer("seeds", 1, "How many seeds each run is repeated with.")
JUDGE = flags.DEFINE_string("judge", None, "A vector file. Adds readability and more sets.")


def main(argv: list[str]) -> None:
    for name, corpus, settings in STUDIES[STUDY.value](corpora.paths(argv)):
        for seed in range(SEEDS.value):
            began = time.perf_counter()
            model = tmjax.train(corpus, config=settings, seed=seed, progress=False)
            metrics = {"words": len(model), "seconds": time.perf_counter() - began}
            metrics |= measures.scores(model)
            if JUDGE.value:
                metrics |= measures.of_vectors(model, JUDGE.value)
            print(f"{name}, seed {seed}:", measures.line(metrics), flush=True)


if __name__ == "__main__":
    app.run(main)
