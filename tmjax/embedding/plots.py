"""Pictures: words joined to their clauses, a t-SNE map, and a word's change."""

import itertools
import textwrap
from collections.abc import Sequence

import matplotlib
import numpy as np
from jaxtyping import Float, Int
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tmjax.embedding.changes import ChangeExplanation
from tmjax.embedding.explanations import WordExplanation
from tmjax.embedding.pool import Clause
from wordbase.errors import InputError
from wordbase.models.base import WordModel
from wordbase.queries.geometry import t_sne
from wordbase.queries.labels import name_points
from wordbase.queries.ranking import top_k

_CLAUSES_A_WORD = 1.75
_DRAWN = 0.25  # A weight is drawn if it has this share of its word's heaviest weight.
_MOST_IN_GRAPH, _FEWEST_ON_MAP, _MOST_ON_MAP = 40, 5, 2000
_ZOOMED = 12


def graph(words: Sequence[WordExplanation]) -> Figure:
    """Draws the words, the clauses that add most to their similarities, and each one's heaviest."""
    if not 1 <= len(words) <= _MOST_IN_GRAPH:
        raise InputError(
            f"A graph takes 1 to {_MOST_IN_GRAPH} different words, not {len(words):,}."
        )
    rows = [{each.clause: each.weight for each in word.clauses} for word in words]
    if not (clauses := list(dict.fromkeys(clause for own in rows for clause in own))):
        raise InputError("The words have no clauses to draw. Train longer, or on more.")
    weights = np.array([[own.get(clause, 0) for clause in clauses] for own in rows])
    shares = weights / np.maximum(weights.max(axis=1, keepdims=True), 1)
    shares[shares < _DRAWN] = 0
    shared = shares.sum(axis=0) ** 2 - (shares**2).sum(axis=0)
    merit = shared + 1e-3 * shares.sum(axis=0)
    best = top_k(merit, max(round(_CLAUSES_A_WORD * len(words)), 8))
    chosen = np.union1d(best, shares.argmax(axis=1))
    chosen = chosen[merit[chosen] > 0]
    word_heights = _spaced(len(words))
    # Each clause stands as near to its words as it can, so that few lines cross.
    chosen = chosen[np.argsort(word_heights @ shares[:, chosen] / shares[:, chosen].sum(axis=0))]
    clause_heights = _spaced(len(chosen))

    figure = Figure(figsize=(9, 0.6 + 0.3 * max(len(chosen), len(words))), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(-0.4, 3.4), ylim=(1, 0))
    axes.axis("off")
    for number, (word, height) in enumerate(zip(words, word_heights, strict=True)):
        colour = matplotlib.colormaps["tab10"](number % 10)
        _boxed(axes, 0, height, word.word, colour)
        for share, other in zip(shares[number, chosen], clause_heights, strict=True):
            if share:
                axes.plot([0, 1], [height, other], color=colour, linewidth=3 * share, alpha=0.8)
    for clause, height in zip(chosen, clause_heights, strict=True):
        label = _label(clauses[clause], list(itertools.compress(words, shares[:, clause])))
        _boxed(axes, 1, height, textwrap.shorten(label, 84, placeholder=" …"), "0.25")
    return figure


def word_map(model: WordModel, ids: Int[np.ndarray, "words"], zoom: Sequence[int]) -> Figure:
    """Beside the map, a panel for each of `zoom` enlarges the words around it."""
    if not _FEWEST_ON_MAP <= len(ids) <= _MOST_ON_MAP:
        raise InputError(
            f"A map takes {_FEWEST_ON_MAP} to {_MOST_ON_MAP:,} different words, not {len(ids):,}."
        )
    spots, words = t_sne(model.cross_by_id(ids, ids)), np.array([model.words[at] for at in ids])
    figure = Figure(figsize=(12 if len(zoom) else 8, 8), layout="constrained")
    grid = figure.add_gridspec(max(len(zoom), 1), 3 if len(zoom) else 2)
    whole = figure.add_subplot(grid[:, :2])
    _scatter(whole, spots, words, 7)
    for row, word in enumerate(zoom):
        near = np.argsort(np.linalg.norm(spots - spots[ids == word], axis=1))[:_ZOOMED]
        panel = figure.add_subplot(grid[row, 2])
        _scatter(panel, spots[near], words[near], 10)
        colour, view = f"C{row + 1}", panel.viewLim
        panel.spines[:].set(color=colour, linewidth=2)
        whole.add_artist(Rectangle((view.x0, view.y0), *view.size, fill=False, color=colour))
    return figure


def change(found: ChangeExplanation, topn: int, names: Sequence[str]) -> Figure:
    """Draws an arrow from the old weight to the new, for the clauses that changed most."""
    parts = {"Gained": (found.gained[:topn], "#1a56b0"), "Lost": (found.lost[:topn], "#c2410c")}
    sizes = [max(len(own), 1) for own, _ in parts.values()]
    figure = Figure(figsize=(9, 1.9 + 0.28 * sum(sizes)), layout="constrained")
    figure.suptitle(found.verdict, weight="bold", parse_math=False)
    panels = figure.subplots(2, sharex=True, height_ratios=sizes)
    for axes, (title, (own, colour)) in zip(panels, parts.items(), strict=True):
        weights, heights = np.reshape([each.weights for each in own], (-1, 2)).T, range(len(own))
        axes.hlines(heights, *weights, color=colour, zorder=1)
        axes.scatter(weights[0], heights, facecolor="white", edgecolor=colour, label=names[0])
        marker = ">" if title == "Gained" else "<"
        axes.scatter(weights[1], heights, color=colour, marker=marker, label=names[1])
        is_gain = title == "Gained"
        labels = [
            "~ " * each.inferred[is_gain] + textwrap.shorten(str(each), 60, placeholder=" …")
            for each in own
        ]
        axes.set_yticks(heights, labels, parse_math=False)
        axes.set_title(title, loc="left", color=colour)
        axes.set_ylim(max(len(own), 1) - 0.5, -0.5)
        axes.spines[["top", "right"]].set_visible(False)
        legend = axes.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    panels[1].set_xlabel("The word's weight on the clause")
    key = "[ ] words seldom seen near the word.   ~ a weight inferred from similar words."
    figure.supxlabel(key, size=8, color="0.35")
    return figure


def _label(clause: Clause, joined: Sequence[WordExplanation]) -> str:
    """Folds away the clause's words that none of the words joined to it has seen."""
    seen = [each.seen for word in joined for each in word.clauses if each.clause == clause]
    return clause.folded(
        [it for it in clause.words if any(own is None or it in own for own in seen)]
    )


def _spaced(count: int) -> Float[np.ndarray, "count"]:
    return (np.arange(count) + 0.5) / count


def _boxed(axes: Axes, side: int, height: float, text: str, colour: object) -> None:
    box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour}
    align = "left" if side else "right"
    axes.text(side, height, text, ha=align, va="center", size=9, bbox=box, parse_math=False)


def _scatter(axes: Axes, spots: np.ndarray, words: np.ndarray, size: int) -> None:
    axes.scatter(spots[:, 0], spots[:, 1], s=size)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.12 if len(words) <= _ZOOMED else 0.04)
    axes.autoscale_view()  # Names are measured where they will stand.
    name_points(axes, words, spots, [], size=size)
