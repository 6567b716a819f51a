"""Prepares a corpus repeated several times, and trains each model on it briefly.

python -m experiments.scale.large_corpus CORPUS...
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from absl import app, flags

from experiments.helpers import corpora

REPEATS = flags.DEFINE_list("repeats", ["1", "3", "10"], "How many times to repeat the corpus.")
WORDS = flags.DEFINE_integer("words", 200_000, "The size of the vocabulary.")

# Long enough for clauses to learn. Each run also saves a checkpoint and a model.
RUNS = {
    "tm": ["tmjax", "--config.rounds=12"],
    "paper": ["tmjax", "--config=configs/tm_paper.py", "--config.rounds=2"],
    "fire": ["firejax", "--config.pairs=4000000"],
}


def measured(program: str, *arguments: str) -> str:
    """Peak memory is the resident set, which counts the pages of mapped files."""
    began, line = time.perf_counter(), [sys.executable, "-m", program, *arguments, "--quiet"]
    _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"{program} failed.")
    return f"{time.perf_counter() - began:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.1f} GB"


def main(argv: list[str]) -> None:
    corpus = [f"--corpus={path}" for path in corpora.paths(argv)]
    for repeats in map(int, REPEATS.value):
        with tempfile.TemporaryDirectory() as folder:
            text, run = Path(folder) / "text", Path(folder) / "run"
            print(
                f"{repeats} times: prepare",
                measured("tmjax", "prepare", str(text), *corpus * repeats),
                flush=True,
            )
            for name, (program, *settings) in RUNS.items():
                given = [f"--corpus={text}", f"--workdir={run}", *settings]
                found = measured(program, "train", *given, f"--config.vocab_size={WORDS.value}")
                print(f"{repeats} times: {name}", found, flush=True)
                shutil.rmtree(run)


if __name__ == "__main__":
    app.run(main)
