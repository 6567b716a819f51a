"""Checks that each query's time and memory grow no faster than its input and output.

python -m experiments.speed.growth --model=MODEL [--model=OTHER] CORPUS...

Each query runs at a usual size and at ten times that, in a forked process with capped memory and
time. The corpus supplies sentences.
"""

import functools
import multiprocessing
import resource
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from absl import app, flags

import firejax
import tmjax
from experiments.helpers import corpora
from wordbase.evaluation import analogies, similarity
from wordbase.evaluation.pairs import ScoredPair
from wordbase.files import storage

MODELS = flags.DEFINE_multi_string("model", None, "A model of either kind.", required=True)
GIGABYTES = flags.DEFINE_float("gigabytes", 2, "The memory that a query may add.")
SECONDS = flags.DEFINE_float("seconds", 300, "The time that a query's six calls may take.")

SENTENCES = 100_000
Query = Callable[[int], object]


def queries(model: Any, texts: list[str]) -> dict[str, tuple[int, Query]]:
    """Each one's usual size, and the call for a size."""
    drawn = np.random.default_rng(0).choice(model.words[:30_000], 400_000).tolist()
    pairs, word = list(zip(drawn[::2], drawn[1::2], strict=True)), drawn[0]
    questions = [(*first, *second) for first, second in zip(pairs[::2], pairs[1::2], strict=True)]
    scored = [ScoredPair(*pair, at % 10) for at, pair in enumerate(pairs)]

    def two_texts(size: int) -> tuple[str, str]:
        return " ".join(texts[:size]), " ".join(texts[-size:])

    def documents(size: int) -> list[str]:
        return [" ".join(texts[first : first + size]) for first in range(0, 64 * size, size)]

    found: dict[str, tuple[int, Query]] = {
        "pair_similarities, pairs": (10_000, lambda n: model.pair_similarities(pairs[:n])),
        "similarity_matrix, rows of 1,000": (
            1_000,
            lambda n: model.similarity_matrix(drawn[:n], drawn[-1000:]),
        ),
        "most_similar, terms": (1_000, lambda n: model.most_similar(drawn[:n])),
        "most_similar, topn": (1_000, lambda n: model.most_similar(word, topn=n)),
        "most_similar_batch, queries": (100, lambda n: model.most_similar_batch(drawn[:n])),
        "doesnt_match, words": (2_000, lambda n: model.doesnt_match(drawn[:n])),
        "an unknown word, letters": (100_000, lambda n: _message(model, "ab" * (n // 2))),
        "sentence_similarities, pairs": (
            SENTENCES // 10,
            lambda n: model.sentence_similarities(texts[:n], texts[-n:]),
        ),
        "sentence_similarity, sentences": (
            2_000,
            lambda n: model.sentence_similarity(*two_texts(n)),
        ),
        "evaluate, pairs": (10_000, lambda n: similarity.score(model, scored[:n])),
    }
    if isinstance(model, firejax.Model):
        return found | {
            "explain, sentences": (
                2_000,
                lambda n: model.explain(*map(model.sentence, two_texts(n))),
            ),
            "senses, sentences": (2_000, lambda n: model.senses(model.sentence(two_texts(n)[0]))),
            "senses_of, texts": (SENTENCES // 10, lambda n: model.senses_of("bank", texts[:n])),
        }
    return found | {
        "model[words], words": (1_000, lambda n: model[drawn[:n]]),
        "encode, texts": (2_000, lambda n: model.encode(texts[:n])),
        "encode, sentences in 64 texts": (100, lambda n: model.encode(documents(n))),
        "explain_sentences, sentences": (2_000, lambda n: model.explain_sentences(*two_texts(n))),
        "evaluate, analogies": (100, lambda n: analogies.score(model, questions[:n])),
    }


def _message(model: Any, word: str) -> str:
    try:
        return model[word]
    except KeyError as error:
        return str(error)


def measure(name: str, size: int, query: Query) -> None:
    """Memory is the peak of what Python and NumPy allocate, the result included."""
    cap = psutil.Process().memory_info().data + int(GIGABYTES.value * 1e9)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    seconds, peaks = [], []
    for each in (size, 10 * size):
        seconds.append(min(timeit.repeat(functools.partial(query, each), repeat=2, number=1)))
        tracemalloc.start()
        query(each)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print(
        f"{name:34} {size:7,} {seconds[1]:8.3f} s {seconds[1] / seconds[0]:5.1f}x "
        f"{peaks[1]:6.0f} MB {peaks[1] / peaks[0]:5.1f}x",
        flush=True,
    )


def main(argv: list[str]) -> None:
    texts = corpora.sentences(corpora.paths(argv), SENTENCES)
    for folder in MODELS.value:
        kind: Any = firejax if "FIRE" in (storage.kind_of(Path(folder)) or "") else tmjax
        print(model := kind.load(folder), "at ten times each size, and the growth from it")
        for name, (size, query) in queries(model, texts).items():
            worker = multiprocessing.get_context("fork").Process(
                target=measure, args=(name, size, query)
            )
            worker.start()
            worker.join(SECONDS.value)
            if worker.exitcode != 0:
                worker.kill()
                print(f"{name:34} passed a cap", flush=True)


if __name__ == "__main__":
    app.run(main)
