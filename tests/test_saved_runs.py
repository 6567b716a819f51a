"""Runs that earlier versions saved. Add a folder for each new format, and never rewrite one.

Each is a finished run on `planted.sentences(60)`, beside the answers that its version gave.
`prepared` was made from "J. Smith isn't in the U.S. CO₂, H₂O! 3.5mm" and "the".
`frozen` is a model of those sentences with "Earl Grey" for "tea", and the clauses of `tm`.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import firejax
import tmjax
from tests import planted
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

SAVED = Path(__file__).with_name("saved")


def answers(model):
    found = {
        "words": " ".join(model.words),
        "similarities": model.similarity_matrix(["tea", "boat"], model).tolist(),
        "sentences": model.sentence_similarity("The hot tea", "A cup of milk"),
    }
    if isinstance(model, firejax.Model):
        return found | {"field": model["tea"].field(np.eye(2)).tolist()}
    clauses = " | ".join(f"{each.weight} {each.clause}" for each in model.explain("tea").clauses)
    return found | {"clauses": clauses, "rate": model.firing_rate(0)}


@pytest.fixture(params=[f"format-{n}/{kind}" for n in (1, 2) for kind in ("tm", "paper", "fire")])
def saved(request, tmp_path):
    package = firejax if request.param.endswith("fire") else tmjax
    return (
        package,
        shutil.copytree(SAVED / request.param, tmp_path / "run"),
        json.loads((SAVED / f"{request.param}.json").read_text()),
    )


def assert_answers(model, expected):
    for name, value in answers(model).items():
        if isinstance(value, str):
            assert value == expected[name]
        else:
            np.testing.assert_allclose(value, expected[name], atol=1e-5)


def test_the_model_gives_the_same_answers(saved):
    package, run, expected = saved
    assert_answers(package.load(run), expected)


def test_the_checkpoint_gives_the_same_model(saved):
    package, run, expected = saved
    settings = package.load(run).settings
    shutil.rmtree(run / "model")
    assert_answers(package.train(planted.sentences(60), run, progress=False, **settings), expected)


def test_a_planar_run_goes_on_by_the_command_that_began_it(tmp_path):
    run = shutil.copytree(SAVED / "format-1/fire", tmp_path / "run")
    before = firejax.load(SAVED / "format-1/fire")
    shutil.rmtree(run / "model")
    [checkpoint] = run.glob("checkpoint-*")
    metadata = json.loads((checkpoint / "manifest.json").read_text())
    (checkpoint / "manifest.json").write_text(
        json.dumps(metadata | {"done": metadata["done"] // 2})
    )
    count = checkpoint / "optimizer.0.1.count.npy"  # The learning rate follows it.
    np.save(count, np.load(count) // 2)
    given = {"layers": 2, "locations": 2, "pairs": 100_000, "batch_size": 40_960}
    for _ in range(2):  # The second time, the folder has today's format.
        model = firejax.train(None, run, progress=False, **given)
        assert model.settings["field"] == "planar"
        rows = [each.similarity_matrix(before).ravel() for each in (before, model)]
        assert 0.9 < np.corrcoef(rows)[0, 1] < 0.99999
    with pytest.raises(firejax.InputError, match="other settings: field='planar'"):
        firejax.train(None, run, field="radial", **given)


@pytest.mark.parametrize(
    ("format", "own"), [(1, {"clauses": 6}), (2, {"clauses": 20, "specificity": 4})]
)
def test_a_run_goes_on_with_what_it_has_learned(format, own, tmp_path):
    run = shutil.copytree(SAVED / f"format-{format}/tm", tmp_path / "run")
    before = tmjax.load(run)
    clauses, rows = (
        {frozenset(each.words) for each in before.clauses},
        before.similarity_matrix(before),
    )
    for rounds in (41, 42):  # The second time, it resumes from today's format.
        after = tmjax.train(None, run, rounds=rounds, progress=False, **own)
    assert json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])["rounds"] == 42
    assert len(clauses & {frozenset(each.words) for each in after.clauses}) >= len(clauses) - 1
    assert np.corrcoef(rows.ravel(), after.similarity_matrix(before).ravel())[0, 1] > 0.8


def test_a_model_of_format_1_keeps_its_tokeniser(tmp_path):
    old, new = (tmjax.load(SAVED / f"format-{number}/tm") for number in (1, 2))
    old.save(tmp_path)
    for model in (
        old,
        tmjax.load(tmp_path),
        old.add_words(["tea₂ cup mug pot"] * 5, progress=False),
    ):
        assert model.sentence_similarity("tea₂", "tea") == pytest.approx(1)
    assert model.words[len(old) :] == ("pot",)
    assert new.sentence_similarity("tea₂", "tea") == 0


def test_a_model_with_frozen_clauses_and_a_phrase_gives_the_same_answers():
    model, base = tmjax.load(SAVED / "format-2/frozen"), tmjax.load(SAVED / "format-2/tm")
    expected = json.loads((SAVED / "format-2/frozen.json").read_text())
    assert model.clauses == base.clauses
    assert [f"{each.weight} {each}" for each in model.explain("Earl Grey").clauses] == expected[
        "clauses"
    ]
    assert model.sentence_similarity("Hot Earl Grey", "milk") == pytest.approx(
        expected["sentences"], abs=1e-5
    )


@pytest.mark.parametrize("format", [1, 2])
def test_prepared_text_gives_the_same_corpus(format):
    corpus = prepare(SAVED / f"format-{format}/prepared", TextSettings(min_count=1))
    words = {1: "o h co 5mm", 2: "h2o co2 3.5mm"}[format]
    assert set(corpus.vocabulary.words) == {
        "j",
        "smith",
        "isn't",
        "in",
        "the",
        "u.s.",
        *words.split(),
    }
    assert (corpus.vocabulary.tokenizer.version, corpus.contexts) == (format, format + 1)


def test_a_wild_index_in_format_1_is_reported(tmp_path):
    model = shutil.copytree(SAVED / "format-1/tm/model", tmp_path / "model")
    np.save(model / "column_words.npy", np.load(model / "column_words.npy") | 1 << 30)
    with pytest.raises(tmjax.InputError, match="damaged"):
        tmjax.load(model)
