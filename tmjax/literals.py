"""Which words a machine's clauses can be made of, and which words it learns."""

import numpy as np
from jaxtyping import Int

from tmjax.settings import MachineSettings, PaperSettings
from wordbase.errors import InputError
from wordbase.settings import Words
from wordbase.text.vocabulary import Vocabulary


def choose_literals(
    vocabulary: Vocabulary, settings: MachineSettings
) -> Int[np.ndarray, "literals"]:
    """The user's `literal_words`, or else the most frequent words after the `common_words`."""
    if not settings.literal_words:
        first = min(settings.common_words, len(vocabulary) // 10)
        return np.arange(len(vocabulary), dtype=np.int32)[first : first + settings.literals]
    return _known(vocabulary, settings.literal_words, "literal_words")


def choose_targets(vocabulary: Vocabulary, settings: PaperSettings) -> Int[np.ndarray, "targets"]:
    """The ids of the user's `targets`, most frequent first."""
    return _known(vocabulary, settings.targets, "targets")


def _known(vocabulary: Vocabulary, words: Words, name: str) -> Int[np.ndarray, "known"]:
    found = [vocabulary.id(word) for word in words if word in vocabulary]
    if not found:
        raise InputError(f"None of the `{name}` occurs in the corpus. Check their spelling.")
    return np.unique(found).astype(np.int32)
