"""The `tmjax` command."""

import json
from collections.abc import Sequence

from absl import flags

import tmjax
from wordbase.commands import shared, shell


def _define_explain(values: flags.FlagValues, _: Sequence[str]) -> None:
    shared.define_topn(values, "clauses")
    shared.define_json(values)


def _explain(values: flags.FlagValues, folder: str, *words: str) -> None:
    found = tmjax.load(folder).explain(*words)
    print(json.dumps(found.to_json(values.topn)) if values.json else found.text(values.topn))


COMMANDS = (
    shared.train_command(tmjax.train, tmjax.TMSettings(), "rounds=300"),
    shared.neighbors_command(tmjax.load),
    shell.Command(
        "explain",
        "Show a word's clauses, or the clauses that make two words similar.",
        "MODEL WORD [OTHER]",
        "runs/wiki heart surgery",
        _define_explain,
        _explain,
    ),
    shared.evaluate_command(tmjax.load),
)


def main(argv: Sequence[str] | None = None) -> int:
    return shell.main("tmjax", COMMANDS, argv)
