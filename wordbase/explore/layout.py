"""A map of the vocabulary, on which similar words lie together."""

import numpy as np
from jaxtyping import Float

from wordbase.models.base import WordModel
from wordbase.queries.geometry import t_sne

_LANDMARKS = 2_000
_NEAREST = 4
_BLOCK = 8_192


def positions(model: WordModel, count: int) -> Float[np.ndarray, "count 2"]:
    """t-SNE places some landmarks in the unit square, and each word goes beside its nearest."""
    random = np.random.default_rng(0)
    if count <= _NEAREST:
        return random.random((count, 2), np.float32)
    landmarks = (
        np.unique((np.linspace(0, 1, _LANDMARKS) ** 1.5 * (count - 1)).astype(int))
        if count > _LANDMARKS
        else np.arange(count)
    )
    anchors = t_sne(model.cross_by_id(landmarks, landmarks))
    parts = []
    for ids in np.array_split(np.arange(count), count // _BLOCK + 1):
        nearest = np.argpartition(-model.cross_by_id(ids, landmarks), range(_NEAREST), axis=1)
        spots = anchors[nearest[:, :_NEAREST]]
        # A mean would put a word with two senses between them, among words unlike it.
        pulls = np.exp(-((20 * np.linalg.norm(spots - spots[:, :1], axis=2, keepdims=True)) ** 2))
        parts.append((spots * pulls).sum(axis=1) / pulls.sum(axis=1))
    found = np.concatenate(parts) + random.normal(0, 0.006, (count, 2))
    found[landmarks] = anchors
    return found.astype(np.float32)
