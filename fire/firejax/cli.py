"""The `firejax` command."""

import json
from collections.abc import Sequence
from pathlib import Path

from absl import flags

import firejax
from firejax import Model, Phrase
from wordbase.commands import shared, shell, writing
from wordbase.errors import InputError
from wordbase.runs import storage

_PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")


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


def _define_plot(values: flags.FlagValues, _: Sequence[str]) -> None:
    text = f"The picture to write: {', '.join(_PICTURE_SUFFIXES)}."
    flags.DEFINE_string("output", None, text, required=True, flag_values=values)
    writing.define_overwrite(values)


def _plot(values: flags.FlagValues, folder: str, *texts: str) -> None:
    output = Path(values.output).expanduser()
    if output.suffix.lower() not in _PICTURE_SUFFIXES:
        raise InputError(f"--output must end in one of {', '.join(_PICTURE_SUFFIXES)}.")
    model = firejax.load(folder)
    with storage.writing(output, values.overwrite) as partial:
        model.plot(*(_phrase(model, text) for text in texts)).savefig(partial, dpi=130)
    print(f"Saved {output}.")


COMMANDS = (
    shared.train_command(firejax.train, firejax.FireSettings(), "locations=1"),
    shared.neighbors_command(firejax.load, _phrase),
    shell.Command(
        "senses",
        "List a group of words for each sense of a word.",
        "MODEL WORD",
        "runs/wiki bank",
        _define_senses,
        _senses,
    ),
    shared.evaluate_command(firejax.load, Model.SCORES),
    shell.Command(
        "plot",
        "Draw the field of a word or a quoted phrase, or two fields overlaid.",
        "MODEL WORD [OTHER]",
        "runs/wiki bank --output=bank.png",
        _define_plot,
        _plot,
    ),
    writing.explore_command(firejax.load, quotes=False),
    writing.export_command(firejax.load, "parameters.npz"),
    writing.add_command(firejax.load),
)


def main(argv: Sequence[str] | None = None) -> int:
    return shell.main("firejax", COMMANDS, argv)
