"""Runs that earlier versions saved. Add a folder for each new format, and never rewrite one.

Each is a finished run on `planted.sentences(60)`, beside the answers that its version gave.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import firejax
import tmjax
from tests import planted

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


@pytest.fixture(params=["format-1/tm", "format-1/paper", "format-1/fire"])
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
