"""The `firejax` command."""

import collections
import json
from collections.abc import Sequence

from absl import flags
lazy from matplotlib.figure import Figure

import firejax
from firejax import Model, Phrase
from wordbase.commands import evaluating, shared, shell, writing
from wordbase.queries import rows


def _phrase(model: Model, text: str) -> Phrase:
    """One word, or the sum of several between spaces. An unknown word is an error."""
    words = filter(None, model.vocabulary.with_phrases(text.split()))
    ids = model.vocabulary.ids([text] if text in model else list(words) or [text])
    return Phrase(model, collections.Counter(model.words[at] for at in ids))


def _define_senses(values: flags.FlagValues, _: Sequence[str]) -> None:
    text = "A sentence. Only the sense that it uses is shown."
    flags.DEFINE_string("text", None, text, flag_values=values)
    shared.define_topn(values, "words for each sense")
    shared.define_formats(values)
    text = "With --json, give each sense as an object with its index, weight and locations."
    flags.DEFINE_bool("details", False, text, flag_values=values)


def _senses(values: flags.FlagValues, folder: str, text: str) -> None:
    model = firejax.load(folder)
    phrase = _phrase(model, text)
    found = model.senses(phrase, values.topn)
    senses = dict(enumerate(found))
    if senses and values.text is not None:
        senses = {(used := model.sense_of(phrase, values.text)): senses[used]}
    if values.csv:
        print(rows.as_csv([row for row in found.to_rows() if row["sense"] in senses]), end="")
    elif not values.json:
        for index, sense in senses.items():
            print(f"{index + 1}. {', '.join(sense)} ({sense.weight:.0%})")
    elif values.details:
        details = [
            {
                "index": at,
                "words": each,
                "weight": each.weight,
                "locations": each.locations.tolist(),
            }
            for at, each in senses.items()
        ]
        print(json.dumps(details))
    else:
        print(json.dumps(list(senses.values())))


def _define_explain(values: flags.FlagValues, _: Sequence[str]) -> None:
    shared.define_topn(values, "places")
    shared.define_formats(values)


def _explain(values: flags.FlagValues, folder: str, first: str, second: str) -> None:
    model = firejax.load(folder)
    shared.show(values, model.explain(_phrase(model, first), _phrase(model, second)))


def _draw(_: flags.FlagValues, folder: str, *texts: str) -> Figure:
    model = firejax.load(folder)
    return model.plot(*(_phrase(model, text) for text in texts))


COMMANDS = (
    shared.train_command(firejax.train, [firejax.FireSettings()], "locations=10"),
    writing.prepare_command(),
    shared.neighbors_command(firejax.load, _phrase),
    shell.Command(
        "senses",
        "List the senses of a word, or say which of them a sentence uses.",
        "MODEL WORD",
        'runs/wiki bank --text="we fished from the bank of the river"',
        _define_senses,
        _senses,
    ),
    shell.Command(
        "explain",
        "List the places of the map that make two words or quoted phrases similar.",
        "MODEL WORD OTHER",
        "runs/wiki bank river",
        _define_explain,
        _explain,
    ),
    evaluating.evaluate_command(firejax.load, Model.SCORES),
    writing.plot_command(
        "Draw a word or a quoted phrase on the map, or two and where they meet.",
        "MODEL WORD [OTHER]",
        "runs/wiki bank --output=bank.png",
        _draw,
    ),
    writing.explore_command(firejax.load, has_clauses=False),
    writing.export_command(firejax.load, "parameters.npz"),
    writing.add_command(firejax.load),
)


def main(argv: Sequence[str] | None = None) -> int:
    return shell.main("firejax", COMMANDS, argv)
