"""Times the batched step beside tmu, at the paper's n, T, s and u and a literal budget of 3.

python -m experiments.speed.tm_speed CORPUS...
"""

import dataclasses
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.sparse
from absl import app, flags

import tmjax
from experiments.helpers import corpora, old_peers
from tmjax.training import PaperTrainer
from wordbase.text.corpus import Corpus
from wordbase.text.preparing import prepare

LITERALS = flags.DEFINE_list("literals", ["4096", "20000"], "The literal counts to time.")
REPEATS = flags.DEFINE_integer("repeats", 5, "How often each side is timed, in turn.")

TMU_SCHEDULE = {"targets": 500, "warm_up_rounds": 20, "rounds": 20}
WARM_UP_ROUNDS, TIMED_ROUNDS = 10, 15


def time_tmu(corpus: Corpus, trainer: PaperTrainer) -> float:
    """Seconds an example, on the trainer's own contexts, literals and settings."""
    with tempfile.TemporaryDirectory() as folder:
        contexts = Path(folder) / "contexts.npz"
        by_context = scipy.sparse.vstack(list(corpus.contexts_by_word()), "csr")[
            :, trainer.literal_words
        ]
        scipy.sparse.save_npz(contexts, by_context.astype(np.uint8), compressed=False)
        settings = json.dumps({**trainer.settings.recipe(), **TMU_SCHEDULE})
        return float(old_peers.run("tmu_peer.py", contexts, settings).split()[-1])


def time_ours(trainer: PaperTrainer) -> float:
    """Seconds an example, through the code that `tmjax.train` runs, sampling included."""
    state, done = trainer.layout.place(trainer.start()), 0
    while done < WARM_UP_ROUNDS:
        state, done, _ = trainer.advance(state, done)
    first, began = done, time.perf_counter()
    while done < first + TIMED_ROUNDS:
        state, done, _ = trainer.advance(state, done)
    return (time.perf_counter() - began) / ((done - first) * len(trainer.vocabulary))


def main(argv: list[str]) -> None:
    paths = corpora.paths(argv)
    began = time.perf_counter()
    corpus = prepare(paths, tmjax.PAPER)
    rate = corpus.tokens_read / (time.perf_counter() - began)
    print(f"Read {corpus}, at {rate / 1e6:.1f}M tokens a second.")
    print("literals  tmu, one thread (µs)  tmjax (µs)  ratio of medians  each repeat")
    for literals in map(int, LITERALS.value):
        common_words = min(tmjax.PAPER.common_words, max(len(corpus.vocabulary) - literals, 0))
        settings = dataclasses.replace(
            tmjax.PAPER, literals=literals, common_words=common_words, literal_budget=3
        )
        trainer = PaperTrainer(corpus, settings)
        times = [(time_tmu(corpus, trainer), time_ours(trainer)) for _ in range(REPEATS.value)]
        theirs, ours = (statistics.median(side) * 1e6 for side in zip(*times, strict=True))
        each = ", ".join(f"{slow / fast:.0f}" for slow, fast in times)
        print(f"{literals:8,}  {theirs:20,.0f}  {ours:10.1f}  {theirs / ours:16.0f}  {each}")


if __name__ == "__main__":
    app.run(main)
