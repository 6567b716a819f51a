"""Each table and figure of the two papers. A study takes a `ModelCache` and names of models."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

import firejax
from experiments.helpers import controls, markdown, measures, published
from experiments.helpers.markdown import Scores
from experiments.helpers.model_cache import ModelCache
from wordbase.evaluation import classification, polysemy, sentences, similarity, suite
from wordbase.evaluation.report import SetScore
from wordbase.evaluation.sets import GROUPS, SETS

_GRAPH_WORDS = ("surgery", "heart", "love", "queen", "king", "football", "baseball", "student")
_ZOOM_WORDS = ("hospital", "weather")
_MAP_WORDS = 400


def model(cache: ModelCache, name: str) -> Any:
    """Opens a cached model or a control. After a slash, a name can say how to score with it."""
    base, _, variant = name.partition("/")
    if base == "bert":
        from experiments.helpers.bert import Bert

        return Bert(variant or "google-bert/bert-base-uncased")
    if base in ("random", "constant"):
        return controls.Random() if base == "random" else controls.Constant()
    if variant == "B":
        return measures.binary(cache[base])
    if variant == "pc":
        return controls.LessCommonComponent(cache[base])
    return cache[base].scorer(variant) if variant in firejax.Model.SCORES else cache[name]


def _compared(cache: ModelCache, names: Sequence[str], sets: str) -> Scores:
    reports = suite.compare({name: model(cache, name) for name in names}, sets)
    return {name: report.sets for name, report in reports.items()}


def _kept(
    cache: ModelCache, name: str, task: str, score: Callable[[str], SetScore]
) -> dict[str, SetScore]:
    """The slow scores of one model on a task's sets, each measured only once."""
    return {
        each: cache.result(f"{each}/{name}", functools.partial(score, SETS[each][1]))
        for each in GROUPS[task]
    }


def _similarity(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    scores = _compared(cache, names, "six")
    shown = {name: sets for name, sets in scores.items() if name != "constant"}
    for measure, figures in published.SIMILARITY.items():
        yield markdown.by_set(
            scores if measure == "cosine" else shown, measure, figures, "word2vec"
        )
    yield markdown.coverage(scores)


def _all_similarity(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    scores = _compared(cache, names, "similarity")
    yield markdown.by_set(scores, "spearman", against="word2vec-50")
    yield markdown.coverage(scores)


def _fire_ablations(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    """Each model's mean scores. Vectors have no sense score."""
    columns = {"similarity": "spearman", "sentences": "pearson", "categories": "purity"}
    rows = []
    for name in names:
        each = model(cache, name)
        senses = ["senses"] * hasattr(each, "senses_of")
        report = suite.evaluate(each, ["six", "sentences", "categories", *senses])
        found = [report.means[task][measure] for task, measure in columns.items()]
        found.append(report.sets["CoarseWSD-20"].measures["adjusted_rand"] if senses else None)
        rows.append([name, *map(markdown.cell, found)])
    yield markdown.table(["", "score", "sentences", "categories", "senses"], rows)


def _categories(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    scores = _compared(cache, names, "categories")
    yield markdown.by_set(scores, "purity", published.PURITY, "word2vec")
    yield markdown.coverage(scores)


def _analogies(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    scores = _compared(cache, names, "analogies")
    yield markdown.by_set(scores, "accuracy")
    yield markdown.coverage(scores)


def _classification(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    """In `a+b`, b fills in the words that a lacks."""

    def score(name: str, source: str) -> SetScore:
        first, _, second = name.partition("+")
        filler = model(cache, second) if second else None
        return classification.score(model(cache, first), classification.read(source), filler=filler)

    scores = {
        name: _kept(cache, name, "classification", functools.partial(score, name)) for name in names
    }
    for measure, figures in published.CLASSIFICATION.items():
        yield markdown.by_set(scores, measure, figures, "pretrained")
    yield markdown.coverage(scores)


def _sentences(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    opened = functools.cache(functools.partial(model, cache))

    def score(name: str, source: str) -> SetScore:
        return sentences.score(opened(name), sentences.read(source))

    scores = {
        name: _kept(cache, name, "sentences", functools.partial(score, name)) for name in names
    }
    yield markdown.by_set(scores, "pearson")
    yield markdown.by_set(scores, "spearman")
    yield markdown.coverage(scores)


def _polysemy(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    """`a/senses` counts the groups of `a.senses`, in place of DBSCAN's clusters."""
    listed = polysemy.read(SETS["WordNet-542"][1])
    models = {name: model(cache, name.removesuffix("/senses")) for name in names}
    peers, scores = list(models.values()), {}
    for name, each in models.items():
        if name.endswith("/senses"):
            task = polysemy.Task(each, listed, peers)
            found = map(each.senses, task.words)
            counts = [len(getattr(senses, "senses", senses)) for senses in found]
            scores[name] = task.score(np.array([counts]))
        else:
            scores[name] = polysemy.score(each, listed, peers)
    scores |= polysemy.baselines(peers[0], listed, peers)
    rows = [[name, *map(markdown.cell, score.measures.values())] for name, score in scores.items()]
    yield markdown.table(["", *scores["majority"].measures], rows)
    yield markdown.coverage({name: {"": score} for name, score in scores.items()})


def _figures(cache: ModelCache, names: Sequence[str]) -> Iterator[str]:
    listed = sorted({word for pair in similarity.read(SETS["SimLex-999"][1]) for word in pair[:2]})
    shuffled = np.random.default_rng(0).permutation(listed).tolist()
    for name in names:
        each = model(cache, name)
        graph, zoom, words = (
            [word for word in some if word in each]
            for some in (_GRAPH_WORDS, _ZOOM_WORDS, shuffled)
        )
        drawn = {"graph": each.plot(graph), "map": each.plot_map(words[:_MAP_WORDS], zoom)}
        for kind, figure in drawn.items():
            figure.savefig(path := cache.folder / f"{name.replace('/', '-')}-{kind}.png", dpi=100)
            yield f"Saved {path}."


class Study(NamedTuple):
    run: Callable[[ModelCache, Sequence[str]], Iterator[str]]
    models: str


_VECTORS = "tm,tm-paper,tm-conjunctions,word2vec,fasttext,glove,ppmi-svd,pretrained"
STUDIES = {
    "similarity": Study(_similarity, f"{_VECTORS},constant"),
    "categories": Study(_categories, _VECTORS),
    "analogies": Study(_analogies, _VECTORS),
    "classification": Study(
        _classification, "pretrained,tm-paper/B,tm-paper/B+pretrained,tm/B,tm/B+pretrained,random"
    ),
    "figures": Study(_figures, "tm,tm-conjunctions"),
    "fire_similarity": Study(
        _all_similarity,
        "fire-reference,fire-planar,fire-23,fire-50,fire-50/standardised,fire-100,word2vec-50,"
        "word2vec,tm",
    ),
    "fire_ablations": Study(
        _fire_ablations,
        "fire-50,fire-teacher,fire-start,fire-both,fire-skip-gram,fire-random,"
        "fire-random-skip-gram,fire-planar-map,fire-planar-map-skip-gram,fire-planar,fire-23,"
        "fire-100,word2vec-50",
    ),
    "sentences": Study(
        _sentences,
        "fire-50,fire-50/raw,fire-50/standardised,fire-planar,tm,tm-paper,tm-conjunctions,"
        "word2vec-50,word2vec,word2vec/pc",
    ),
    "polysemy": Study(
        _polysemy,
        "fire-reference,fire-planar,fire-23,fire-50,word2vec-50,word2vec,tm,"
        "fire-50/senses,tm/senses",
    ),
}
