"""The figures that the experiments report of a trained model."""

import statistics
from typing import Any

import tmjax
from tmjax import table
from wordbase.evaluation.suite import evaluate

DEVELOPMENT_SETS = ("MEN", "MTurk-771")  # The only ones that settings are chosen on.


def scores(model: Any) -> dict[str, Any]:
    """The score, its parts, and for a Tsetlin Machine the score of B and how readable it is."""
    report = evaluate(model)
    sets = {name: each["spearman"] for name, each in report.sets.items()}
    untouched = [score for name, score in sets.items() if name not in DEVELOPMENT_SETS]
    figures = {
        "score": report.mean,
        "untouched": None if None in untouched else statistics.fmean(filter(None, untouched)),
        **sets,
        "covered": sum(each.covered for each in report.sets.values()),
    }
    return {**figures, **_of_machine(model)} if isinstance(model, tmjax.Model) else figures


def binary(model: tmjax.Model) -> tmjax.Model:
    """The model with the paper's B in place of E."""
    arrays = model.arrays | table.to_arrays(model.binary_embedding)
    return tmjax.Model(model.vocabulary, arrays, model.settings)


def line(figures: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {round(value, 3) if isinstance(value, float) else value}"
        for name, value in figures.items()
    )


def _of_machine(model: tmjax.Model) -> dict[str, Any]:
    sizes = [len(clause.words) for clause in model.clauses]
    links = model.binary_embedding
    return {
        "binary": evaluate(binary(model)).mean,
        "median literals": statistics.median(sizes),
        "mean literals": statistics.fmean(sizes),
        "distinct": len(set(model.clauses)) / len(sizes),
        "not one word": statistics.fmean(size != 1 for size in sizes),
        "linked": links.nnz / (len(model) * len(sizes)),
    }
