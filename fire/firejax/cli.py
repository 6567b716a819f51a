"""The `firejax` command."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from absl import flags

import firejax
from firejax import Model, Phrase
from wordbase.commands import evaluating, shared, shell, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _phrase(model: Model, text: str) -> Phrase:
    """One word, or the sum of several between spaces. An unknown word is an error."""
    first, *rest = [text] if text in model else text.split() or [text]
    return sum((model[word] for word in rest), model[first])


def _define_senses(values: flags.FlagValues, _: Sequence[str]) -> None:
    shared.define_topn(values, "words for each sense")
    shared.define_json(values)


def _senses(values: flags.FlagValues, folder: str, text: str) -> None:
    model = firejax.load(folder)
    groups = model.senses(_phrase(model, text), values.topn)
    lines = (f"{number}. {', '.join(group)}" for number, group in enumerate(groups, start=1))
    print(json.dumps(groups) if values.json else "\n".join(lines))


def _draw(_: flags.FlagValues, folder: str, *texts: str) -> "Figure":
    model = firejax.load(folder)
    return model.plot(*(_phrase(model, text) for text in texts))


COMMANDS = (
    shared.train_command(firejax.train, firejax.FireSettings(), "locations=1"),
    writing.prepare_command(),
    shared.neighbors_command(firejax.load, _phrase),
    shell.Command(
        "senses",
        "List a group of words for each sense of a word.",
        "MODEL WORD",
        "runs/wiki bank",
        _define_senses,
        _senses,
    ),
    evaluating.evaluate_command(firejax.load, Model.SCORES),
    writing.plot_command(
        "Draw the field of a word or a quoted phrase, or two fields overlaid.",
        "MODEL WORD [OTHER]",
        "runs/wiki bank --output=bank.png",
        _draw,
    ),
    writing.explore_command(firejax.load, quotes=False),
    writing.export_command(firejax.load, "parameters.npz"),
    writing.add_command(firejax.load),
)


def main(argv: Sequence[str] | None = None) -> int:
    return shell.main("firejax", COMMANDS, argv)
