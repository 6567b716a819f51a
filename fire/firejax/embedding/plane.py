"""Radial fields on a grid over the plane, so that a query need not meet every word."""

import math
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Float, Int

from firejax.fields import Radial, bump
from firejax.words import Words

_SAMPLED = 4_096
_WIDTH_CLASSES = 6
_NODES = 384
_WIDTH_STEP = 1.25


class Bounds:
    """Upper bounds on a phrase's sim with every word, from one sparse product.

    Each location and each bump of every word is filed under its cell of the grid, a bump with its
    class of width too. A query works out the most that anything in each cell could add.
    """

    def __init__(self, everyone: Words, side: int) -> None:
        (centres, heights, sharpness), (locations, masses) = _radial(everyone), everyone.measure
        sample = np.s_[..., :: masses.shape[1] // _SAMPLED + 1]
        low, high = np.quantile(np.stack(locations)[sample], [0.002, 0.998])
        step = (high - low) / side or 1
        # The outer cells reach to infinity, so that a stray point does not stretch the grid.
        self._edges = np.float32(np.r_[-np.inf, low + step * np.arange(1, side), np.inf])
        levels = np.quantile(sharpness[sample], 0.9 * np.linspace(0, 1, _WIDTH_CLASSES)[1:] ** 1.5)
        self._sharpness = np.r_[sharpness.min(), levels].astype(np.float32)

        def cells(points: list[np.ndarray]) -> Int[np.ndarray, "points words"]:
            x, y = (np.clip((axis - low) / step, 0, side - 1).astype(np.int32) for axis in points)
            return x * side + y

        layers = sum((sharpness >= level for level in self._sharpness), np.int32(0))
        columns = np.vstack([cells(locations), cells([*centres.swapaxes(0, 1)]) + layers * side**2])
        starts = np.arange(0, columns.size + 1, len(columns), dtype=np.int32)
        layout = (np.vstack([masses, heights]).T.ravel(), columns.T.ravel(), starts)
        self._filed = scipy.sparse.csr_array(
            layout, (masses.shape[1], (_WIDTH_CLASSES + 1) * side**2)
        )

    def above(
        self, query: Words, weights: Float[np.ndarray, "terms"]
    ) -> Float[np.ndarray, "words"]:
        """At least each word's sim with the weighted sum of the query's words."""
        bumps, points = _flattened(query, np.maximum(weights, 0))
        field = bumps.weights @ bump(bumps.sharpness[:, None] * self._least_squares(bumps.points))
        squares = self._least_squares(points.points)
        measures = [points.weights @ bump(each * squares) for each in self._sharpness]
        return self._filed @ np.concatenate([field, *measures])

    def _least_squares(self, points: Float[np.ndarray, "2 n"]) -> Float[np.ndarray, "n cells"]:
        """The squared distance from each point to the nearest part of each cell."""
        offsets = self._edges - points[..., None]
        x, y = np.maximum(np.maximum(offsets[..., :-1], -offsets[..., 1:]), 0) ** 2
        return (x[:, :, None] + y[:, None, :]).reshape(len(x), -1)


def convolved_terms(
    phrase: Words, weights: Float[np.ndarray, "terms"], others: Words
) -> Float[np.ndarray, "terms_of_a_word others"]:
    """What each bump and each location of many words adds to their sim with a long phrase.

    The time follows the sum of the two numbers of words, not their product.
    Points are spread onto the nodes of a grid, and bumps also between two of a few widths. Each
    width is then one convolution for the phrase's field, and one for its measure.
    """
    sides = (*_flattened(phrase, weights), *_flattened(others, np.ones(1)))
    points = np.hstack([each.points for each in sides])
    low, step = points.min(), (np.ptp(points) or 1) / (_NODES - 1)
    sharpness = np.r_[sides[0].sharpness, sides[2].sharpness]
    ratio = _WIDTH_STEP**2
    levels = sharpness.min() * ratio ** np.arange(
        math.log(sharpness.max() / sharpness.min(), ratio) + 2
    )

    def spread(side: _Weighted) -> "scipy.sparse.csr_array":
        places = list((side.points - low) / step)
        if side.sharpness.size:
            places.insert(0, np.log(side.sharpness / levels[0]) / math.log(ratio))
        return _interpolation(places, (len(levels), _NODES, _NODES)[-len(places) :])

    own_bumps, own_points, bumps, locations = map(spread, sides)
    size, grid = (2 * _NODES,) * 2, np.s_[..., :_NODES, :_NODES]
    offsets = (np.fft.fftfreq(size[0], 1 / size[0]) * step).astype(np.float32) ** 2
    # Spreading and reading back each blur a bump, by a known amount that this takes out again.
    blur = np.sinc(np.fft.fftfreq(size[0])[:, None]) * np.sinc(np.fft.rfftfreq(size[0]))
    sharpening = np.float32(blur**-4)
    heights = np.float32(sides[0].weights @ own_bumps).reshape(-1, _NODES, _NODES)
    masses = np.float32(sides[1].weights @ own_points).reshape(_NODES, _NODES)
    measure, field, integrals = scipy.fft.rfft2(masses, size), 0, []
    for level, layer in zip(levels.tolist(), heights, strict=True):
        kernel = scipy.fft.rfft2(bump(level * (offsets[:, None] + offsets))).real * sharpening
        field += kernel * scipy.fft.rfft2(layer, size)
        integrals.append(scipy.fft.irfft2(kernel * measure, size)[grid])
    terms = np.r_[
        sides[2].weights * (bumps @ np.ravel(integrals)),
        sides[3].weights * (locations @ scipy.fft.irfft2(field, size)[grid].ravel()),
    ]
    return terms.reshape(-1, others.measure.masses.shape[1])


class _Weighted(NamedTuple):
    """Bumps with their heights, or locations with their masses and no `sharpness`."""

    points: Float[np.ndarray, "2 count"]
    weights: Float[np.ndarray, "count"]
    sharpness: Float[np.ndarray, "bumps"]


def _radial(some: Words) -> Radial:
    assert isinstance(some.field, Radial)
    return some.field


def _flattened(some: Words, weights: Float[np.ndarray, "words"]) -> tuple[_Weighted, _Weighted]:
    """All the bumps and all the locations of a weighted sum of words."""
    (centres, heights, sharpness), (locations, masses) = _radial(some), some.measure
    heights, masses = (np.float32(each * weights).ravel() for each in (heights, masses))
    return (
        _Weighted(centres.swapaxes(0, 1).reshape(2, -1), heights, sharpness.ravel()),
        _Weighted(np.reshape(locations, (2, -1)), masses, np.zeros(0)),
    )


def _interpolation(places: list[np.ndarray], shape: tuple[int, ...]) -> "scipy.sparse.csr_array":
    """Points by nodes: the weights that interpolate linearly along each axis of a grid."""
    knots = tuple(np.r_[0, np.arange(size), size - 1] for size in shape)
    inside = np.clip(np.stack(places, axis=1), 0, np.subtract(shape, 1))
    matrix = scipy.interpolate.NdBSpline.design_matrix(inside, knots, 1)
    matrix.resize(len(inside), math.prod(shape))
    return matrix
