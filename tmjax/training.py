"""What the trainers of both machines share."""

import dataclasses
from typing import Any, ClassVar, NamedTuple

import jax
import numpy as np
from jaxtyping import Int

from tmjax.model import Model
from tmjax.pool import SAMPLE_TOKENS
from tmjax.settings import TMSettings
from wordbase.errors import InputError
from wordbase.runs import processes
from wordbase.runs.storage import Bundle
from wordbase.sharding import Layout
from wordbase.text.corpus import Corpus
from wordbase.text.vocabulary import Vocabulary


class Job(NamedTuple):
    """What a round is compiled for."""

    layout: Layout
    settings: TMSettings
    words: int


class BaseTrainer:
    unit = "rounds"
    SPECS: ClassVar[Any]  # How the state is divided among devices.

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        settled = settings.for_corpus(corpus.vocabulary.total)
        self.total = settled.rounds or 0
        # A model's settings must resume its run, so they say what was asked for.
        self.settings = dataclasses.replace(settings, rounds=self.total)
        self.vocabulary = corpus.vocabulary
        self.literal_words = choose_literals(corpus.vocabulary, settings)
        self._sample = corpus.sample(SAMPLE_TOKENS)
        self.layout = Layout(processes.mesh(settings.devices), self.SPECS)
        compiled = dataclasses.replace(settled.for_compiling(), rounds=1, smoothing=0)
        self.job = Job(self.layout, compiled, len(self.vocabulary))
        self._init_key, self._rounds_key = jax.random.split(jax.random.key(settings.seed))

    def upgrade(self, checkpoint: Bundle, settings: dict[str, Any]) -> Bundle:
        return checkpoint

    def model(self, state: Any) -> Model:
        parts = (self.vocabulary, self.literal_words, self.settings, self._sample)
        return Model.from_state(state, *parts)


def choose_literals(vocabulary: Vocabulary, settings: TMSettings) -> Int[np.ndarray, "literals"]:
    """The user's `literal_words`, or else the most frequent words after the `common_words`."""
    if not settings.literal_words:
        first = min(settings.common_words, len(vocabulary) // 10)
        return np.arange(len(vocabulary), dtype=np.int32)[first : first + settings.literals]
    found = [vocabulary.id(word) for word in settings.literal_words if word in vocabulary]
    if not found:
        raise InputError("None of the `literal_words` occurs in the corpus. Check their spelling.")
    return np.unique(found).astype(np.int32)
