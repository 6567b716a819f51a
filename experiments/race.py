"""Trains the Tsetlin Machine beside word2vec on the same tokens, and gives time and quality.

python -m experiments.race [--tokens=N] [--plot=race.png] CORPUS...

Each run has a process of its own, and its time includes reading the tokens and compiling.
"""

import multiprocessing
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from absl import app, flags
from matplotlib.figure import Figure

import firejax
import tmjax
from experiments import baselines, corpora, measures
from wordbase.evaluation.suite import evaluate
from wordbase.text.preparing import prepare

TOKENS = flags.DEFINE_integer("tokens", None, "Use only so many tokens of the corpus.")
SEEDS = flags.DEFINE_integer("seeds", 3, "How many seeds the Tsetlin Machine is trained with.")
PLOT = flags.DEFINE_string("plot", None, "Also train FIRE and shorter runs, and plot all here.")

TM, FIRE, WORD2VEC = "Tsetlin Machine", "FIRE", "word2vec"
SHORTER = {
    TM: [{"rounds": 8}, {"rounds": 32}, {"rounds": 80}],
    FIRE: [{"pairs": 50_000_000}, {"pairs": 150_000_000}],
    WORD2VEC: [{"epochs": 1}, {"epochs": 2}],
}

Results = dict[str, list[dict[str, Any]]]


def write_tokens(paths: list[Path], tokens: int | None, output: Path) -> None:
    """Writes the words of the default vocabulary, one context on each line."""
    corpus = prepare(corpora.opening(paths, tokens) if tokens else paths, tmjax.TMSettings())
    print(corpus, flush=True)
    baselines.write_tokens(corpus, output)


def measure(method: str, tokenized: Path, settings: dict[str, Any]) -> dict[str, Any]:
    began = time.perf_counter()
    model: Any
    if method == WORD2VEC:
        model = baselines.word2vec(tokenized, **settings)
    else:
        train: Callable[..., Any] = tmjax.train if method == TM else firejax.train
        model = train(tokenized, pretokenized=True, progress=False, **settings)
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # KiB on Linux.
    figures = {"seconds": seconds, "GB": peak, **measures.scores(model)}
    if method != FIRE:
        found = {name: each["purity"] for name, each in evaluate(model, "categories").sets.items()}
        figures |= {**found, "purity": statistics.fmean(filter(None, found.values()))}
    print(f"{method}, {measures.line(settings)}: {measures.line(figures)}", flush=True)
    return figures


def mean(runs: list[dict[str, Any]]) -> dict[str, Any]:
    known = [name for name in runs[0] if all(run[name] is not None for run in runs)]
    return {name: statistics.fmean(run[name] for run in runs) for name in known}


def plot(curves: Results) -> Figure:
    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for method, runs in curves.items():
        seconds, scores = ([run[name] for run in runs] for name in ("seconds", "score"))
        [curve] = axes.plot(seconds, scores, marker="o", markersize=4, label=method)
        axes.plot(seconds[-1], scores[-1], marker="o", markersize=10, color=curve.get_color())
    axes.set(xlabel="Seconds from tokenised text", ylabel="Mean Spearman on six sets", xlim=0)
    axes.set_title("Each point is a whole run; the large ones are the defaults", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    return figure


def main(argv: list[str]) -> None:
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes,
    ):
        tokenized = Path(folder) / "tokens.txt"
        processes.submit(write_tokens, corpora.paths(argv), TOKENS.value, tokenized).result()

        def run(method: str, **settings: Any) -> dict[str, Any]:
            return processes.submit(measure, method, tokenized, {"seed": 0, **settings}).result()

        ours, theirs = mean([run(TM, seed=seed) for seed in range(SEEDS.value)]), run(WORD2VEC)
        ratios = {name: ours[name] / theirs[name] for name in ours if theirs.get(name)}
        print(f"{TM}, mean: {measures.line(ours)}\nOver word2vec's: {measures.line(ratios)}")
        if PLOT.value:
            defaults = {TM: ours, FIRE: run(FIRE), WORD2VEC: theirs}
            curves = {
                method: [*(run(method, **settings) for settings in SHORTER[method]), default]
                for method, default in defaults.items()
            }
            plot(curves).savefig(PLOT.value)


if __name__ == "__main__":
    app.run(main)
