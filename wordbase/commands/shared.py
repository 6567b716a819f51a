"""The commands that every kind of model has. Each imports what is slow only when it runs."""

import json
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from absl import flags
from ml_collections import config_flags

from wordbase.commands import config_files
from wordbase.commands.shell import Command, on_sigterm
from wordbase.errors import InputError
from wordbase.models.base import WordModel
from wordbase.queries import rows
from wordbase.queries.display import Displayed
from wordbase.training.settings import RunSettings
lazy from wordbase.training import processes

Load = Callable[[str], Any]


def define_json(values: flags.FlagValues) -> None:
    flags.DEFINE_bool("json", False, "Print JSON.", flag_values=values)


def define_formats(values: flags.FlagValues) -> None:
    define_json(values)
    flags.DEFINE_bool("csv", False, "Print CSV, with all the rows.", flag_values=values)
    flags.mark_bool_flags_as_mutual_exclusive(["json", "csv"], flag_values=values)


def show(values: flags.FlagValues, found: Displayed) -> None:
    """Prints a result as the flags of `define_formats` and `define_topn` ask."""
    if values.csv:
        print(rows.as_csv(found.to_rows()), end="")
    else:
        print(json.dumps(found.to_json()) if values.json else found.text(values.topn))


def define_topn(values: flags.FlagValues, what: str) -> None:
    flags.DEFINE_integer("topn", 10, f"How many {what} (10).", lower_bound=0, flag_values=values)


def train_command(
    train: Callable[..., WordModel], presets: Sequence[RunSettings], example_setting: str
) -> Command:
    """`presets` has the default settings, and then those of any learner with other fields."""

    def define(values: flags.FlagValues, words: Sequence[str]) -> None:
        flags.DEFINE_multi_string(
            "corpus",
            [],
            "A text file, archive or folder, or - for standard input. Repeat it for more. Or the "
            "output of `prepare`. Leave it out to resume on the corpus that the work folder keeps.",
            flag_values=values,
        )
        flags.DEFINE_string(
            "workdir",
            None,
            "The folder for checkpoints, metrics and the model. Training in it again resumes.",
            required=True,
            flag_values=values,
        )
        flags.DEFINE_bool("quiet", False, "Show no progress.", flag_values=values)
        text = "To train across machines: HOST:PORT of process 0, or auto under Slurm or on a pod."
        flags.DEFINE_string("coordinator", None, text, flag_values=values)
        text = "With HOST:PORT, how many processes there are."
        flags.DEFINE_integer("processes", None, text, lower_bound=1, flag_values=values)
        text = "With HOST:PORT, which of them this is, from 0."
        flags.DEFINE_integer("process", None, text, lower_bound=0, flag_values=values)
        _define_config(values, words, presets)

    # A handler cannot run while a device is waited for, and the next run clears its own folder.
    @on_sigterm(signal.SIG_DFL)
    def run(values: flags.FlagValues) -> None:
        processes.connect(values.coordinator, values.processes, values.process)
        corpus = [Path(path) for path in values.corpus] or None
        config, flag = values.config, values["config"]
        if not flag.present:  # The other fields take the defaults of the learner that these choose.
            config = {name: config[name] for name in config_flags.get_override_values(flag)}
        with processes.leaving_on_failure():
            model = train(corpus, values.workdir, config=config, progress=not values.quiet)
        if processes.is_leader():
            print(f"Saved a model of {len(model):,} words in {values.workdir}.")

    example = f"--corpus=wiki.txt.gz --workdir=runs/wiki --config.{example_setting}"
    return Command("train", "Train a model on text, or resume a run.", "", example, define, run)


def neighbors_command(
    load: Load, query: Callable[[Any, str], Any] = lambda _, word: word
) -> Command:
    """`query` turns a model and the command's argument into what `most_similar` takes."""

    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        flags.DEFINE_multi_string("plus", [], "A word to add to it.", flag_values=values)
        flags.DEFINE_multi_string("minus", [], "A word to take from it.", flag_values=values)
        define_topn(values, "words")
        define_json(values)

    def run(values: flags.FlagValues, folder: str, word: str) -> None:
        model = load(folder)
        nearest = model.most_similar([query(model, word), *values.plus], values.minus, values.topn)
        if values.json:
            print(json.dumps([{"word": word, "similarity": score} for word, score in nearest]))
            return
        if values.topn and not nearest:
            print(f"{word!r} is similar to no word. Train longer, or on more.", file=sys.stderr)
        for neighbor, score in nearest:
            print(f"{neighbor}\t{score:.3f}")

    summary = "List the words most similar to a word."
    return Command("neighbors", summary, "MODEL WORD", "runs/wiki coffee --topn=5", define, run)


def _define_config(
    values: flags.FlagValues, words: Sequence[str], presets: Sequence[RunSettings]
) -> None:
    """Adds `--config=FILE` and `--config.NAME=VALUE`, which also works without a file."""
    given = [word.lstrip("-").partition("=") for word in words if word.startswith("-")]
    presets[0].check_names(name[7:] for name, _, _ in given if name.startswith("config."))
    defaults = presets[0].to_config()
    for preset in presets[1:]:
        defaults.update({name: each for name, each in vars(preset).items() if name not in defaults})
    listed = ", ".join(f"{name}={value!r}" for name, value in defaults.items())
    text = f"A Python config file. --config.NAME=VALUE sets one of: {listed}"
    options: dict[str, Any] = {"help_string": text, "flag_values": values, "sys_argv": words}
    paths = [value.split(":")[0] for name, _, value in given if name == "config"]
    if not paths:
        config_flags.DEFINE_config_dict("config", defaults, **options)
    elif paths[-1] and not Path(paths[-1]).is_file():
        raise InputError(f"There is no config file at {paths[-1]}. Check the path.")
    else:
        # The names were checked above, so a flag may set one that the file leaves out.
        config_files.define("config", accept_new_attributes=True, lock_config=False, **options)
