"""Pictures of fields on the map."""

import itertools
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike
from scipy.ndimage import maximum_filter
from scipy.spatial.distance import cdist

from firejax.embedding import atlas, explanations, senses
from firejax.embedding.phrases import Phrase
from firejax.embedding.similarity import RadialTable
from wordbase.errors import InputError
from wordbase.models.base import PAGE_WORDS
from wordbase.queries.labels import name_points

_SENSE_COLOURS = ("#1b7837", "#762a83", "#08519c", "#8c510a", "#c51b7d", "#01665e")
_RED, _BLUE, _GREY, _DARK_GREY = "#d7301f", "#2166ac", "#c8c8c8", "#555555"
_SHADES = ("#053061ff", "#92c5de99", "#ffffff00", "#fdbb8480", "#b30000ff")
_LABEL_WORDS, _LABELLED_PLACES = 4, 4
_LABELLED_PEAK = 0.25
_GRID = 301
_LEVELS = np.linspace(0.1, 1, 10)  # As shares of a field's peak.


class _Label(NamedTuple):
    text: str
    point: ArrayLike
    colour: str


def field(phrase: Phrase) -> Figure:
    """The field on the map, with each sense's locations, weight and words."""
    found = senses.find(phrase, _LABEL_WORDS)[: len(_SENSE_COLOURS)]
    marked = [each.locations[:1] for each in found]
    figure, axes, grid = _canvas(str(phrase), [phrase], marked)
    values = phrase.field(grid)
    peak = abs(values).max() or 1
    is_signed = values.min() < -_LEVELS[0] * peak
    levels = np.r_[-_LEVELS[::-1], _LEVELS] if is_signed else _LEVELS
    colours = LinearSegmentedColormap.from_list("field", _SHADES if is_signed else _SHADES[3:])
    filled = axes.contourf(*np.moveaxis(grid, -1, 0), values, peak * levels, cmap=colours)
    figure.colorbar(filled, ax=axes, shrink=0.6, label="height of the field", format="%.2f")
    labels, dots = [], np.full(len(phrase.masses), "black", object)
    for number, (sense, colour) in enumerate(zip(found, _SENSE_COLOURS, strict=False), start=1):
        text = f"{number}. {sense.weight:.0%}\n{_wrapped(sense)}"
        labels.append(_Label(text, sense.locations[0], colour))
        dots[cdist(phrase.locations, sense.locations).min(axis=1) == 0] = colour
    _draw_locations(axes, phrase, dots.tolist())
    key: list[Artist] = [
        _marker("o", "black", "its locations, sized by mass and coloured by sense"),
        Patch(fill=False, color=_SENSE_COLOURS[0], label="a sense: its weight and words"),
    ]
    if others := _other_peaks(phrase, grid, values):
        key.append(Patch(fill=False, color=_DARK_GREY, label="words at another peak of the field"))
    return _finished(figure, axes, [phrase], key, labels + others)


def _other_peaks(phrase: Phrase, grid: np.ndarray, values: np.ndarray) -> list[_Label]:
    """A radial field is also high where the word has no location, and so no sense."""
    if not isinstance(phrase.model.table, RadialTable):
        return []
    is_peak = (values == maximum_filter(values, 15)) & (values > _LABELLED_PEAK * abs(values).max())
    points = grid[is_peak][np.argsort(-values[is_peak])]
    apart = points[cdist(points, phrase.locations).min(axis=1) > explanations.RULE.distance]
    named = [(explanations.words_at(point, phrase), point) for point in apart[:_LABELLED_PLACES]]
    return [_Label(_wrapped(words[:3]), point, _DARK_GREY) for words, point in named if words]


def overlay(first: Phrase, second: Phrase) -> Figure:
    """Two fields on the map, and what each place where they meet adds to their similarity."""
    found = explanations.of_pair(first, second)
    title = f"{first} and {second}: similarity {found.similarity:.2f}"
    figure, axes, grid = _canvas(title, [first, second], [])
    key: list[Artist] = []
    for phrase, colour in ((first, _BLUE), (second, _RED)):
        values = phrase.field(grid)
        for level in _LEVELS[:-1:2] * values.max() if values.max() > 0 else []:
            # Translucent layers, so that an overlap shows both colours.
            span = [level, values.max() + 1]
            axes.contourf(*np.moveaxis(grid, -1, 0), values, span, colors=[colour], alpha=0.17)
        _draw_locations(axes, phrase, colour)
        name = textwrap.shorten(str(phrase), 30)
        key.append(_marker("o", colour, f"{name}: its field and locations"))
    labels = [
        _Label(f"{each.contribution:+.2f}\n{_wrapped(each.words)}", each.point, "black")
        for each in found.places[:_LABELLED_PLACES]
    ]
    key.append(Patch(fill=False, color="black", label="what a place adds to the similarity"))
    return _finished(figure, axes, [first, second], key, labels)


def _canvas(
    title: str, phrases: list[Phrase], marked: list[np.ndarray]
) -> tuple[Figure, Axes, Float[np.ndarray, "rows columns 2"]]:
    """The map in grey, and a grid of points that covers the view."""
    table = phrases[0].model.table
    if table.dim != 2:
        raise InputError(f"Only a model with dim=2 can be plotted. This one has dim={table.dim}.")
    if not all(phrase.terms for phrase in phrases):
        raise InputError("The phrase has no known word, so there is nothing to plot.")
    figure = Figure(figsize=(8, 7.6), layout="constrained")
    axes = figure.subplots()
    axes.set_title(textwrap.fill(title, 70, max_lines=2), parse_math=False)
    homes = atlas.homes(table, min(table.size, PAGE_WORDS))
    size = np.clip(40_000 / len(homes), 2, 14)
    axes.scatter(homes[:, 0], homes[:, 1], s=size, c=_GREY, linewidths=0, zorder=0, rasterized=True)
    corner, side = atlas.extent(homes)
    own = np.vstack([*(phrase.locations for phrase in phrases), *marked])
    low, high = np.minimum(corner, own.min(0) - 0.2), np.maximum(corner + side, own.max(0) + 0.2)
    x, y = np.linspace(low, high, _GRID).T
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], xticks=[], yticks=[], aspect="equal")
    return figure, axes, np.stack(np.meshgrid(x, y), axis=-1)


def _finished(
    figure: Figure,
    axes: Axes,
    phrases: list[Phrase],
    key: Sequence[Artist],
    labels: list[_Label],
) -> Figure:
    """Adds the key, and then all the text, which is measured where it will stand."""
    model = phrases[0].model
    key = [_marker(".", _GREY, "other words, each at its heaviest location"), *key]
    legend = figure.legend(key, [""] * len(key), loc="outside lower center", frameon=False, ncols=2)
    for entry, handle in zip(legend.get_texts(), key, strict=True):
        entry.set(text=str(handle.get_label()), parse_math=False)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    points = [*(phrase.locations for phrase in phrases), *(label.point for label in labels)]
    spots = axes.transData.transform(np.vstack(points))
    dots = [Bbox([spot, spot]).padded(9) for spot in spots]
    boxes: list[Bbox] = []
    for label in labels:
        boxes.append(_call_out(axes, *label, boxes, dots))
    if isinstance(model.table, RadialTable):  # Other fields' planes have no regions.
        homes = atlas.homes(model.table, min(len(model), PAGE_WORDS))
        ids = atlas.region_names(model.table, homes)
        names = [model.words[at] for at in ids]
        name_points(axes, names, homes[ids], boxes + dots, color=_DARK_GREY, size=8, style="italic")
    return figure


def _call_out(
    axes: Axes, text: str, point: ArrayLike, colour: str, boxes: list[Bbox], dots: list[Bbox]
) -> Bbox:
    """Writes a label in the nearest free space, with a line to its point."""
    frame = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour, "alpha": 0.95}
    label = axes.text(0, 0, text, color=colour, ha="center", va="center", bbox=frame, zorder=5)
    label.set(parse_math=False, fontsize=9)
    half, view = np.divide(label.get_window_extent().padded(8).size, 2), axes.get_window_extent()
    anchor = axes.transData.transform(point)
    reach = itertools.product(np.arange(40, 400, 15), np.exp(1j * np.linspace(1, 7, 22)))
    centres = [anchor + radius * np.array([turn.real, turn.imag]) for radius, turn in reach]
    inside = np.clip(centres, view.p0 + half, view.p1 - half)
    options = [Bbox([centre - half, centre + half]) for centre in inside]
    box = min(options, key=lambda box: (box.count_overlaps(boxes), box.count_overlaps(dots)))
    label.set_position(centre := tuple(axes.transData.inverted().transform(box.p0 + half)))
    axes.plot(*np.transpose([centre, point]), color=colour, linewidth=0.8, zorder=2)
    return box


def _draw_locations(axes: Axes, phrase: Phrase, colour: str | list[str]) -> None:
    sizes = 12 + 60 * abs(phrase.masses) / (abs(phrase.masses).max() or 1)
    x, y = phrase.locations.T
    axes.scatter(x, y, s=sizes, c=colour, edgecolors="white", zorder=3)


def _marker(shape: str, colour: str, label: str) -> Line2D:
    return Line2D([], [], marker=shape, linestyle="", color=colour, label=label)


def _wrapped(words: Sequence[str]) -> str:
    return textwrap.fill(", ".join(words[:_LABEL_WORDS]), 24)
