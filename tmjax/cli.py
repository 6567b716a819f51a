"""The `tmjax` command."""

import functools
import json
from collections.abc import Sequence

from absl import flags
lazy from matplotlib.figure import Figure

import tmjax
from tmjax.embedding import changes, exports
from wordbase.commands import evaluating, shared, shell, writing
from wordbase.queries import rows
from wordbase.queries.display import Displayed


def _define_shown(values: flags.FlagValues, _: Sequence[str]) -> None:
    shared.define_topn(values, "rows of each table; JSON and CSV have them all")
    shared.define_formats(values)


def _define_quoting(sentences: int, values: flags.FlagValues, words: Sequence[str]) -> None:
    _define_shown(values, words)
    writing.define_text(values, "Text to quote, with its files and lines.")
    text = f"With --corpus, the most sentences to quote for a clause ({sentences})."
    flags.DEFINE_integer("sentences", sentences, text, lower_bound=0, flag_values=values)


def _define_explain(values: flags.FlagValues, words: Sequence[str]) -> None:
    _define_quoting(2, values, words)
    text = "With --corpus, give the evidence for only this clause: its number, or a word in it."
    flags.DEFINE_string("clause", None, text, flag_values=values)


def _explain(values: flags.FlagValues, folder: str, *words: str) -> None:
    if (values.clause and not values.corpus) or (values.corpus and len(words) > 1):
        raise flags.Error("Evidence is for one word, and needs --corpus.")
    model, options = tmjax.load(folder), {"sentences": values.sentences, **writing.reading(values)}
    corpus = writing.text_paths(values)
    found: Displayed
    if values.clause:
        found = model.evidence(words[0], _named(values.clause), corpus, **options)
    elif values.corpus:
        found = model.explain_with_evidence(words[0], corpus, values.topn, **options)
    elif len(words) == 2 and any(len(each.split()) > 1 and each not in model for each in words):
        found = model.explain_sentences(*words)
    else:
        found = model.explain(*words)
    shared.show(values, found)


def _define_senses(values: flags.FlagValues, words: Sequence[str]) -> None:
    text = "A sentence. Show which sense it uses, and why."
    flags.DEFINE_string("text", None, text, flag_values=values)
    _define_shown(values, words)


def _senses(values: flags.FlagValues, folder: str, word: str) -> None:
    model, text = tmjax.load(folder), values.text
    shared.show(values, model.senses(word) if text is None else model.explain_sense(word, text))


def _named(clause: str) -> int | str:
    return int(clause) if clause.isdecimal() else clause


def _clause(values: flags.FlagValues, folder: str, name: str) -> None:
    text = (writing.text_paths(values) or None, values.sentences)
    shared.show(
        values, tmjax.load(folder).explain_clause(_named(name), *text, **writing.reading(values))
    )


def _define_changes(values: flags.FlagValues, words: Sequence[str]) -> None:
    shared.define_topn(values, "words, or with WORD how many clauses")
    shared.define_formats(values)
    writing.define_picture(values, "With WORD, a picture to write too", required=False)


def _changes(values: flags.FlagValues, old_folder: str, new_folder: str, word: str = "") -> None:
    if values.output and not word:
        raise flags.Error("A picture is of one word's change. Name the word after the two models.")
    old, new = tmjax.load(old_folder), tmjax.load(new_folder)
    if word:
        if values.output:
            writing.save_picture(values, lambda: old.plot_change(word, new, values.topn))
        shared.show(values, old.explain_change(word, new))
        return
    found = old.changes(new, values.topn)
    listed = [{"word": each, "amount": amount} for each, amount in found]
    if values.json or values.csv:
        print(json.dumps(listed) + "\n" if values.json else rows.as_csv(listed), end="")
        return
    for each, amount in found:
        print(f"{each}\t{amount:.1f}" + "\t(within the noise)" * (amount <= changes.NOISE))


def _define_plot(values: flags.FlagValues) -> None:
    flags.DEFINE_bool("map", False, "Draw a t-SNE map of the words instead.", flag_values=values)
    flags.DEFINE_list("zoom", [], "Draw the map, enlarged around these words.", flag_values=values)


def _draw(values: flags.FlagValues, folder: str, *words: str) -> Figure:
    model = tmjax.load(folder)
    return model.plot_map(words, values.zoom) if values.map or values.zoom else model.plot(words)


COMMANDS = (
    shared.train_command(tmjax.train, [tmjax.TMSettings(), tmjax.PAPER], "rounds=100"),
    writing.prepare_command(),
    shared.neighbors_command(tmjax.load),
    shell.Command(
        "explain",
        "Show a word's clauses and evidence, or why two words or quoted sentences are similar.",
        "MODEL WORD [OTHER]",
        "runs/wiki heart surgery",
        _define_explain,
        _explain,
    ),
    shell.Command(
        "senses",
        "Show the senses of a word, or say which of them a sentence uses.",
        "MODEL WORD",
        'runs/wiki bank --text="we fished from the bank of the river"',
        _define_senses,
        _senses,
    ),
    shell.Command(
        "clause",
        "Show a clause's words, firing rate and sentences. Name its number, or a word in it.",
        "MODEL CLAUSE",
        "runs/wiki heart --corpus=wiki.txt.gz",
        functools.partial(_define_quoting, 5),
        _clause,
    ),
    shell.Command(
        "changes",
        "List the words that changed most between two models, or show how one word did.",
        "OLD NEW [WORD]",
        "runs/1990 runs/2020 cloud --output=cloud.png",
        _define_changes,
        _changes,
    ),
    evaluating.evaluate_command(tmjax.load),
    writing.plot_command(
        "Draw words joined to the clauses that they share.",
        "MODEL WORD...",
        "runs/wiki heart surgery love --output=graph.png",
        _draw,
        _define_plot,
    ),
    writing.explore_command(tmjax.load, has_clauses=True),
    writing.export_command(tmjax.load, "vectors.txt", list(exports.FORMATS)),
    writing.add_command(tmjax.load),
)


def main(argv: Sequence[str] | None = None) -> int:
    return shell.main("tmjax", COMMANDS, argv)
