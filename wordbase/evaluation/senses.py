"""Word sense induction: whether a model groups a word's sentences as people's senses do."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

from wordbase.errors import InputError
from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.protocol import Disambiguator, Embedding, known, resolve_case
from wordbase.evaluation.report import SetScore


class Uses(NamedTuple):
    """A word's sentences, and the sense that each uses."""

    sentences: list[str]
    senses: list[str]


def read(source: str) -> dict[str, Uses]:
    """A split of CoarseWSD-20. A line of data is the word's position, a tab and a sentence."""
    names = [name for name in datasets.registry() if name.endswith(f"/{source}.data.txt")]
    return {
        PurePosixPath(name).parent.name: Uses(
            [line.partition("\t")[2] for line in datasets.lines(name)],
            datasets.lines(name.replace(".data.", ".gold.")),
        )
        for name in names
    }


def score(model: Embedding, uses: Mapping[str, Uses], peers: Sequence[Embedding] = ()) -> SetScore:
    """The adjusted Rand index, averaged over the words that all the models know.

    It is 0 for a model that gives all of a word's sentences one sense. The interval resamples the
    words.
    """
    if not isinstance(model, Disambiguator):
        raise InputError(
            f"{model!r:.60} cannot say which sense a sentence uses, so it has no sense score. "
            "Score a model of tmjax or firejax, or leave out `senses`."
        )
    words = sorted(known(uses, [model, *peers]))
    assigned = [model.senses_of(resolve_case(model, word), uses[word].sentences) for word in words]
    indices = list(
        map(adjusted_rand_score, (uses[word].senses for word in words), assigned, strict=True)
    )
    measures = {"adjusted_rand": estimates.bootstrap(estimates.share, np.array(indices))}
    return SetScore(measures, "words", len(uses), len(words))
