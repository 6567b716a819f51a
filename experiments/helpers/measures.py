"""The metrics that the experiments report of a trained model."""

import statistics
from typing import Any

import tmjax
from tmjax.embedding import table
from wordbase.evaluation.sets import GROUPS
from wordbase.evaluation.suite import evaluate


def scores(model: Any) -> dict[str, Any]:
    """The score, its parts, and for a Tsetlin Machine the score of B and its clauses' sizes.

    "five" leaves out RG-65, of which a small corpus covers too few pairs.
    """
    report = evaluate(model)
    sets = {name: each["spearman"] for name, each in report.sets.items()}
    metrics = {
        "score": report.mean,
        "five": _mean([score for name, score in sets.items() if name != "RG-65"]),
        **sets,
        "covered": sum(each.covered for each in report.sets.values()),
    }
    return {**metrics, **_of_machine(model)} if isinstance(model, tmjax.Model) else metrics


def of_vectors(model: Any, judge: str | None) -> dict[str, Any]:
    """Purity, analogies and, given a judge's vector file, readability."""
    sets = evaluate(model, ["categories", "analogies"], judge=judge).sets
    metrics = {
        measure if len(score.measures) > 1 else name: score[measure]
        for name, score in sets.items()
        for measure in score.measures
    }
    return metrics | {
        group: _mean([metrics[name] for name in GROUPS[group]])
        for group in ("categories", "analogies")
    }


def binary(model: tmjax.Model) -> tmjax.Model:
    """The model with the paper's B in place of E."""
    arrays = model.arrays | table.to_arrays(model.binary_embedding)
    return tmjax.Model(model.vocabulary, arrays, model.settings)


def line(metrics: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {round(value, 3) if isinstance(value, float) else value}"
        for name, value in metrics.items()
    )


def _mean(values: list[Any]) -> float | None:
    return None if None in values else statistics.fmean(values)


def _of_machine(model: tmjax.Model) -> dict[str, Any]:
    sizes = [len(clause.words) for clause in model.clauses]
    non_zero = model.binary_embedding
    return {
        "binary": evaluate(binary(model)).mean,
        "median literals": statistics.median(sizes),
        "mean literals": statistics.fmean(sizes),
        "distinct": len(set(model.clauses)) / len(sizes),
        "several words": statistics.fmean(size > 1 for size in sizes),
        "non-zero": non_zero.nnz / (len(model) * len(sizes)),
    }
