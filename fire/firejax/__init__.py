"""FIRE: each word is a field and a measure, which gives both composition and word senses.

`train` and `load` give a `Model`. For a training loop of your own there are `build_index`, `init`,
`sample`, `step` and `run_round`. Importing this package, and loading and querying a model, do not
import JAX.
"""

import os
from collections.abc import Mapping
from typing import Any

from firejax.embedding.model import Model
from firejax.embedding.phrases import Phrase
from firejax.embedding.senses import Sense
from firejax.settings import REFERENCE, FireSettings
from wordbase.errors import InputError, UnknownWordError
from wordbase.text import prepared
from wordbase.text.corpus import Corpus, Source
from wordbase.training.callbacks import Callback, Snapshot
lazy from firejax.learning.learner import (
    FireIndex,
    FireState,
    build_index,
    init,
    run_round,
    sample,
    step,
)
lazy from firejax.training import FireTrainer
lazy from wordbase.training import run

__all__ = [
    "REFERENCE",
    "FireIndex",
    "FireSettings",
    "FireState",
    "InputError",
    "Model",
    "Phrase",
    "Sense",
    "Snapshot",
    "UnknownWordError",
    "build_index",
    "init",
    "load",
    "prepare",
    "run_round",
    "sample",
    "step",
    "train",
]

load = Model.load
prepare = prepared.write


def train(
    corpus: Source | Corpus | None,
    workdir: str | os.PathLike[str] | None = None,
    *,
    config: FireSettings | Mapping[str, Any] | None = None,
    progress: bool = True,
    callback: Callback | None = None,
    **settings: Any,
) -> Model:
    """Trains a FIRE embedding.

    Args:
      corpus: a path to a file, an archive or a folder; an iterable of `Path`s, of strings or of
        token lists; a folder that `prepare` wrote; or a `Corpus`. None resumes on the corpus that
        `workdir` keeps.
      workdir: a folder for checkpoints, metrics and the model. Training in it again resumes.
      config: the settings to start from, such as `firejax.REFERENCE` or an ml_collections config.
      progress: whether to show progress on standard error.
      callback: is called about once a second with a `Snapshot`, which has the `metrics` and can
        make the `model()`. If it returns True, the run stops there, and can be resumed.
      **settings: fields that override `config`, such as `seed`, `vocab_size`, `field` and `pairs`.
        `help(firejax.FireSettings)` explains them all.

    Returns:
      The trained model. With a `workdir`, it is saved there too.

    Raises:
      InputError: if the corpus, the settings or the work folder cannot be used, or training
        diverges.

    >>> text = ["hot coffee cup", "hot tea cup", "river bank water", "river shore water"] * 20
    >>> model = train(text, pairs=200_000, progress=False)
    >>> drink = model["hot"] + model["coffee"]
    >>> model.similarity(drink, "tea") > model.similarity(drink, "shore")
    True
    """
    chosen = FireSettings.resolve(config, **settings)

    return run.train(FireTrainer, corpus, chosen, workdir, progress, callback)
