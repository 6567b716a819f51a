import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tmjax import machine
from tmjax.feedback import Feedback, Observation, paper_feedback
from tmjax.machine import Example, Hyperparameters, PaperState
from tmjax.paper import batched, boolean, counting, exact
from tmjax.positions import MEMORIZED

KEY = jax.random.key(0)
# Compiling a step whole is much quicker than running it one operation at a time.
BATCHED, EXACT = (jax.jit(each.step, static_argnums=4) for each in (batched, exact))


def random_case(size, literals, clauses, density=0.5):
    """A machine with clauses of 0 to about 5 literals, and a batch of distinct targets."""
    random = np.random.default_rng(size)
    words = size + literals
    included = random.random((literals, clauses)) < np.linspace(0, 3 / literals, clauses)
    memory = np.where(included, 200, 60).astype(np.uint8)
    weights = random.integers(-3, 4, (words, clauses), np.int32)
    target = random.permutation(words)[:size]
    present = random.random((size, literals)) < density
    batch = Example(target, np.minimum(target, literals), present, random.random(size) < 0.5)
    return jax.tree.map(jnp.asarray, (PaperState(memory, weights), batch))


def always_update(key, seen, hyper):
    """The paper's rule with an error of 2T, so that nothing is left to chance."""
    wrong = jnp.where(seen.label, -1, 1) * hyper.margin
    return paper_feedback(key, seen._replace(votes=wrong), hyper)


@pytest.mark.parametrize(("size", "literals", "density"), [(1, 1, 1), (45, 70, 0.5), (700, 9, 0.9)])
def test_counts_equal_the_exact_rules_feedback_against_frozen_clauses(size, literals, density):
    state, batch = random_case(size, literals, 13, density)
    keys, hyper = jax.random.split(KEY, size), Hyperparameters(5, 1.0, 2)  # s = 1 always forgets.
    after, info = jax.jit(jax.vmap(lambda key, one: exact.update(key, state, one, hyper)))(
        keys, batch
    )
    moves = np.asarray(after.memory, int) - np.asarray(state.memory)

    def choose(key, one, votes):
        sizes = (state.memory >= MEMORIZED).sum(axis=0)
        outputs = machine.clause_outputs(state.memory, one)
        seen = Observation(
            jnp.arange(13), outputs, sizes, state.weights[one.target], votes, one.label
        )
        return paper_feedback(jax.random.split(key)[0], seen, hyper)

    @jax.jit
    def count(batch):
        feedback = jax.vmap(choose)(keys, batch, info.votes)
        events = counting.index_events(feedback, counting.presence(batch), batch.masked)
        return feedback, counting.count(events, 0, literals)

    feedback, counts = count(batch)
    rejected = np.asarray(feedback.reject)[:, None]
    np.testing.assert_array_equal(counts.memorize, ((moves > 0) & ~rejected).sum(axis=0))
    np.testing.assert_array_equal(counts.forget, (moves < 0).sum(axis=0))
    forgotten = state.memory < MEMORIZED
    np.testing.assert_array_equal(counts.invalidate * forgotten, (moves * rejected).sum(axis=0))


def test_a_step_equals_the_exact_rule_while_no_literal_crosses():
    state, batch = random_case(40, 300, 13)
    hyper = Hyperparameters(5, 1.0)
    ours, our_info = BATCHED(KEY, state, batch, hyper, always_update)
    theirs, their_info = EXACT(KEY, state, batch, hyper, always_update)
    assert (ours.memory != state.memory).any()
    jax.tree.map(np.testing.assert_array_equal, (ours, our_info), (theirs, their_info))


def test_forgetting_has_the_binomials_mean_and_variance():
    size, literals = 200, 2000
    state = PaperState(jnp.full((literals, 1), 250, jnp.uint8), jnp.ones((size, 1), jnp.int32))
    absent = jnp.zeros((size, literals), bool)
    batch = Example(jnp.arange(size), jnp.full(size, literals), absent, jnp.ones(size, bool))
    after, _ = BATCHED(KEY, state, batch, Hyperparameters(5, 4.0), always_update)
    steps = 250 - np.asarray(after.memory, int)
    assert steps.mean() == pytest.approx(size / 4, abs=0.5)
    assert steps.var() == pytest.approx(size / 4 * 3 / 4, rel=0.1)


def test_only_the_leading_literal_is_admitted_and_the_order_is_kept():
    size = 20
    state = PaperState(jnp.array([[127], [125], [120]], jnp.uint8), jnp.ones((size, 1), jnp.int32))
    batch = Example(
        jnp.arange(size), jnp.full(size, 3), jnp.zeros((size, 3), bool), jnp.zeros(size, bool)
    )
    after, _ = BATCHED(KEY, state, batch, Hyperparameters(5, 4.0), always_update)
    assert after.memory[:, 0].tolist() == [128, 126, 121]


@pytest.mark.parametrize("step", [BATCHED, EXACT])
def test_padding_teaches_nothing(step):
    state, batch = random_case(8, 10, 5)
    padding = batch._replace(target=jnp.full(8, len(state.weights)))
    after, _ = step(KEY, state, padding, Hyperparameters(5, 2.0), always_update)
    jax.tree.map(np.testing.assert_array_equal, after, state)


@pytest.mark.slow
def test_vmap_sweeps_the_margin_and_the_specificity():
    state, batch = random_case(40, 30, 13)
    step = jax.jit(lambda *hyper: batched.step(KEY, state, batch, Hyperparameters(*hyper))[0])
    swept = jax.vmap(step)(jnp.array([3, 50]), jnp.array([2.0, 9.0]))
    np.testing.assert_array_equal(swept.memory[1], step(50, 9.0).memory)
    assert (swept.memory[0] != swept.memory[1]).any()


def test_another_feedback_rule_is_obeyed():
    def reward_only(key, seen, hyper):
        never = jnp.zeros_like(seen.outputs)
        return Feedback(never, never, never, jnp.full_like(seen.weights, 7))

    state, batch = random_case(8, 10, 5)
    step = jax.jit(functools.partial(batched.step, rule=reward_only))
    after, _ = step(KEY, state, batch, Hyperparameters(5, 2.0))
    np.testing.assert_array_equal(after.memory, state.memory)
    np.testing.assert_array_equal(after.weights, state.weights.at[batch.target].add(7))


def test_conjunctions_of_long_clauses():
    random = np.random.default_rng(0)
    included = random.random((100, 20)) < np.linspace(0, 1, 20)
    present = random.random((70, 100)) < 0.98
    packed, sizes = boolean.conjunctions(jnp.array(included), boolean.pack(jnp.array(present)))
    np.testing.assert_array_equal(boolean.unpack(packed, 70), ~(~present @ included))
    np.testing.assert_array_equal(sizes, included.sum(axis=0))
