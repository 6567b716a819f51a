"""The `tmjax` command."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

import tmjax
from tmjax.embedding import exports
from wordbase.commands import evaluating, shared, shell, writing
from wordbase.files import storage
from wordbase.queries.display import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _define_shown(values: flags.FlagValues, _: Sequence[str]) -> None:
    shared.define_topn(values, "rows of each table; JSON has them all")
    shared.define_json(values)


def _show(values: flags.FlagValues, found: Displayed) -> None:
    print(json.dumps(found.to_json()) if values.json else found.text(values.topn))


def _explain(values: flags.FlagValues, folder: str, *words: str) -> None:
    model = tmjax.load(folder)
    is_text = len(words) == 2 and any(len(each.split()) > 1 and each not in model for each in words)
    _show(values, model.explain_sentences(*words) if is_text else model.explain(*words))


def _senses(values: flags.FlagValues, folder: str, word: str) -> None:
    _show(values, tmjax.load(folder).senses(word))


def _define_clause(values: flags.FlagValues, words: Sequence[str]) -> None:
    _define_shown(values, words)
    writing.define_text(values, "Text to find sentences in. A work folder's own is the default.")


def _clause(values: flags.FlagValues, folder: str, name: str) -> None:
    model, own = tmjax.load(folder), Path(folder).expanduser()
    corpus = writing.text_paths(values) or (own if storage.is_run(own) else None)
    clause = int(name) if name.isdecimal() else name
    _show(values, model.explain_clause(clause, corpus, **writing.reading(values)))


def _define_plot(values: flags.FlagValues) -> None:
    flags.DEFINE_bool("map", False, "Draw a t-SNE map of the words instead.", flag_values=values)
    flags.DEFINE_list("zoom", [], "Draw the map, enlarged around these words.", flag_values=values)


def _draw(values: flags.FlagValues, folder: str, *words: str) -> "Figure":
    model = tmjax.load(folder)
    return model.plot_map(words, values.zoom) if values.map or values.zoom else model.plot(words)


COMMANDS = (
    shared.train_command(tmjax.train, [tmjax.TMSettings(), tmjax.PAPER], "rounds=100"),
    writing.prepare_command(),
    shared.neighbors_command(tmjax.load),
    shell.Command(
        "explain",
        "Show a word's clauses, or why two words or quoted sentences are similar.",
        "MODEL WORD [OTHER]",
        "runs/wiki heart surgery",
        _define_shown,
        _explain,
    ),
    shell.Command(
        "senses",
        "Show a group of clauses for each sense of a word.",
        "MODEL WORD",
        "runs/wiki bank",
        _define_shown,
        _senses,
    ),
    shell.Command(
        "clause",
        "Show a clause's words, firing rate and sentences. Name its number, or a word in it.",
        "MODEL CLAUSE",
        "runs/wiki heart --corpus=wiki.txt.gz",
        _define_clause,
        _clause,
    ),
    evaluating.evaluate_command(tmjax.load),
    writing.plot_command(
        "Draw words joined to the clauses that they share.",
        "MODEL WORD...",
        "runs/wiki heart surgery love --output=graph.png",
        _draw,
        _define_plot,
    ),
    writing.explore_command(tmjax.load, quotes=True),
    writing.export_command(tmjax.load, "vectors.txt", list(exports.FORMATS)),
    writing.add_command(tmjax.load),
)


def main(argv: Sequence[str] | None = None) -> int:
    return shell.main("tmjax", COMMANDS, argv)
