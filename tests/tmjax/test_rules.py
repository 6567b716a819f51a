"""Feedback rules, callbacks and targets, as `train` takes them."""

import functools
import json

import numpy as np
import pytest

import firejax
import tmjax
from tests import planted
from tests.scale.cases import fewer_rejections, lopsided
from tmjax.any_of.weights import weight_feedback
from tmjax.feedback import paper_feedback
from wordbase.naming import name_of

MACHINES = {"tm": (planted.QUICK, lopsided), "paper": (planted.QUICK_PAPER, fewer_rejections)}


def train(folder=None, **settings):
    return tmjax.train(planted.sentences(), folder, progress=False, **settings)


@pytest.mark.parametrize("kind", MACHINES)
def test_a_run_obeys_its_rule_stops_early_and_resumes_only_under_it(kind, request, tmp_path):
    (quick, rule), seen = MACHINES[kind], []

    def watch(run):
        seen.append((run.metrics, run.model(), run))
        return np.int64(run.done) >= 200

    stopped = train(tmp_path / "run", rule=rule, callback=watch, **quick)
    logged = (tmp_path / "run/metrics.jsonl").read_text().splitlines()
    assert [metrics for metrics, *_ in seen] == list(map(json.loads, logged))
    assert (stopped.settings["rounds"], stopped.settings["rule"]) == (200, rule.__name__)
    assert (seen[-1][1].embedding != stopped.embedding).nnz == 0
    with pytest.raises(tmjax.InputError, match="inside the callback"):
        seen[0][2].model()
    with pytest.raises(tmjax.InputError, match=f"rule='{rule.__name__}'"):
        train(tmp_path / "run", **quick)
    with pytest.raises(tmjax.InputError, match="only a name"):
        train(tmp_path / "run", config=stopped.settings)

    train(tmp_path / "run", rule=rule, **quick)
    train(tmp_path / "whole", rule=rule, **quick)
    resumed, whole = (planted.contents(tmp_path / each / "model") for each in ("run", "whole"))
    assert resumed == whole
    assert (
        whole["weights.npy"]
        != planted.contents(request.getfixturevalue(f"{kind}_folder"))["model/weights.npy"]
    )


def test_fire_takes_a_callback_too(fire):
    seen = []
    firejax.train(
        planted.sentences(),
        progress=False,
        callback=lambda run: seen.append(run.model()),
        **planted.QUICK_FIRE,
    )
    assert seen[-1].similarity("tea", "mug") == fire.similarity("tea", "mug")


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": paper_feedback},
        {"rule": weight_feedback, "config": tmjax.PAPER},
        {"rule": lambda key, votes, label, margin: votes / 2},
    ],
)
def test_a_rule_of_the_wrong_form_is_refused(settings):
    with pytest.raises(tmjax.InputError, match="a rule takes and returns what"):
        train(**settings)


def test_variants_of_one_function_have_different_names():
    def scaled(by):
        return lambda votes: by * votes

    rules = [scaled(1), scaled(2), lambda votes: votes, functools.partial(scaled, 1), scaled]
    assert len(set(map(name_of, rules))) == len(rules)
    assert name_of(scaled(1)) == name_of(rules[0])


def test_targets_are_the_only_words_but_any_word_is_a_literal(tmp_path):
    train(targets=["Tea", "mug", "boat", "zebra"], **planted.QUICK_PAPER).save(tmp_path)
    model = tmjax.load(tmp_path)
    assert set(model.words) == {"tea", "mug", "boat"}
    assert model.similarity("tea", "mug") > 2 * model.similarity("tea", "boat")
    reason = next(each for each in model.explain("boat").clauses if each.clause.words)
    assert set(reason.clause.words) <= set(planted.TOPICS[1])
    assert model.evidence("boat", "lake", planted.sentences()).literals[0].count > 0
    with pytest.raises(tmjax.InputError, match="does not apply to the default machine"):
        train(targets=["tea"])
