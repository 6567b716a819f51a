"""Trains the Tsetlin Machine beside its peers on the same tokens, and gives time and quality.

python -m experiments.quality.race [--peers=word2vec,ppmi-svd] [--judge=VECTORS] CORPUS...

Each run has a process of its own, and its time includes reading the tokens and compiling.
`--commands` also times `tmjax train`, from the files as they are to a saved model.
"""

import functools
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from absl import app, flags
from matplotlib.figure import Figure

import tmjax
from experiments.helpers import baselines, corpora, measures
from wordbase.text.preparing import prepare

TOKENS = flags.DEFINE_integer("tokens", None, "Use only so many tokens of the corpus.")
WORDS = flags.DEFINE_integer("vocab_size", 20_000, "Everyone's.")
COMMANDS = flags.DEFINE_list("commands", [], "The vocabulary sizes to time the command with.")
SEEDS = flags.DEFINE_integer("seeds", 3, "Of the Tsetlin Machine, and of word2vec-small.")
PLOT = flags.DEFINE_string("plot", None, "Also train shorter runs, and plot all here.")
JUDGE = flags.DEFINE_string("judge", None, "A vector file, by which readability is measured.")

_EVERY_TOKEN = tmjax.TMSettings(pretokenized=True, vocab_size=10**9)
TM, WORD2VEC = "Tsetlin Machine", "word2vec"
TRAINERS: dict[str, Callable[..., Any]] = {
    TM: functools.partial(tmjax.train, config=_EVERY_TOKEN, progress=False),
    WORD2VEC: baselines.word2vec,
    "word2vec-tuned": baselines.tuned_word2vec,
    "word2vec-small": baselines.small_word2vec,
    "ppmi-svd": lambda path, seed: baselines.ppmi_svd(prepare(path, _EVERY_TOKEN), seed=seed),
}
PEERS = flags.DEFINE_list("peers", [WORD2VEC, "word2vec-tuned", "ppmi-svd"], "What else to train.")
flags.register_validator(
    PEERS, lambda names: set(names) <= set(TRAINERS), f"Choose from {', '.join(TRAINERS)}."
)
SHORTER = {
    TM: [{"rounds": 12}, {"rounds": 24}],
    WORD2VEC: [{"epochs": 1}],
}

Results = dict[str, list[dict[str, Any]]]


def write_tokens(paths: list[Path], tokens: int | None, words: int, output: Path) -> None:
    """Writes the most frequent words, one context on each line."""
    source = corpora.opening(paths, tokens) if tokens else paths
    corpus = prepare(source, tmjax.TMSettings(vocab_size=words))
    print(corpus, flush=True)
    baselines.write_tokens(corpus, output)


def measure(
    method: str, tokenized: Path, settings: dict[str, Any], judge: str | None
) -> dict[str, Any]:
    began = time.perf_counter()
    model = TRAINERS[method](tokenized, **settings)
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # KiB on Linux.
    metrics = {"seconds": seconds, "GB": peak, **measures.scores(model)}
    metrics |= measures.of_vectors(model, judge)
    print(f"{method}, {measures.line(settings)}: {measures.line(metrics)}", flush=True)
    return metrics


def time_command(paths: list[Path], words: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "tmjax", "train", "--quiet", f"--workdir={folder}"]
        line += [f"--config.vocab_size={words}", *(f"--corpus={path}" for path in paths)]
        began = time.perf_counter()
        _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, line), 0)
        seconds = time.perf_counter() - began
    if status:
        raise SystemExit("tmjax train failed.")
    peak = usage.ru_maxrss * 1024 / 1e9
    print(f"tmjax train with {words:,} words: {seconds:.1f} s, {peak:.2f} GB", flush=True)
    return seconds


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
    axes.legend(loc="upper right", frameon=False)
    return figure


def main(argv: list[str]) -> None:
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes,
    ):
        tokenized = Path(folder) / "tokens.txt"
        paths = corpora.paths(argv)
        processes.submit(write_tokens, paths, TOKENS.value, WORDS.value, tokenized).result()

        def run(method: str, **settings: Any) -> dict[str, Any]:
            chosen = {"seed": 0, **settings}
            return processes.submit(measure, method, tokenized, chosen, JUDGE.value).result()

        ours = mean([run(TM, seed=seed) for seed in range(SEEDS.value)])
        print(f"{TM}, mean: {measures.line(ours)}")
        defaults = {TM: ours}
        commands = {words: time_command(paths, int(words)) for words in COMMANDS.value}
        for peer in PEERS.value:
            seeds = range(SEEDS.value if peer == "word2vec-small" else 1)  # The rest are slow.
            defaults[peer] = theirs = mean([run(peer, seed=seed) for seed in seeds])
            print(f"{peer}, mean: {measures.line(theirs)}")
            ratios = {name: ours[name] / theirs[name] for name in ours if theirs.get(name)}
            print(f"Over {peer}'s: {measures.line(ratios)}", flush=True)
            for words, seconds in commands.items():
                print(
                    f"The command with {words} words: {seconds / theirs['seconds']:.4f} of its time"
                )
        if PLOT.value:
            curves = {
                method: [*(run(method, **each) for each in SHORTER.get(method, [])), default]
                for method, default in defaults.items()
            }
            plot(curves).savefig(PLOT.value)


if __name__ == "__main__":
    app.run(main)
