"""Times each trainer on whatever JAX finds, over its width, vocabulary and batch size.

python -m experiments.scale.accelerators --output=FOLDER [CORPUS...]

Without a corpus it makes up Zipf-distributed text. It writes results.json and results.png.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
from absl import app, flags
from matplotlib.figure import Figure

import firejax.training
import tmjax.training
from experiments.helpers import floors, zipf
from experiments.helpers.timing import covered, in_new_process, peak_bytes, watch_compiling
from wordbase.errors import InputError
from wordbase.text.preparing import prepare

# Each model's trainer, its settings, and the values that are tried in turn for three of them.
WORDS = [5_000, 20_000, 100_000]
MODELS: dict[str, tuple[Any, Any, dict[str, list[int]]]] = {
    "tm": (
        tmjax.training.AnyOfTrainer,
        tmjax.TMSettings(rounds=10**6, clause_rounds=0, rivals=False, batch_size=256),
        {"clauses": [1024, 4096, 16_384], "vocab_size": WORDS, "batch_size": [64, 256, 1024]},
    ),
    "paper": (
        tmjax.training.PaperTrainer,
        tmjax.TMSettings.resolve(tmjax.PAPER, rounds=10**6),
        {"clauses": [150, 600, 2400], "vocab_size": WORDS, "batch_size": [512, 2048, 8192]},
    ),
    "fire": (
        firejax.training.FireTrainer,
        firejax.FireSettings(pairs=10**11),
        {"locations": [1, 6, 12], "vocab_size": WORDS, "batch_size": [8192, 40_960, 327_680]},
    ),
}

OUTPUT = flags.DEFINE_string("output", None, "The folder for the results.", required=True)
KINDS = flags.DEFINE_multi_enum("model", list(MODELS), list(MODELS), "The models to time.")
SWEEPS = flags.DEFINE_multi_string("sweep", [], "SETTING=1,2,3, in place of the usual three.")
TOKENS = flags.DEFINE_integer("tokens", 16_000_000, "The length of the made-up text.")
SECONDS = flags.DEFINE_float("seconds", 3.0, "How long each case is timed, after compiling.")


def measure(
    kind: str, changes: dict[str, int], paths: list[Path], tokens: int, seconds: float
) -> dict[str, Any]:
    """Times the code that `train` runs. An item is an example or a pair."""
    make, usual, _ = MODELS[kind]
    settings = usual.resolve(usual, **changes)
    corpus = prepare(paths, settings) if paths else zipf.corpus(tokens, settings)
    trainer = make(corpus, settings)
    state = trainer.layout.place(trainer.start())
    compiling = watch_compiling()
    state, done, metrics = trainer.advance(state, 0)
    first, began = metrics.get("examples", done), time.perf_counter()
    while (took := time.perf_counter() - began) < seconds:
        state, done, metrics = trainer.advance(state, done)
    words, literals = len(corpus.vocabulary), len(getattr(trainer, "literal_words", ()))
    return {
        "words": words,
        "devices": trainer.layout.mesh.size,
        "compile_seconds": covered(compiling),
        "items_a_second": (metrics.get("examples", done) - first) / took,
        "peak_bytes": peak_bytes(),
        "least_cost": floors.least_cost(settings, words, literals)._asdict(),
    }


def describe_device() -> dict[str, Any]:
    names = {"device": jax.devices()[0].device_kind, "jax": jax.__version__}
    return {**names, "rates": floors.device_rates()._asdict()}


def cases(paths: list[Path], rates: dict[str, float]) -> Iterator[dict[str, Any]]:
    given = dict(sweep.split("=") for sweep in SWEEPS.value)
    chosen = {name: list(map(int, values.split(","))) for name, values in given.items()}
    for kind in KINDS.value:
        usual, measured = MODELS[kind][1], {}
        for name, values in (chosen or MODELS[kind][2]).items():
            for value in values:
                settings = usual.resolve(usual, **{name: value})
                if settings not in measured:
                    options = (paths, TOKENS.value, SECONDS.value)
                    measured[settings] = in_new_process(measure, kind, {name: value}, *options)
                case = {"model": kind, "setting": name, "value": value, **measured[settings]}
                if cost := case.get("least_cost"):
                    bound = max(cost, key=lambda part: cost[part] / rates[part])
                    ceiling = case["devices"] * rates[bound] / cost[bound]
                    case |= {"bound_by": bound, "times_the_floor": ceiling / case["items_a_second"]}
                print(json.dumps(case), flush=True)
                yield case


def draw(results: dict[str, Any]) -> Figure:
    """One row for each measure, one column for each kind of setting, and a line for each model."""
    rows = {
        "items_a_second": "Examples or pairs a second",
        "times_the_floor": "Times the floor",
        "compile_seconds": "Seconds to compile",
        "peak_bytes": "Peak memory, bytes",
    }
    lines: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for case in results["cases"]:
        if "error" not in case:
            is_width = case["setting"] in ("clauses", "locations")
            column = "clauses, or FIRE's locations" if is_width else case["setting"]
            lines.setdefault(column, {}).setdefault(case["model"], []).append(case)
    figure = Figure(figsize=(1 + 3 * len(lines), 9), layout="constrained")
    grid = figure.subplots(len(rows), len(lines), sharex="col", sharey="row", squeeze=False)
    for panels, (figure_name, label) in zip(grid, rows.items(), strict=True):
        panels[0].set_ylabel(label)
        for panel, (column, models) in zip(panels, lines.items(), strict=True):
            for kind, found in models.items():
                points = [[case[name] for case in found] for name in ("value", figure_name)]
                panel.loglog(*points, "o-", label=kind, color=f"C{list(MODELS).index(kind)}")
            panel.set_xlabel(column)
            panel.grid(alpha=0.3)
            panel.label_outer()
    grid[0, 0].legend()
    figure.suptitle(f"{results['device']}, JAX {results['jax']}")
    return figure


def main(argv: list[str]) -> None:
    output, results = Path(OUTPUT.value), in_new_process(describe_device)
    if "error" in results:
        raise SystemExit(f"Cannot use the device: {results['error']}")
    output.mkdir(parents=True, exist_ok=True)
    results["cases"] = []
    try:
        for case in cases([Path(name) for name in argv[1:]], results["rates"]):
            results["cases"].append(case)
            (output / "results.json").write_text(json.dumps(results, indent=1))
    except InputError as error:
        raise SystemExit(str(error)) from error
    draw(results).savefig(output / "results.png", dpi=100)


if __name__ == "__main__":
    app.run(main)
