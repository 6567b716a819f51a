"""Times a Tsetlin Machine's queries, cold from the shell and warm in Python.

python -m experiments.query_speed --model=MODEL CORPUS...
"""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from absl import app, flags

import tmjax
from experiments import corpora
from wordbase.text import sentences

MODEL = flags.DEFINE_string("model", None, "The model to query.", required=True)

SENTENCES = 20_000


def seconds(call: Callable[[Any], object], arguments: Iterable[Any]) -> list[float]:
    found = []
    for argument in arguments:
        began = time.perf_counter()
        call(argument)
        found.append(time.perf_counter() - began)
    return found


def main(argv: list[str]) -> None:
    model = tmjax.load(MODEL.value)
    print(model)
    words = np.random.default_rng(0).choice(model.words[:20_000], 300).tolist()
    for name, *rest in (["neighbors", words[0]], ["explain", words[0]], ["explain", *words[:2]]):
        line = [sys.executable, "-m", "tmjax", name, MODEL.value, *rest]
        cold = seconds(
            lambda line: subprocess.run(line, check=True, capture_output=True), [line] * 5
        )
        print(f"cold {name}, {len(rest)} word: {statistics.median(cold):.2f} s")
    calls: dict[str, Callable[[str], object]] = {
        "most_similar": model.most_similar,
        "similarity": lambda word: model.similarity(word, words[0]),
        "explain": model.explain,
        "explain, two words": lambda word: model.explain(word, words[0]),
    }
    for name, call in calls.items():
        median, slow = np.percentile(seconds(call, words * 2)[len(words) :], [50, 95]) * 1e3
        print(f"warm {name}: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    batches = sentences.read(corpora.paths(argv), "utf-8", "")
    texts = list(itertools.islice(itertools.chain.from_iterable(batches), SENTENCES))
    rate = len(texts) / statistics.median(seconds(model.encode, [texts] * 5))
    length = statistics.fmean(len(text.split()) for text in texts)
    print(f"encode: {rate:,.0f} sentences a second, of {length:.0f} words each")


if __name__ == "__main__":
    app.run(main)
