import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tmjax.any_of import weights
from tmjax.any_of.sampling import Batch
from tmjax.settings import MAX_WEIGHT

KEY = jax.random.key(0)
POOL = jnp.array([0, 0, 1, 2, 3, 3])  # Clause 3 stands for none.


def batch(*examples):
    present, labels = zip(*examples, strict=True)
    return Batch(jnp.array(present).T, jnp.array(labels))


def test_votes_and_moves_equal_a_dense_machines():
    random = np.random.default_rng(0)
    present, row = random.integers(0, 6, (4, 50)), np.array([60, -25, 5], np.int16)
    true = (np.asarray(POOL)[present][:, :, None] == np.arange(3)).any(axis=0)
    votes = true @ row
    # Against the vote, an example at or past the margin always teaches. With it, never.
    wrong, label = random.random(50) < 0.5, votes > 0
    examples = Batch(jnp.array(present), jnp.array(label ^ wrong))
    after, info = weights.step(KEY, jnp.array(row), examples, POOL, margin=5)
    np.testing.assert_array_equal(info.votes, votes)
    np.testing.assert_array_equal(info.fired, true.sum(axis=1))
    np.testing.assert_array_equal(after, row + (np.where(label, -1, 1) * wrong) @ true)


@pytest.mark.parametrize("slots", [5, 2000])
def test_a_clause_is_true_once(slots):
    present = np.random.default_rng(0).integers(0, 6, (slots, 20))
    true = np.asarray(weights.true_clauses(jnp.array(present), POOL, 3))
    for found, words in zip(true.T, present.T, strict=True):
        assert sorted(found[found < 3]) == sorted(set(POOL[words].tolist()) - {3})


def test_an_example_teaches_with_the_papers_chance_under_vmap():
    examples = batch(*[([2], True)] * 4000)
    row = jnp.array([0, 10, 0], jnp.int16)
    step = jax.vmap(lambda margin: weights.step(KEY, row, examples, POOL, margin)[0][1] - 10)
    assert step(jnp.array([10, 20, 1000])).tolist() == pytest.approx([0, 1000, 1980], rel=0.08)


def test_weights_stop_at_their_limit():
    row = jnp.array([MAX_WEIGHT, -MAX_WEIGHT, 0], jnp.int16)
    after, _ = weights.step(KEY, row, batch(*[([0, 2], True)] * 99), POOL, margin=5)
    assert after[0] == MAX_WEIGHT
    assert after[1] > -MAX_WEIGHT


def test_a_larger_step_scales_the_expected_move():
    votes, label = jnp.full(4000, 10), jnp.arange(4000) % 2 == 0
    moves = weights.weight_feedback(KEY, votes, label, margin=20, size=6)
    assert (set(moves[::2].tolist()), set(moves[1::2].tolist())) == ({1, 2}, {-4, -5})
    assert [moves[::2].mean(), moves[1::2].mean()] == pytest.approx([1.5, -4.5], abs=0.05)
