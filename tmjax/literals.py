"""Which words a machine's clauses can be made of."""

import numpy as np
from jaxtyping import Int

from tmjax.settings import MachineSettings
from wordbase.errors import InputError
from wordbase.text.vocabulary import Vocabulary


def choose_literals(
    vocabulary: Vocabulary, settings: MachineSettings
) -> Int[np.ndarray, "literals"]:
    """The user's `literal_words`, or else the most frequent words after the `common_words`."""
    if not settings.literal_words:
        first = min(settings.common_words, len(vocabulary) // 10)
        return np.arange(len(vocabulary), dtype=np.int32)[first : first + settings.literals]
    found = [vocabulary.id(word) for word in settings.literal_words if word in vocabulary]
    if not found:
        raise InputError("None of the `literal_words` occurs in the corpus. Check their spelling.")
    return np.unique(found).astype(np.int32)
