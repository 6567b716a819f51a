"""FIRE: each word is a field and a measure, which gives both composition and word senses.

Importing this package, and loading and querying a model, do not import JAX.
"""

import os
from collections.abc import Mapping
from typing import Any

from firejax.model import Model
from firejax.phrases import Phrase
from firejax.senses import Sense
from firejax.settings import REFERENCE, FireSettings
from wordbase.errors import InputError, UnknownWordError
from wordbase.text import prepared
from wordbase.text.corpus import Corpus, Source

__all__ = [
    "REFERENCE",
    "FireSettings",
    "InputError",
    "Model",
    "Phrase",
    "Sense",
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
    config: FireSettings | Mapping[str, Any] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Model:
    """Trains a FIRE embedding. The arguments are those of `tmjax.train`.

    `settings` include `seed`, `vocab_size`, `field`, `layers`, `locations` and `pairs`.
    docs/settings.md lists them all.

    >>> text = ["hot coffee cup", "hot tea cup", "river bank water", "river shore water"] * 20
    >>> model = train(text, pairs=200_000, progress=False)
    >>> drink = model["hot"] + model["coffee"]
    >>> model.similarity(drink, "tea") > model.similarity(drink, "shore")
    True
    """
    chosen = FireSettings.resolve(config, **settings)

    from firejax.training import Trainer
    from wordbase.runs import training

    return training.train(Trainer, corpus, chosen, workdir, progress)
