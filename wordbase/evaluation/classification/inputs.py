"""A row of inputs for every word of a task, whether or not the model knows it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from wordbase.errors import InputError


def rows(
    model: Any, words: Sequence[str], seed: int, filler: Any = None
) -> Float[np.ndarray, "words width"]:
    """The model's vectors, all at the length that makes a typical entry 1.

    A word that only `filler` knows gets the vector that a ridge regression predicts from the
    filler's, fitted on the words that both know. Any other word gets a random row, each entry of
    which is that of a random known word. It is then as sparse as theirs, and as large.
    """
    is_known = np.array([word in model for word in words], bool)
    if not is_known.any():
        raise InputError("The model knows none of the words of the texts.")
    known = _units(model, words, is_known)
    (count, width), random = known.shape, np.random.default_rng(seed)
    table = np.zeros((len(words), width), np.float32)
    table[is_known] = known
    for row in np.flatnonzero(~is_known):
        table[row] = known[random.integers(count, size=width), np.arange(width)]
    can_fill = np.array([word in (filler or ()) for word in words], bool)
    if (shared := can_fill & is_known).any() and (filled := can_fill & ~is_known).any():
        mapping = Ridge().fit(_units(filler, words, shared), table[shared])
        table[filled] = mapping.predict(_units(filler, words, filled)).reshape(-1, width)
    return normalize(table, copy=False) * np.float32(width**0.5)


def _units(model: Any, words: Sequence[str], chosen: np.ndarray) -> np.ndarray:
    vectors = model[[words[at] for at in np.flatnonzero(chosen).tolist()]]
    if not isinstance(vectors, np.ndarray):
        raise InputError(f"Classification needs word vectors, and {model!r} has none.")
    return normalize(vectors.astype(np.float32), copy=False)
