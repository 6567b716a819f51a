"""The standard sets, and the calls that score models on them."""

import importlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wordbase.errors import InputError, suggest
from wordbase.evaluation import readability
from wordbase.evaluation.pairs import read_pairs
from wordbase.evaluation.protocol import Embedding
from wordbase.evaluation.report import Report, mean_over
from wordbase.evaluation.sets import GROUPS, SETS
from wordbase.vectors.model import Vectors

Paths = Iterable[str | os.PathLike[str]]


def evaluate(
    model: Embedding, sets: str | Iterable[str] = (), pairs: Paths = (), **options: Any
) -> Report:
    """Scores a model. Without sets, files or a judge, that is on the six word similarity sets.

    Args:
      model: one of ours, or anything with the methods of `protocol.Embedding` that the sets need.
      sets: names of standard sets, or of groups of them. docs/evaluation.md lists both.
      pairs: your own files of word pairs.
      **options: those of `compare`.

    Returns:
      The scores by task and set, each with its coverage and its interval.
    """
    return compare({"Scores": model}, sets, pairs, **options)["Scores"]


def compare(
    models: Mapping[str, Embedding],
    sets: str | Iterable[str] = (),
    pairs: Paths = (),
    *,
    analogies: Paths = (),
    labelled: Paths = (),
    judge: Any = None,
    encoding: str = "utf-8",
    label_column: str = "label",
    text_column: str = "text",
) -> dict[str, Report]:
    """Scores several models, on the items that they all cover.

    Args:
      models: each under a name of your choice.
      sets: names of standard sets, or of groups of them.
      pairs: your own files of word pairs with scores.
      analogies: your own files of analogies.
      labelled: your own files of texts to classify.
      judge: a vector file, or a model with vectors, by which readability is measured.
      encoding: that of all your files.
      label_column: the column of labels in the `labelled` tables.
      text_column: their column of texts.

    Returns:
      A report for each model, under its name.
    """
    chosen: dict[str, dict[str, Any]] = {}
    for name, path in _named(pairs):
        chosen.setdefault("similarity", {})[name] = read_pairs(path, encoding)
    for name, path in _named(analogies):
        questions = _module("analogies").read_questions(path, encoding)
        chosen.setdefault("analogies", {})[name] = questions
    for name, path in _named(labelled):
        texts = _module("classification").read_labelled(path, encoding, label_column, text_column)
        chosen.setdefault("classification", {})[name] = texts
    for name in expand(sets or ([] if chosen or judge is not None else "six")):
        task, source = SETS[name]
        chosen.setdefault(task, {})[name] = _module(task).read(source)
    if isinstance(judge, str | os.PathLike):
        judge = Vectors.read(judge, encoding)
    return {title: _report(title, models, chosen, judge) for title in models}


def expand(sets: str | Iterable[str]) -> list[str]:
    """The sets that some names of sets and groups stand for, in any case."""
    meanings = {name.lower(): [name] for name in SETS} | GROUPS
    found = []
    for name in [sets] if isinstance(sets, str) else sets:
        if name.lower() not in meanings:
            advice = suggest(name.lower(), meanings) or f" The groups are {', '.join(GROUPS)}."
            raise InputError(f"There is no set or group named {name!r}.{advice}")
        found += meanings[name.lower()]
    return list(dict.fromkeys(found))


def _named(paths: Paths) -> list[tuple[str, Path]]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [(str(path), Path(path).expanduser()) for path in listed]


def _report(
    title: str, models: Mapping[str, Embedding], chosen: dict[str, dict[str, Any]], judge: Any
) -> Report:
    model, peers = models[title], [each for name, each in models.items() if name != title]
    judged = {} if judge is None else readability.scores(model, judge, peers)
    tasks = {
        task: {name: _module(task).score(model, data, peers) for name, data in sets.items()}
        for task, sets in chosen.items()
    }
    means = {task: mean_over(scores.values()) for task, scores in tasks.items() if len(scores) > 1}
    for senses in chosen.get("polysemy", {}).values():
        found = _module("polysemy").baselines(model, senses, peers)
        tasks["polysemy"] |= {f"baseline: {name}": score for name, score in found.items()}
    return Report(title, tasks | judged, means)


def _module(task: str) -> Any:
    """Each task's module has `read` and `score`. Some are slow to import."""
    return importlib.import_module(f"wordbase.evaluation.{task}")
