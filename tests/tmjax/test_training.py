import jax.numpy as jnp
import pytest

import tmjax
from configs import tm_paper
from tests import planted
from tmjax import training
from wordbase.text.preparing import prepare


def train(text=None, **settings):
    return tmjax.train(text or planted.sentences(), progress=False, **{**planted.QUICK, **settings})


@pytest.mark.parametrize("step", ["batched", "exact"])
@pytest.mark.parametrize("seeded", [True, False])
def test_both_paper_steps_learn_planted_topics(step, seeded):
    model = train(step=step, seeded=seeded, **planted.QUICK_PAPER)
    assert planted.topic_precision(model) > 0.9


def test_an_untrained_machine_does_not_know_the_topics():
    assert planted.topic_precision(train(**{**planted.QUICK_PAPER, "rounds": 1})) < 0.5


def test_the_defaults_need_no_tuning_for_a_tiny_corpus():
    assert planted.topic_precision(tmjax.train(planted.sentences(), progress=False)) > 0.9


@pytest.mark.slow
def test_clauses_use_only_the_users_literals():
    model = train([*planted.sentences(), "rare tea"], literal_words=["Tea", "boat", "rare", "none"])
    assert "rare" in model
    used = {word for clause in model.clauses for word in clause.words}
    assert {"tea", "boat"} <= used <= {"tea", "boat", "rare"}
    with pytest.raises(tmjax.InputError, match="None of the `literal_words`"):
        train(literal_words=["none"])


@pytest.mark.slow
def test_one_word_is_enough():
    assert train(["echo echo"] * 5, rounds=30).most_similar("echo") == []
    assert train(["echo echo"] * 5, **planted.QUICK_PAPER).most_similar("echo") == []


def test_words_without_neighbors_are_refused():
    with pytest.raises(tmjax.InputError, match="alone in their context"):
        train(["tea", "coffee"] * 5)


def test_the_paper_config_has_the_papers_settings():
    config = tm_paper.get_config()
    found = (config.clauses, config.margin, config.specificity, config.accumulation, config.rounds)
    assert found == (600, 1200, 5, 25, 2000)


def test_votes_never_wrap_around():
    settings = tmjax.TMSettings.resolve(tmjax.PAPER, clauses=32, rounds=2**30)
    trainer = training.PaperTrainer(prepare(planted.sentences(), settings), settings)
    state = trainer.start()
    state = state._replace(weights=jnp.full_like(state.weights, 2**26 - 5))
    with pytest.raises(tmjax.InputError, match="overflow"):
        trainer.advance(state, 2**26)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"clausse": 5}, "no setting 'clausse'. Did you mean 'clauses'"),
        ({"rounds": 0}, "rounds=0 must be between"),
        ({"rounds": 2.5}, "whole number"),
        ({"specificity": float("nan")}, "specificity=nan"),
        ({"step": "fast"}, "'batched' or 'exact'"),
        ({"seeded": False}, "seeded=False does not apply to the default machine"),
        ({"config": tmjax.PAPER, "window": 5}, "window=5 does not apply to the paper's"),
        ({"step": "exact", "rivals": True}, "rivals=True does not apply to the paper's"),
        ({"config": tmjax.TMSettings(), "step": "exact"}, "start from config=tmjax.PAPER"),
        ({"margin": 20_000}, "between 1 and 16,384"),
        ({"accumulation": 200}, "at least twice accumulation=200"),
        ({"encoding": "utf-99"}, "not a text encoding"),
        ({"stop_words": "missing.txt"}, "no file missing.txt"),
        (
            {"config": tmjax.PAPER, "clauses": 10**9},
            r"needs about [\d,]+ GB.*clauses=1,000,000,000",
        ),
    ],
)
def test_bad_settings_are_refused_before_the_corpus_is_read(settings, message):
    text = iter(["a b"])
    with pytest.raises(tmjax.InputError, match=message):
        tmjax.train(text, **settings)
    assert list(text) == ["a b"]
