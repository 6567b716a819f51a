"""The trained map as pictures show it: where each word lies, and words to name its regions by."""

import numpy as np
from jaxtyping import Float

from firejax.embedding.similarity import WordTable

_SPACING = 0.08  # Between the names of regions, as a share of the map's width.
_CANDIDATES = 6_000
_TOPICAL_RANK = 500  # More frequent words say little of a subject.
_NEAR = 0.025


def homes(table: WordTable, count: int) -> Float[np.ndarray, "count dim"]:
    """The heaviest location of each of the `count` most frequent words."""
    locations, masses = table.lookup(np.arange(count)).measure
    return np.stack([axis[masses.argmax(axis=0), np.arange(count)] for axis in locations], axis=1)


def extent(homes: Float[np.ndarray, "words 2"]) -> tuple[Float[np.ndarray, "2"], float]:
    """The lowest corner and the side of a square that holds all the words but a few strays."""
    low, high = np.quantile(homes, [0.001, 0.999], axis=0)
    side = float(1.04 * (high - low).max() + 0.3)
    return (low + high - side) / 2, side


def region_names(table: WordTable, homes: Float[np.ndarray, "words 2"]) -> list[int]:
    """The ids of words that lie well apart. Each is frequent, and has most of its mass at home."""
    ids, side = np.arange(min(len(homes), _CANDIDATES)), extent(homes)[1]
    locations, masses = table.lookup(ids).measure
    is_home = np.hypot(*(np.stack(locations) - homes[ids].T[:, None])) < _NEAR * side
    merits = (masses * is_home).sum(axis=0) * ids / (ids + _TOPICAL_RANK) ** 1.3
    chosen: list[int] = []
    while merits.max() > 0:
        chosen.append(best := int(merits.argmax()))
        # A name is wider than it is tall.
        merits[np.hypot(*((homes[ids] - homes[best]) * [0.7, 1.4]).T) < _SPACING * side] = 0
    return chosen
