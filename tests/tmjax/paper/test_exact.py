"""The paper's worked examples: Figure 1 for prediction, and Figures 3 to 5 for feedback."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tmjax import machine
from tmjax.machine import Example, Hyperparameters, PaperState
from tmjax.paper import exact
from tmjax.positions import MEMORIZED, TOP

IN, OUT = MEMORIZED + 1, MEMORIZED - 2
FIGURE_1 = PaperState(
    memory=jnp.array([[IN, OUT], [IN, IN], [OUT, IN]], jnp.uint8),
    weights=jnp.array([[4, -5], [1, 2], [-7, 6]]),
)


def example(target, present, label):
    target = jnp.int32(target)
    return Example(target, target, jnp.array(present, bool), jnp.array(label, bool))


def changes(memory, weight, present, label, margin=1000, specificity=2.0, budget=0, draws=4000):
    """How one clause's memory and its weight for x1 move, in each of many draws."""
    state = PaperState(jnp.array(memory, jnp.uint8)[:, None], jnp.array([[weight], [0], [0]]))
    hyper, seen = Hyperparameters(margin, specificity, budget), example(0, present, label)
    keys = jax.random.split(jax.random.key(0), draws)
    after, _ = jax.vmap(lambda key: exact.update(key, state, seen, hyper))(keys)
    assert not after.weights[:, 1:].any()
    return np.asarray(after.memory[..., 0], int) - memory, np.asarray(
        after.weights[:, 0, 0]
    ) - weight


@pytest.mark.parametrize("present", [(1, 1, 0), (0, 1, 1)])
def test_figure_1_predicts_each_masked_input(present):
    predicted = [machine.predict(FIGURE_1, example(k, present, False)) for k in range(3)]
    assert predicted == list(map(bool, present))


def test_the_masked_input_counts_as_present():
    outputs = machine.clause_outputs(FIGURE_1.memory, example(0, (0, 1, 1), False))
    assert outputs.tolist() == [True, True]


def test_figure_3_recognize():
    moves, weight = changes([IN, IN, OUT], 4, (1, 1, 0), True)
    updated = weight == 1
    assert set(weight) == {0, 1}
    assert not moves[~updated].any()
    assert set(map(tuple, moves[updated])) == {(0, 1, 0), (0, 1, -1)}
    assert moves[updated, 2].mean() == pytest.approx(-1 / 2, abs=0.04)


def test_figure_4_erase():
    moves, weight = changes([IN, IN, OUT], 4, (0, 0, 1), True, specificity=4.0)
    assert not weight.any()
    assert moves.max() == 0
    assert moves.mean(axis=0) == pytest.approx([0, -1 / 8, -1 / 8], abs=0.02)


def test_figure_5_reject():
    moves, weight = changes([OUT, IN, OUT], 4, (0, 1, 0), False)
    assert set(map(tuple, np.column_stack([moves, weight]))) == {(0, 0, 0, 0), (0, 0, 1, -1)}


def test_a_negative_weight_swaps_the_roles():
    moves, weight = changes([IN, IN, OUT], -4, (0, 1, 1), False)
    assert set(map(tuple, np.column_stack([moves, weight]))) == {(0, 0, 0, 0), (0, 1, 1, -1)}
    moves, weight = changes([IN, IN, OUT], -4, (1, 1, 0), True)
    assert set(map(tuple, np.column_stack([moves, weight]))) == {(0, 0, 0, 0), (0, 0, 1, 1)}


@pytest.mark.parametrize(("weight", "rate"), [(0, 0.5), (4, 0.3), (10, 0), (25, 0), (-25, 1)])
def test_the_margin_sets_the_chance_of_an_update(weight, rate):
    _, change = changes([IN, IN, OUT], weight, (1, 1, 0), True, margin=10)
    assert change.mean() == pytest.approx(rate, abs=0.03 if 0 < rate < 1 else 0)


def test_a_clause_over_its_budget_is_erased():
    moves, _ = changes([IN, IN, OUT], 4, (1, 1, 0), True, budget=1)
    assert (moves[:, 1].min(), moves.max()) == (-1, 0)


def test_memory_stays_in_range():
    moves, _ = changes([IN, TOP, 0], 4, (1, 1, 0), True)
    assert not moves.any()
