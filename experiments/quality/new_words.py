"""Trains without 1,000 benchmark words, adds them, and compares with training on all the words.

python -m experiments.quality.new_words --joint=MODEL CORPUS...
"""

import statistics
import time
from typing import Any

import numpy as np
from absl import app, flags

import firejax
import tmjax
from experiments.helpers import corpora
from wordbase.evaluation import similarity
from wordbase.evaluation.sets import GROUPS, SETS
from wordbase.text.preparing import prepare

JOINT = flags.DEFINE_string("joint", None, "A model that was trained on the corpus.", required=True)
KIND = flags.DEFINE_enum("kind", "tmjax", ["tmjax", "firejax"], "The kind of that model.")
WORKDIR = flags.DEFINE_string("workdir", None, "Where to keep the run without the words.")

REMOVED = 1_000


def main(argv: list[str]) -> None:
    package: Any = {"tmjax": tmjax, "firejax": firejax}[KIND.value]
    paths, joint = corpora.paths(argv), package.load(JOINT.value)
    sets = [similarity.read(SETS[name][1]) for name in GROUPS["six"]]
    named = {word.lower() for pairs in sets for pair in pairs for word in pair[:2] if word in joint}
    removed = set(np.random.default_rng(0).choice(sorted(named), REMOVED, replace=False).tolist())
    held = [
        [pair for pair in pairs if removed & {pair.first.lower(), pair.second.lower()}]
        for pairs in sets
    ]

    def score(model: Any) -> float:
        return statistics.fmean(similarity.score(model, pairs)["spearman"] or 0 for pairs in held)

    changes = {"stop_words": removed, "vocab_size": len(joint) - REMOVED}
    without = package.train(paths, WORKDIR.value, config=joint.settings, progress=False, **changes)
    prepared = prepare(paths, joint.SETTINGS.resolve(joint.settings))
    print(f"Jointly trained: {score(joint):.3f} on the pairs that hold a removed word.")
    for name, text in {
        "the prepared corpus": prepared,
        "the first file": paths[0],
        "all the files": paths,
    }.items():
        began = time.perf_counter()
        grown = without.add_words(text, removed, progress=False)
        seconds, found = time.perf_counter() - began, score(grown)
        print(
            f"From {name}, {seconds:.1f} s: {found:.3f} ({found / score(joint):.2f} of it).",
            flush=True,
        )


if __name__ == "__main__":
    app.run(main)
