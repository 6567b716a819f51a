"""Times every public method and command of some models, beside gensim where it has the same call.

python -m experiments.speed.interfaces --model=MODEL [--model=OTHER] CORPUS...

gensim gets the same words, with 300 dimensions. The corpus supplies sentences.
"""

import contextlib
import functools
import itertools
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from absl import app, flags, logging
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import firejax
import tmjax
from experiments.helpers import corpora
from tmjax.transformer import ClauseVectorizer, explain_prediction
from wordbase.evaluation.suite import evaluate
from wordbase.files import storage
from wordbase.vectors.model import Vectors

MODELS = flags.DEFINE_multi_string("model", None, "A model of either kind.", required=True)
ONLY = flags.DEFINE_list("only", [], "Time only the calls whose names hold one of these.")

PAIRS = datapath("wordsim353.tsv")
SENTENCES = 5_000

# A call takes a model and some random words.
Call = Callable[[Any, list[str]], object]


def methods(
    kind: Any, texts: list[str], new_path: Callable[[str], str]
) -> dict[str, tuple[Call, Call | None]]:
    """Our call, and gensim's."""

    def alike(call: Call) -> tuple[Call, Call]:
        return call, call

    def two_texts(size: int) -> tuple[Call, Call]:
        return (
            lambda model, words: model.sentence_similarity(words[:size], words[-size:]),
            lambda model, words: model.n_similarity(words[:size], words[-size:]),
        )

    @functools.cache
    def classifier(model: tmjax.Model) -> Any:
        return make_pipeline(ClauseVectorizer(model), LogisticRegression()).fit(
            texts[:20], [0, 1] * 10
        )

    def unknown(model: Any, words: list[str]) -> None:
        with contextlib.suppress(KeyError):
            model[f"{words[0]}zzq"]

    found: dict[str, tuple[Call, Call | None]] = {
        "word in model": alike(lambda model, words: words[0] in model),
        "model[word]": alike(lambda model, words: model[words[0]]),
        "model[1,000 words]": alike(lambda model, words: model[words]),
        "model[unknown word]": alike(unknown),
        "similarity": alike(lambda model, words: model.similarity(*words[:2])),
        "pair_similarities, 999": (
            lambda model, words: model.pair_similarities(itertools.pairwise(words)),
            lambda model, words: [model.similarity(*each) for each in itertools.pairwise(words)],
        ),
        "most_similar": alike(lambda model, words: model.most_similar(words[0])),
        "most_similar, a + b - c": alike(
            lambda model, words: model.most_similar(words[:2], words[2:3])
        ),
        "most_similar_batch, 100": (
            lambda model, words: model.most_similar_batch(words[:100]),
            lambda model, words: [model.most_similar(word) for word in words[:100]],
        ),
        "similarity_matrix, 1,000": (
            lambda model, words: model.similarity_matrix(words),
            lambda model, words: [model.distances(word, words) for word in words],
        ),
        "doesnt_match": alike(lambda model, words: model.doesnt_match(words[:5])),
        "sentence_similarity, 10 words": two_texts(10),
        "sentence_similarity, 500 words": two_texts(500),
        "evaluate, WS-353": (
            lambda model, _: evaluate(model, pairs=[PAIRS]),
            lambda model, _: model.evaluate_word_pairs(PAIRS),
        ),
        "evaluate, with intervals": (lambda model, _: str(evaluate(model, pairs=[PAIRS])), None),
        "save": alike(lambda model, _: model.save(new_path(""))),
        "sentence_similarities, 500": (
            lambda model, _: model.sentence_similarities(texts[:500], texts[-500:]),
            None,
        ),
        "senses": (lambda model, words: model.senses(words[0]), None),
        "cloud": (lambda model, words: model.cloud(words[0], 400), None),
    }
    if kind is firejax:
        ours: dict[str, Call] = {
            "sim": lambda model, words: model.sim(*words[:2]),
            "most_similar, a sentence": lambda model, words: model.most_similar(
                model.sentence(words[:10])
            ),
            "sentence_similarity, 500,000 characters": lambda model, _: model.sentence_similarity(
                " ".join(texts)[:500_000], " ".join(texts[::-1])[:500_000]
            ),
            "sense_of": lambda model, words: model.sense_of(words[0], words[1:20]),
            "explain, two words": lambda model, words: model.explain(*words[:2]),
            "export, npz": lambda model, _: model.export(new_path(".npz")),
            "plot": lambda model, words: model.plot(words[0]),
        }
    else:
        found[f"encode, {len(texts):,} sentences"] = (
            lambda model, _: model.encode(texts),
            lambda model, _: [model.get_mean_vector(text.lower().split()) for text in texts],
        )
        found["export, txt"] = (
            lambda model, _: model.export(new_path(".txt")),
            lambda model, _: model.save_word2vec_format(new_path(".txt")),
        )
        found["export, bin"] = (
            lambda model, _: model.export(new_path(".bin")),
            lambda model, _: model.save_word2vec_format(new_path(".bin"), binary=True),
        )
        ours = {
            "explain": lambda model, words: model.explain(words[0]),
            "explain, two words": lambda model, words: model.explain(*words[:2]),
            "explain_sentences": lambda model, _: model.explain_sentences(*texts[:2]),
            "explain_clause": lambda model, words: model.explain_clause(len(words[0])),
            "sense_of": lambda model, words: model.sense_of(words[0], words[1:20]),
            "explain_sense": lambda model, words: model.explain_sense(words[0], words[1:20]),
            "explain_prediction": lambda model, words: explain_prediction(
                classifier(model), words[:20]
            ),
            "changes": lambda model, _: model.changes(model),
            "explain_change": lambda model, words: model.explain_change(words[0], model),
            "to_rows": lambda model, words: model.explain(words[0]).to_rows(),
            "embedding": lambda model, _: model.embedding,
            "export, npz": lambda model, _: model.export(new_path(".npz")),
            "plot": lambda model, words: model.plot(words[:8]),
            "plot_map, 200": lambda model, words: model.plot_map(words[:200]),
        }
    ours["add_words"] = lambda model, words: model.add_words(
        [[*words[: 2 + len(words[0])], "zzq"]], ["zzq"], progress=False
    )
    return found | {name: (call, None) for name, call in ours.items()}


def commands(
    kind: Any, folder: str, words: list[str], text: Path, new_path: Callable[[str], str]
) -> dict[str, list[str]]:
    own = {"clause": ["clause", folder, "3", f"--corpus={text}"]}
    return (own if kind is tmjax else {}) | {
        "--help": ["train", "--help"],
        "neighbors": ["neighbors", folder, words[0]],
        "explain": ["explain", folder, *words[:2]],
        "senses": ["senses", folder, words[0]],
        "evaluate": ["evaluate", folder, f"--pairs={PAIRS}"],
        "plot": ["plot", folder, *words[:2], f"--output={new_path('.png')}"],
        "export": ["export", folder, new_path(".npz")],
        "explore": ["explore", folder, new_path(".html")],
        "add": ["add", folder, new_path(""), f"--corpus={text}"],
    }


def timed(call: Callable[..., object], *arguments: Any) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def first_and_warm(call: Call, model: Any, queries: list[list[str]]) -> tuple[float, float]:
    """The first call on a model that has just been loaded, and the median of up to 0.5 s more."""
    first, later = timed(call, model, queries[0]), []
    for words in queries[1:]:
        later.append(timed(call, model, words))
        if sum(later) > 0.5:
            break
    return first, statistics.median(later)


def show(name: str, ours: tuple[float, ...], theirs: tuple[float, ...] = ()) -> None:
    cells = [
        " / ".join(f"{each * 1e3:.3g}" if each < 1 else f"{each * 1e3:,.0f}" for each in side)
        for side in (ours, theirs)
    ]
    ratio = f"{ours[-1] / theirs[-1]:.2f}" if theirs else ""
    print(f"  {name:40} {cells[0]:>20} {cells[1]:>20} {ratio:>7}", flush=True)


def is_wanted(name: str) -> bool:
    return not ONLY.value or any(part in name for part in ONLY.value)


def run(*line: str) -> None:
    subprocess.run([sys.executable, *line], check=True, capture_output=True)


def measure(folder: str, texts: list[str], scratch: Path) -> None:
    kind: Any = firejax if "FIRE" in (storage.kind_of(Path(folder)) or "") else tmjax
    model, random, numbers = kind.load(folder), np.random.default_rng(1), itertools.count()
    queries = [
        [model.words[at] for at in row] for row in random.integers(len(model), size=(200, 1000))
    ]
    peer, saved, text = KeyedVectors(300), str(scratch / "peer"), scratch / "text.txt"
    peer.add_vectors(list(model.words), random.standard_normal((len(model), 300), np.float32))
    peer.save(saved)
    text.write_text("\n".join([*texts, *[" ".join(["zzq", *queries[0][:9]])] * 5]), "utf-8")

    def new_path(suffix: str) -> str:
        return str(scratch / f"{next(numbers)}{suffix}")

    print(f"{model}, in ms: {'first / warm':>19} {'gensim':>20} {'ratio':>7}")
    load_peer = functools.partial(KeyedVectors.load, saved, mmap="r")
    loading = (lambda *_: kind.load(folder), lambda *_: load_peer())
    for name, (ours, theirs) in {"load": loading, **methods(kind, texts, new_path)}.items():
        if is_wanted(name):
            times = first_and_warm(ours, kind.load(folder), queries)
            show(name, times, first_and_warm(theirs, load_peer(), queries) if theirs else ())
    for name, is_binary in (("Vectors.read, txt", False), ("Vectors.read, bin", True)):
        if is_wanted(name) and kind is tmjax:
            peer.save_word2vec_format(path := new_path(f".{name[-3:]}"), binary=is_binary)
            read = functools.partial(KeyedVectors.load_word2vec_format, binary=is_binary)
            show(name, (timed(Vectors.read, path),), (timed(read, path),))
    opening = f"from gensim.models import KeyedVectors; m = KeyedVectors.load({saved!r}, mmap='r')"
    scripts = {
        "neighbors": f"most_similar({queries[0][0]!r})",
        "evaluate": f"evaluate_word_pairs({PAIRS!r})",
    }
    for name, line in commands(kind, folder, queries[0], text, new_path).items():
        if is_wanted(title := shlex.join([kind.__name__, name])):
            cold = (timed(run, "-c", f"{opening}; m.{scripts[name]}"),) if name in scripts else ()
            show(title, (timed(run, "-m", kind.__name__, *line),), cold)


def main(argv: list[str]) -> None:
    logging.set_verbosity(logging.ERROR)  # Logging would slow gensim down.
    texts = corpora.sentences(corpora.paths(argv), SENTENCES)
    for folder in MODELS.value:
        with tempfile.TemporaryDirectory() as scratch:
            measure(folder, texts, Path(scratch))


if __name__ == "__main__":
    app.run(main)
