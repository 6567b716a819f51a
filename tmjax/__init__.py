"""Word embeddings that people can read: each word is a list of weighted logical clauses.

Importing this package, and loading and querying a model, do not import JAX.
"""

import os
from collections.abc import Mapping
from typing import Any

from tmjax.model import Model
from tmjax.settings import PAPER, TMSettings
from wordbase.errors import InputError, UnknownWordError
from wordbase.text import prepared
from wordbase.text.corpus import Corpus, Source

__all__ = [
    "PAPER",
    "InputError",
    "Model",
    "TMSettings",
    "UnknownWordError",
    "load",
    "prepare",
    "train",
]

load = Model.load
prepare = prepared.write


def train(
    corpus: Source | Corpus | None,
    workdir: str | os.PathLike[str] | None = None,
    *,
    config: TMSettings | Mapping[str, Any] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Model:
    """Trains a Tsetlin Machine embedding.

    Args:
      corpus: a path to a file, an archive or a folder; or an iterable of `Path`s, of strings or of
        token lists; or what `prepare` wrote, or a `Corpus`. None resumes on `workdir`'s own.
      workdir: a folder for checkpoints, metrics and the model. Training in it again resumes.
      config: the settings to start from, such as `tmjax.PAPER` or an ml_collections config.
      progress: whether to show progress on standard error.
      **settings: fields that override `config`, such as `seed`, `vocab_size`, `clauses` and
        `rounds`. docs/settings.md lists them all.

    >>> text = ["hot coffee cup", "hot tea cup", "river bank water", "river shore water"] * 20
    >>> model = train(text, progress=False)
    >>> model.similarity("coffee", "tea") > model.similarity("coffee", "shore")
    True
    """
    chosen = TMSettings.resolve(config, **settings)

    from tmjax.any_of.training import Trainer as AnyOfTrainer
    from tmjax.paper.training import Trainer as PaperTrainer
    from wordbase.runs import training

    trainer = AnyOfTrainer if chosen.step == "any_of" else PaperTrainer
    return training.train(trainer, corpus, chosen, workdir, progress)
