"""Scores a grid of the Tsetlin Machine's sense rules on CoarseWSD-20's training splits.

python -m experiments.quality.senses --data=CoarseWSD-20 --model=MODEL [--model=OTHER]

It does not read the test splits. `tmjax evaluate MODEL --sets=senses` scores those.
"""

import itertools
import statistics
from pathlib import Path

from absl import app, flags
from sklearn.metrics import adjusted_rand_score

import tmjax
from experiments.helpers import markdown
from tmjax.embedding import senses

DATA = flags.DEFINE_string("data", None, "The set's folder, with one for each word.", required=True)
MODELS = flags.DEFINE_multi_string("model", None, "A Tsetlin Machine.", required=True)

GRID = {"clauses": (30, 60, 100), "apart": (0.01, 0.02, 0.04), "smallest": (0.03, 0.06)}
MOST_SENTENCES = 700  # Of a word, evenly spread.


def read(folder: Path, model: tmjax.Model) -> tuple[list[list[str]], list[str]]:
    lines, gold = (
        (folder / f"train.{part}.txt").read_text("utf-8").splitlines() for part in ("data", "gold")
    )
    step = len(lines) // MOST_SENTENCES + 1
    return [
        model.vocabulary.splitter.split(line.partition("\t")[2]) for line in lines[::step]
    ], gold[::step]


def main(_: list[str]) -> None:
    cases = [
        (model, model.explain(folder.name), *read(folder, model))
        for model in map(tmjax.load, MODELS.value)
        for folder in sorted(Path(DATA.value).iterdir())
        if folder.is_dir() and folder.name in model
    ]
    rows = []
    for values in itertools.product(*GRID.values()):
        rule, scores, counts = senses.Rule._make([*values, *senses.RULE[len(values) :]]), [], []
        for model, word, texts, gold in cases:
            found = senses.find(word, model.pool, model.table, rule)
            scores.append(
                adjusted_rand_score(gold, senses.used_in(found, texts, model.pool, model.table))
            )
            counts.append(len(found.senses))
        rows.append(
            [
                *map(str, values),
                f"{statistics.fmean(scores):.3f}",
                f"{statistics.fmean(counts):.1f}",
            ]
        )
    print(
        markdown.table(
            [*GRID, "sense score", "senses a word"], sorted(rows, key=lambda row: row[3])
        )
    )


if __name__ == "__main__":
    app.run(main)
