"""The one interface of the three learners, as a user's own loop calls it."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import firejax
import tmjax
from tests import planted
from tests.scale import cases
from tmjax import any_of, paper
from wordbase.text.preparing import prepare


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        (any_of, tmjax.TMSettings(batch_size=32)),
        (paper, tmjax.PaperSettings(clauses=64, accumulation=2)),
        (firejax, firejax.FireSettings(pairs=600_000, start="random")),
    ],
    ids=["tm", "paper", "fire"],
)
def test_one_loop_trains_any_learner(learner, settings):
    corpus = prepare(planted.sentences(), settings)
    index = learner.build_index(corpus, settings)

    def learn(state, keys):
        batch = learner.sample(keys[0], state, index, settings)
        return learner.step(keys[1], state, batch, index, settings)[0], None

    def precision(state):
        if learner is firejax:
            model = firejax.Model.from_variables(state.variables, corpus.vocabulary, settings)
        else:
            model = tmjax.Model.from_state(state, corpus.vocabulary, index.literal_words, settings)
        return planted.topic_precision(model)

    start = learner.init(jax.random.key(0), index, settings)
    state, _ = jax.lax.scan(learn, start, jax.random.split(jax.random.key(1), (1000, 2)))
    assert precision(start) < 0.5 < 0.9 < precision(state)


@pytest.mark.parametrize(("kind", "rounds"), [("tm", 18), ("paper", 10), ("fire", 10)])
@pytest.mark.slow
def test_a_scan_of_rounds_is_what_train_does(kind, rounds):
    trainer = cases.trainer(kind)
    learner, settings = trainer.LEARNER, trainer.settings.for_corpus(trainer.vocabulary.total)
    init_key, key = jax.random.split(jax.random.key(settings.seed))
    one_round = functools.partial(learner.run_round, key, index=trainer.index, settings=settings)
    start = learner.init(init_key, trainer.index, settings)
    state, metrics = jax.lax.scan(one_round, start, jnp.arange(rounds))
    cases.assert_same(kind, jax.tree.leaves(state), cases.steps(kind))
    assert all(np.shape(values) == (rounds,) for values in metrics.values())


def test_the_tests_check_shapes():
    memory = tmjax.any_of.clauses.init(literals=4, width=4)
    with pytest.raises(TypeError, match=r"parameter .counts."):
        tmjax.any_of.clauses.renumber(memory, jnp.arange(3), jnp.arange(5))
