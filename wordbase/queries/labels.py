"""Words written beside their points in a picture."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox


def name_points(
    axes: Axes,
    words: Iterable[str],
    points: np.ndarray,
    taken: list[Bbox],
    **style: Any,
) -> None:
    """Names the words that would cover nothing in `taken`, and adds their boxes to it."""
    for word, (x, y) in zip(words, points, strict=True):
        name = axes.annotate(word, (x, y), (0, 3), textcoords="offset points", ha="center", **style)
        name.set(parse_math=False, in_layout=False)
        if (box := name.get_window_extent()).count_overlaps(taken):
            name.remove()
        else:
            taken.append(box)
