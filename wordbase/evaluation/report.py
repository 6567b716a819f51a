"""What an evaluation returns."""

import dataclasses
from collections.abc import Iterable
from typing import Any, Self

from wordbase.evaluation.estimates import Estimate
from wordbase.queries.display import Displayed, Table

Measures = dict[str, Estimate | None]

_FEWEST_ITEMS, _LEAST_SHARE = 30, 0.1


@dataclasses.dataclass(frozen=True)
class SetScore:
    """The model covers `covered` of the set's `size` pairs, words or other `unit`.

    A measure is None if too little is covered to take it.
    """

    measures: Measures
    unit: str
    size: int
    covered: int

    @classmethod
    def if_covered(cls, measures: Measures, unit: str, size: int, covered: int) -> Self:
        """Makes a score whose measures are None if too few items are covered to trust them."""
        is_enough = covered >= min(size / 2, max(_FEWEST_ITEMS, _LEAST_SHARE * size))
        return cls(measures if is_enough else dict.fromkeys(measures), unit, size, covered)

    def __getitem__(self, measure: str) -> float | None:
        return _value(self.measures[measure])

    def to_json(self) -> dict[str, Any]:
        return {**_to_json(self.measures), self.unit: self.size, "covered": self.covered}


@dataclasses.dataclass(frozen=True, repr=False)
class Report(Displayed):
    """Scores by task and set. `means` has each task's plain mean, if it has several sets.

    A mean is over the sets that have a score.
    """

    title: str
    tasks: dict[str, dict[str, SetScore]]
    means: dict[str, Measures]

    @property
    def sets(self) -> dict[str, SetScore]:
        return {name: score for sets in self.tasks.values() for name, score in sets.items()}

    @property
    def mean(self) -> float | None:
        """The mean Spearman correlation of the word similarity sets."""
        sets = self.tasks.get("similarity", {}).values()
        return _value(mean_over(sets).get("spearman"))

    def to_json(self) -> dict[str, Any]:
        """Converts the report to what `evaluate --json` prints.

        Returns:
          `sets`, `means` and `mean`, as docs/evaluation.md describes them.
        """
        return {
            "sets": {name: score.to_json() for name, score in self.sets.items()},
            "means": {task: _to_json(measures) for task, measures in self.means.items()},
            "mean": self.mean,
        }

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        tables = []
        for task, sets in self.tasks.items():
            first = next(iter(sets.values()))
            rows = [
                [*_cells(score.measures), f"{score.covered:,} of {score.size:,}", name]
                for name, score in sets.items()
            ]
            if task in self.means:
                missing = sum(not any(score.measures.values()) for score in sets.values())
                name = "mean" + f", less {missing} with no score" * bool(missing)
                rows.append([*_cells(self.means[task]), "", name])
            tables.append(Table(task, [*first.measures, f"{first.unit} covered", "set"], rows))
        return f"{self.title}, with 95% intervals", tables


def mean_over(scores: Iterable[SetScore]) -> Measures:
    """Leaves out the sets that have no score at all."""
    each = [score.measures for score in scores]
    scored = [measures for measures in each if any(measures.values())]
    names = each[0] if each else ()
    return {name: Estimate.mean(measures[name] for measures in scored) for name in names}


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None


def _cells(measures: Measures) -> list[str]:
    return [repr(estimate) if estimate else "-" for estimate in measures.values()]


def _to_json(measures: Measures) -> dict[str, Any]:
    intervals = {name: each.interval if each else None for name, each in measures.items()}
    return {**{name: _value(each) for name, each in measures.items()}, "intervals": intervals}
