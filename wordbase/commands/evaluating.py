"""The `evaluate` command."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from wordbase.commands.shared import Load, define_json
from wordbase.commands.shell import Command
from wordbase.evaluation.sets import GROUPS
from wordbase.files import storage
lazy from wordbase.evaluation import suite
lazy from wordbase.vectors.model import Vectors


def evaluate_command(load: Load, scores: Sequence[str] = ()) -> Command:
    """A model with several `scores` gives each through its method `scorer`."""

    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        flags.DEFINE_list(
            "sets",
            [],
            f"Standard sets, such as MEN or SST-2, or groups of them: {', '.join(GROUPS)}. "
            "They are downloaded on first use. Without sets or files, it is six.",
            flag_values=values,
        )
        flags.DEFINE_multi_string(
            "pairs",
            [],
            "A file with two words and a score on each line. Repeat it for more.",
            flag_values=values,
        )
        text = "A file with four words on each line: a is to b as c is to d. Repeat it for more."
        flags.DEFINE_multi_string("analogies", [], text, flag_values=values)
        text = "A table or a fastText file of labelled texts to classify. Repeat it for more."
        flags.DEFINE_multi_string("labelled", [], text, flag_values=values)
        for name in ("label", "text"):
            text = f"That table's column of {name}s ({name})."
            flags.DEFINE_string(f"{name}_column", name, text, flag_values=values)
        text = (
            "Vectors from elsewhere, by which to measure how readable clauses and dimensions are."
        )
        flags.DEFINE_string("judge", None, text, flag_values=values)
        text = "Of the files of pairs, analogies, texts and vectors (utf-8)."
        flags.DEFINE_string("encoding", "utf-8", text, flag_values=values)
        if scores:
            text = "What to rank pairs of words or sentences by."
            flags.DEFINE_enum("score", scores[0], scores, text, flag_values=values)
        define_json(values)

    def run(values: flags.FlagValues, *names: str) -> None:
        def opened(path: Path) -> Any:
            if not path.is_dir():
                return Vectors.read(path, values.encoding)
            if storage.kind_of(path) == f"{Vectors.KIND} model":
                return Vectors.load(path)
            return load(str(path)).scorer(values.score) if scores else load(str(path))

        sets = suite.expand(values.sets)
        models = {name: opened(Path(name).expanduser()) for name in names}
        options = ("pairs", "analogies", "labelled", "encoding", "label_column", "text_column")
        judge = None if values.judge is None else opened(Path(values.judge).expanduser())
        given = {name: getattr(values, name) for name in options}
        reports = suite.compare(models, sets, judge=judge, **given)
        if not values.json:
            print(*reports.values(), sep="\n\n")
            return
        found = {name: report.to_json() for name, report in reports.items()}
        print(json.dumps(found if len(names) > 1 else found[names[0]]))

    return Command(
        "evaluate",
        "Score models or word2vec and GloVe files against people's judgements, on the same items.",
        "MODEL [OTHER...]",
        "runs/wiki vectors.txt --sets=six,categories --json",
        define,
        run,
    )
