"""Prints the tables of the two papers as Markdown, and draws their metrics.

python -m experiments.quality.tables --workdir=runs/tables [--tables=similarity,sentences] CORPUS...

The work folder keeps every model and slow result, so a second run trains only what is new.
"""

from pathlib import Path

from absl import app, flags

import tmjax
from experiments.helpers import corpora
from experiments.helpers.model_cache import ModelCache
from experiments.helpers.studies import STUDIES
from wordbase.commands import config_files
from wordbase.errors import InputError

WORKDIR = flags.DEFINE_string("workdir", None, "Where models and results are kept.", required=True)
TABLES = flags.DEFINE_list("tables", list(STUDIES), "Which ones.")
MODELS = flags.DEFINE_list("models", [], "The rows, in place of a table's usual ones.")
MORE = flags.DEFINE_list(
    "more", [], "Further rows, such as bert, or tm/B for the binary embedding."
)
EPOCHS = flags.DEFINE_integer("epochs", 5, "Of word2vec and FastText.", lower_bound=1)
GLOVE = flags.DEFINE_string(
    "glove", None, "Pretrained vectors. By default, GloVe 6B is downloaded."
)
CONFIG = config_files.define(
    "config",
    str(Path(__file__).parents[2] / "configs" / "tm_paper.py"),
    "The paper's machine. Its vocab_size is every model's.",
)
flags.register_validator(
    TABLES, lambda names: set(names) <= set(STUDIES), f"Choose from {', '.join(STUDIES)}."
)


def main(argv: list[str]) -> None:
    try:
        paper = tmjax.TMSettings.resolve(CONFIG.value)
        glove = Path(GLOVE.value) if GLOVE.value else None
        cache = ModelCache(Path(WORKDIR.value), corpora.paths(argv), paper, EPOCHS.value, glove)
        for name in TABLES.value:
            print(f"## {name}\n", flush=True)
            models = (MODELS.value or STUDIES[name].models.split(",")) + MORE.value
            for part in STUDIES[name].run(cache, models):
                print(part, flush=True)
    except (InputError, OSError) as error:
        raise SystemExit(str(error)) from error
    except ModuleNotFoundError as error:
        raise SystemExit(f"{error}. Install the extra `baselines`, or for BERT `bert`.") from error


if __name__ == "__main__":
    app.run(main)
