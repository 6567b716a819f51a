"""Tables of scores as Markdown."""

import itertools
from collections.abc import Mapping, Sequence

from wordbase.evaluation.estimates import Estimate
from wordbase.evaluation.report import SetScore

Scores = Mapping[str, Mapping[str, SetScore]]  # By model, and then by set.


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def cell(estimate: Estimate | None, published: float | None = None) -> str:
    """The value, half its interval's width, and in brackets a paper's figure."""
    if not estimate:
        return "-"
    low, high = estimate.interval
    text = f"{estimate.value:.3f} ±{(high - low) / 2:.2f}"
    return text if published is None else f"{text} [{published:g}]"


def by_set(
    scores: Scores,
    measure: str,
    published: Mapping[str, Sequence[float]] | None = None,
    against: str = "",
) -> str:
    """A row for each model, with its mean, and that less the mean of the model `against`."""
    found = {
        model: [score.measures[measure] for score in sets.values()]
        for model, sets in scores.items()
    }
    means = {model: Estimate.mean(estimates) for model, estimates in found.items()}
    other, rows = means.get(against), []
    for model, mean in means.items():
        beside = itertools.zip_longest([*found[model], mean], (published or {}).get(model, ()))
        gap = [cell(mean - other if mean and model != against else None)] if other else []
        rows.append([model, *itertools.starmap(cell, beside), *gap])
    sets = next(iter(scores.values()))
    return table([measure, *sets, "mean", *([f"less {against}'s"] if other else [])], rows)


def coverage(scores: Scores) -> str:
    """A line for each group of models that cover the same."""
    groups: dict[str, list[str]] = {}
    for model, sets in scores.items():
        shares = ", ".join(f"{score.covered / score.size:.0%}" for score in sets.values())
        groups.setdefault(f"{shares} of the {next(iter(sets.values())).unit}", []).append(model)
    return "".join(
        f"- Covered{'' if len(groups) == 1 else ' by ' + ', '.join(models)}: {shares}.\n"
        for shares, models in groups.items()
    )
