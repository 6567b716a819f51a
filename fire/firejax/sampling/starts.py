"""The parameters from which training starts, as the teacher suggests them."""

import math

import numpy as np
from jaxtyping import Float

from firejax import fields
from firejax.sampling.topics import Places
from firejax.settings import FireSettings
from wordbase.queries.geometry import l2_normalize

Tables = dict[str, Float[np.ndarray, "words ..."]]

_WIDTH = 0.12
_LENGTH = 0.6  # Of a word's heights, and of its masses.
_MAP_JITTER, _SPECTRAL_JITTER = 0.02, 0.1
_SPECTRAL_SPREAD = 0.3
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def places_needed(settings: FireSettings) -> int:
    return settings.method.layers + settings.method.locations - _shared(settings)


def on_map(
    points: Float[np.ndarray, "topics dim"], places: Places, settings: FireSettings
) -> Tables:
    """A word's locations are its strongest places. Its field covers the first of them, and more.

    Two words meet if the field of either covers a location of the other. So a word's main topics
    need both, and for the others one is enough.
    """
    random, (field, layers, locations, *_) = np.random.default_rng(settings.seed), settings.method
    covered = np.r_[: _shared(settings), locations : places_needed(settings)]
    # Points that coincided would get the same gradients, and never part.
    x, centres = (
        random.normal(points[places.topics[:, columns]], _MAP_JITTER)
        for columns in (np.arange(locations), covered)
    )
    heights = _LENGTH * l2_normalize(places.strengths[:, covered])
    tables = {"x": x, "m": _LENGTH * l2_normalize(places.strengths[:, :locations])}
    if field == "radial":
        log_widths = np.full(heights.shape, math.log(_WIDTH - fields.LEAST_WIDTH))
        tables |= {"c": settings.form.bounded(centres), "a": heights, "r": log_widths}
    else:  # Ridges, or an MLP's steps, that cross at the main place.
        v = np.broadcast_to(_directions(layers, math.pi / layers, settings.dim), centres.shape) * 3
        tables |= {"v": v, "b": -np.vecdot(v, x[:, :1]), "u": v / 9 / layers}
    return {name: table.astype(np.float32) for name, table in tables.items()}


def spectral(teacher: Float[np.ndarray, "words rank"], settings: FireSettings) -> Tables:
    """All words have nearly the same layout, and the teacher moves each coordinate a little.

    From the same layout, a step that helps one pair helps all pairs of similar words. From a
    random one, much of training goes into agreeing on a layout.
    """
    (words, rank), dim, (_, layers, locations, *_) = teacher.shape, settings.dim, settings.method

    def disc(count: int) -> Float[np.ndarray, "count dim"]:
        """Points that are spread evenly, like the seeds of a sunflower."""
        radii = 1.5 * np.sqrt((np.arange(count) + 0.5) / count)
        return radii[:, None] * _directions(count, _GOLDEN_ANGLE, dim)

    moves = np.pad(teacher, [(0, 0), (0, locations * dim)])[:, : locations * dim]
    x = disc(locations) + _SPECTRAL_SPREAD * math.sqrt(rank) * moves.reshape(words, -1, dim)
    layouts = {"x": x, "c": disc(layers), "v": _directions(layers, math.pi / layers, dim)}
    random = np.random.default_rng(settings.seed)
    return {
        name: random.normal(layout, _SPECTRAL_JITTER, (words, *layout.shape[-2:])).astype("f")
        for name, layout in layouts.items()
    }


def _shared(settings: FireSettings) -> int:
    """How many places get both a location and a bump."""
    return min(-(-settings.method.layers // 2), settings.method.locations)


def _directions(count: int, turn: float, dim: int) -> Float[np.ndarray, "count dim"]:
    return np.cos(turn * np.arange(count)[:, None] - np.arange(dim) * math.pi / max(dim, 2))
