"""Pictures of fields in the plane."""

import textwrap

import numpy as np
from jaxtyping import Float
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from firejax import senses
from firejax.phrases import Phrase
from wordbase.errors import InputError
from wordbase.queries.labels import name_points

_COLOURS = ("#1b7837", "#762a83", "#8c510a", "#01665e", "#c51b7d", "#4d4d4d")
_DOTS, _LABELS = 40, 5  # Words of each sense.
_GRID = 241
_HALO = [patheffects.withStroke(linewidth=2.5, foreground="white")]


def field(phrase: Phrase) -> Figure:
    """The field, its own locations, and each sense's words where the field meets them most."""
    figure, axes = _canvas(str(phrase), phrase)
    groups = senses.find(phrase, _DOTS)[: len(_COLOURS)]
    spots = [phrase.model.table.meeting_points(phrase.ids, phrase.weights, at) for at in groups]
    grid = _grid(axes, np.concatenate([phrase.locations, *spots]))
    values = phrase.field(grid)
    norm = CenteredNorm(float(np.median(values)))
    filled = axes.contourf(
        *np.moveaxis(grid, -1, 0), values, 24, cmap="RdBu_r", norm=norm, alpha=0.75
    )
    figure.colorbar(filled, ax=axes, shrink=0.7, label="field")
    handles = [_draw_locations(axes, phrase, "black", "its own locations")]
    axes.apply_aspect()  # Names are measured where they will stand.
    taken: list[Bbox] = []
    for colour, group, points in zip(_COLOURS, groups, spots, strict=False):
        words = [phrase.model.words[word] for word in group]
        label = ", ".join(words[:_LABELS])
        handles += axes.plot(*points.T, "o", ms=5, color=colour, mec="white", label=label)
        name_points(axes, words, points, taken, _LABELS, color=colour, path_effects=_HALO, zorder=4)
    _legend(figure, handles)
    return figure


def overlay(first: Phrase, second: Phrase) -> Figure:
    """Where each of two fields is high, with the locations of both."""
    figure, axes = _canvas(f"{first} and {second}", first)
    grid = _grid(axes, np.concatenate([first.locations, second.locations]))
    handles = []
    for phrase, colour in ((first, "#2166ac"), (second, "#d6604d")):
        values = phrase.field(grid)
        levels = np.unique(np.linspace(np.median(values), values.max(), 8))
        for level in levels[1:-1]:  # Translucent layers, so that an overlap shows both colours.
            span = [level, levels[-1] + 1]
            axes.contourf(*np.moveaxis(grid, -1, 0), values, span, colors=[colour], alpha=0.17)
        handles.append(_draw_locations(axes, phrase, colour, str(phrase)))
    _legend(figure, handles)
    return figure


def _canvas(title: str, phrase: Phrase) -> tuple[Figure, Axes]:
    if (dim := phrase.model.table.dim) != 2:
        raise InputError(f"Only a model with dim=2 can be plotted. This one has dim={dim}.")
    if not phrase.terms:
        raise InputError("The phrase has no known word, so there is nothing to plot.")
    figure = Figure(figsize=(7, 7), layout="constrained")
    axes = figure.subplots()
    axes.set_title(textwrap.fill(title, 60), parse_math=False)
    axes.set_aspect("equal")
    return figure, axes


def _grid(axes: Axes, points: Float[np.ndarray, "points 2"]) -> Float[np.ndarray, "rows columns 2"]:
    """A square around `points`, which also becomes the view."""
    centre = (points.max(axis=0) + points.min(axis=0)) / 2
    reach = 1.1 * abs(points - centre).max() + 1
    x, y = (np.linspace(middle - reach, middle + reach, _GRID) for middle in centre)
    axes.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
    return np.stack(np.meshgrid(x, y), axis=-1)


def _draw_locations(axes: Axes, phrase: Phrase, colour: str, label: str) -> Line2D:
    sizes = 15 + 160 * abs(phrase.masses) / (abs(phrase.masses).max() or 1)
    x, y = phrase.locations.T
    axes.scatter(x, y, s=sizes, marker="*", c=colour, edgecolors="white", zorder=3)
    return Line2D([], [], marker="*", markersize=11, linestyle="", color=colour, label=label)


def _legend(figure: Figure, handles: list[Line2D]) -> None:
    legend = figure.legend(handles, [""] * len(handles), loc="outside lower center", frameon=False)
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set(text=textwrap.shorten(str(handle.get_label()), 80), parse_math=False)
