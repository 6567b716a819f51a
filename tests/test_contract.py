"""What all kinds of model promise."""

import subprocess
import sys
from types import SimpleNamespace

import jax
import numpy as np
import pytest

import firejax
import tmjax
from firejax.learning.learner import run_rounds
from firejax.training import FireTrainer
from tests import planted
from tmjax import paper
from tmjax.any_of.rounds import learn_clauses, update_weights
from tmjax.training import AnyOfTrainer, PaperTrainer
from wordbase.training.trainer import on_mesh


@pytest.fixture(params=["tm", "paper", "fire"])
def kind(request, corpus_file):
    package, other, settings, trainer, compiled = {
        "tm": (tmjax, firejax, planted.QUICK, AnyOfTrainer, [update_weights, learn_clauses]),
        "paper": (tmjax, firejax, planted.QUICK_PAPER, PaperTrainer, [paper.run_round]),
        "fire": (firejax, tmjax, planted.QUICK_FIRE, FireTrainer, [run_rounds]),
    }[request.param]

    def train(folder=None, **changes):
        return package.train(corpus_file, folder, progress=False, **{**settings, **changes})

    folder = request.getfixturevalue(f"{request.param}_folder")
    return SimpleNamespace(
        package=package,
        other=other,
        train=train,
        folder=folder,
        trainer=trainer,
        compiled=list(map(on_mesh, compiled)),
    )


def answers(model):
    return [model.most_similar(word, topn=len(model)) for word in model]


def test_it_learns_planted_topics(kind):
    assert planted.topic_precision(kind.package.load(kind.folder)) > 0.9


def test_the_seed_decides_the_model_and_saving_keeps_every_answer(kind, tmp_path):
    model = kind.train()
    model.save(tmp_path)
    assert planted.contents(tmp_path) == planted.contents(kind.folder / "model")
    assert answers(kind.package.load(tmp_path)) == answers(model) != answers(kind.train(seed=1))


def test_an_interrupted_run_resumes_exactly(kind, tmp_path, monkeypatch):
    advance, starts = kind.trainer.advance, []

    def interrupted_once(self, state, done):
        starts.append(done)
        if len(starts) == 3:
            raise KeyboardInterrupt
        return advance(self, state, done)

    monkeypatch.setattr(kind.trainer, "advance", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        kind.train(tmp_path, checkpoint_seconds=0)
    kind.train(tmp_path)
    assert starts[3] == starts[2] > 0
    assert planted.contents(tmp_path / "model") == planted.contents(kind.folder / "model")


def test_each_step_is_compiled_once(kind, caplog):
    for step in kind.compiled:
        step.clear_cache()
    with jax.log_compiles():
        kind.train()
        kind.train(seed=1)
    for step in kind.compiled:
        assert caplog.text.count(f"Compiling jit({step.__name__})") == 1


def test_queries_agree_and_refuse_unknown_words(kind):
    model = kind.package.load(kind.folder)
    [(word, score)] = model.most_similar("Coffee", topn=1)
    assert model.similarity(word, "coffee") == pytest.approx(score, abs=1e-5)
    assert model.most_similar("coffee", topn=0) == []
    with pytest.raises(KeyError, match="Did you mean 'coffee'"):
        model.similarity("cofee", "tea")


def test_gensims_queries(kind):
    model = kind.package.load(kind.folder)
    [(word, _)] = model.most_similar(positive=["tea", "lake", "boat"], negative=["coffee"], topn=1)
    assert word in planted.TOPICS[1]
    assert model.most_similar([("tea", 0.1), ("lake", 2)], topn=1)[0][0] in planted.TOPICS[1]
    assert model.doesnt_match(["tea", "milk", "Flute", "cup"]) == "Flute"
    queries = ["tea", ["lake", "boat"]]
    assert model.most_similar_batch(queries, topn=3) == [
        model.most_similar(each, topn=3) for each in queries
    ]
    words, others = ["tea", "lake", "drum"], ["mug", "tea"]
    expected = [[model.similarity(word, other) for other in others] for word in words]
    np.testing.assert_allclose(model.similarity_matrix(words, others), expected, atol=1e-5)
    assert len(model[words]) == 3
    for bad, message in [
        (lambda: model.most_similar("tea", 3), "topn=3"),
        (lambda: model.doesnt_match("tea"), "a list of words"),
    ]:
        with pytest.raises(tmjax.InputError, match=message):
            bad()


def test_the_other_kind_is_refused(kind, corpus_file):
    with pytest.raises(tmjax.InputError, match=f"holds a {kind.package.Model.KIND} model"):
        kind.other.load(kind.folder)
    with pytest.raises(tmjax.InputError, match=f"holds a {kind.package.Model.KIND} run"):
        kind.other.train(corpus_file, kind.folder)


def test_queries_and_help_do_not_import_jax(kind):
    lines = [["train", "--help"], ["neighbors", str(kind.folder), "tea"]]
    script = (
        f"import sys; from {kind.package.__name__}.cli import main\n"
        f"assert not any(map(main, {lines}))\n"
        "assert 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
