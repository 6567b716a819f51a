"""Word embeddings that people can read: each word is a list of weighted logical clauses.

`train` and `load` give a `Model`. For a training loop of your own, import `tmjax.any_of` or
`tmjax.paper`. Importing this package, and loading and querying a model, do not import JAX.
"""

import functools
import os
from collections.abc import Mapping
from typing import Any

from tmjax import frozen
from tmjax.embedding.model import Model
from tmjax.settings import PAPER, PaperSettings, TMSettings
from wordbase.errors import InputError, UnknownWordError
from wordbase.settings import fields_of
from wordbase.text import prepared
from wordbase.text.corpus import Corpus, Source
from wordbase.training.callbacks import Callback, Snapshot
lazy from tmjax import rules
lazy from tmjax.training import AnyOfTrainer, FrozenTrainer, PaperTrainer
lazy from wordbase.training import run

__all__ = [
    "PAPER",
    "InputError",
    "Model",
    "PaperSettings",
    "Snapshot",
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
    config: TMSettings | PaperSettings | Mapping[str, Any] | None = None,
    progress: bool = True,
    callback: Callback | None = None,
    **settings: Any,
) -> Model:
    """Trains a Tsetlin Machine embedding.

    Args:
      corpus: a path to a file, an archive or a folder; an iterable of `Path`s, of strings or of
        token lists; a folder that `prepare` wrote; or a `Corpus`. None resumes on the corpus that
        `workdir` keeps.
      workdir: a folder for checkpoints, metrics and the model. Training in it again resumes.
      config: the settings to start from, such as `tmjax.PAPER` or an ml_collections config.
      progress: whether to show progress on standard error.
      callback: is called about once a second with a `Snapshot`, which has the `metrics` and can
        make the `model()`. If it returns True, the run stops there, and can be resumed.
      **settings: fields that override `config`, such as `seed`, `vocab_size`, `phrases` and
        `clauses_from`. `help(tmjax.TMSettings)` and `help(tmjax.PaperSettings)` explain them all.

    Returns:
      The trained model. With a `workdir`, it is saved there too.

    Raises:
      InputError: if the corpus, the settings or the work folder cannot be used.

    >>> text = ["hot coffee cup", "hot tea cup", "river bank water", "river shore water"] * 20
    >>> model = train(text, progress=False)
    >>> model.similarity("coffee", "tea") > model.similarity("coffee", "shore")
    True
    """
    values = fields_of(config) | settings
    if values.get("clauses_from") is None:
        chosen, base = TMSettings.resolve(config, **settings), None
    else:
        chosen, base = frozen.resolve(values)

    rules.check(chosen)
    trainer: Any = AnyOfTrainer if isinstance(chosen, TMSettings) else PaperTrainer
    if base is not None:
        trainer = functools.partial(FrozenTrainer, base.pool.frozen_arrays())
    return run.train(trainer, corpus, chosen, workdir, progress, callback)
