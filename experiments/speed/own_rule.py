"""Times each machine's rounds under a changed feedback rule, in turns with the built-in one.

python -m experiments.speed.own_rule CORPUS...
"""

import statistics
from typing import Any

import numpy as np
from absl import app

import tmjax
from experiments.helpers import corpora
from tmjax.any_of.weights import weight_feedback
from tmjax.feedback import Feedback, Observation, paper_feedback
from wordbase.text.preparing import prepare

TURNS = 2


def positives_count_double(key: Any, votes: Any, label: Any, margin: Any, size: Any) -> Any:
    return weight_feedback(key, votes, label, margin, size) * (1 + label)


def supporters_only(key: Any, seen: Observation, hyper: Any) -> Feedback:
    chosen = paper_feedback(key, seen, hyper)
    return chosen._replace(reject=chosen.reject & (seen.weights >= 0))


MACHINES: dict[str, tuple[Any, Any]] = {
    "default": (
        tmjax.TMSettings(rounds=70, batch_size=64, clause_rounds=0, rivals=False, smoothing=0),
        positives_count_double,
    ),
    "paper's": (tmjax.PaperSettings(rounds=35), supporters_only),
}


def seconds_a_round(corpus: Any, settings: Any, rule: Any) -> float:
    """The median over the run, so that compiling plays no part."""
    marks: list[tuple[int, float]] = []

    def note(run: tmjax.Snapshot) -> None:
        marks.append((run.done, run.metrics["seconds"]))

    tmjax.train(corpus, config=settings, rule=rule, callback=note, progress=False)
    rounds, seconds = np.diff(marks, axis=0).T
    return float(np.median(seconds / rounds))


def main(argv: list[str]) -> None:
    for name, (settings, rule) in MACHINES.items():
        corpus = prepare(corpora.paths(argv), settings)
        turns = [
            [seconds_a_round(corpus, settings, each) for each in (None, rule)] for _ in range(TURNS)
        ]
        usual, changed = map(statistics.fmean, zip(*turns, strict=True))
        print(
            f"The {name} machine: {usual:.3f} s a round, or {changed:.3f} ({changed / usual:.2f}x)."
        )


if __name__ == "__main__":
    app.run(main)
