import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tmjax.any_of import clauses, neighbors, swaps, weights
from tmjax.positions import MEMORIZED, TOP

COUNTS = jnp.array([60, 50, 40, 30, 20, 15])


def memory(clause, own, offers):
    """Six literals. `offers` maps a literal to its one candidate and that automaton's position."""
    start = clauses.init(6, 6)
    candidates, positions = np.array(start.candidates), np.array(start.positions)
    positions[:, 0] = own
    for literal, (candidate, position) in offers.items():
        candidates[literal, 0], positions[literal, 1] = candidate, position
    parts = {"clause": clause, "candidates": candidates, "positions": positions}
    return dataclasses.replace(start, **{name: jnp.array(part) for name, part in parts.items()})


def regrouped(before, budget):
    return clauses.renumber(before, clauses.regroup(before, budget).clause, COUNTS)


def groups(found):
    clause = np.asarray(found.clause)
    return [np.flatnonzero(clause == each).tolist() for each in np.unique(clause)]


def test_a_clause_admits_only_its_highest_memorized_automaton():
    offers = {2: (1, MEMORIZED + 5), 3: (1, MEMORIZED + 9), 4: (0, MEMORIZED - 1)}
    found, _ = regrouped(memory(range(6), MEMORIZED - 1, offers), budget=8)
    assert groups(found) == [[1, 3], [0], [2], [4], [5]]  # By the tokens that they cover.


@pytest.mark.parametrize(
    ("own", "offer", "budget", "expected"),
    [
        (MEMORIZED - 1, 0, 8, [[1, 3], [0], [2], [4], [5]]),
        (200, 199, 8, [[0, 2], [1, 3], [4], [5]]),
        (200, 201, 8, [[1, 2, 3], [0], [4], [5]]),
        (200, 201, 2, [[0, 2], [1, 3], [4], [5]]),
    ],
    ids=["forgotten", "held more firmly", "moves", "no room"],
)
def test_a_literal_leaves_stays_or_moves(own, offer, budget, expected):
    before = memory([0, 1, 0, 1, 2, 3], [TOP, TOP, own, TOP, 0, 0], {2: (1, offer)})
    assert groups(regrouped(before, budget)[0]) == expected


def test_weights_follow_a_clauses_most_frequent_literal():
    _, sources = regrouped(memory(range(6), 0, {3: (1, TOP)}), budget=8)
    row = jnp.arange(10, 16, dtype=jnp.int16)
    assert weights.carry_over(row, sources)[:5].tolist() == [11, 10, 12, 14, 15]


def test_a_literal_is_tested_against_every_other_member():
    pool = memory([0, 1, 0, 1, 0, 2], TOP, {5: (1, 0)})
    keys = jax.random.split(jax.random.key(0), 50)
    drawn = np.asarray(jax.vmap(clauses.draw_members, (0, None))(keys, pool))
    assert [set(each) for each in drawn[:, :, 0].T] == [{2, 4}, {3}, {0, 4}, {1}, {0, 2}, {5}]
    assert set(drawn[:, 5, 1]) == {1, 3}


def test_tests_go_to_staying_and_to_the_best_open_clauses():
    pool = memory([0, 1, 0, 1, 2, 3], TOP, {2: (1, 100), 5: (4, 90)})
    assert clauses.choose_tests(pool, 2, budget=8)[2].tolist() == [0, 1]
    assert clauses.choose_tests(pool, 1, budget=8)[5].tolist() == [1]  # Alone, so no staying.
    assert clauses.choose_tests(pool, 1, budget=1)[5].tolist() != [1]


def test_votes_are_clipped_to_the_margin_and_word_order_counts_half():
    row = jnp.array([90, 30, -8], jnp.int16)
    true = jnp.array([[0, 1, 2], [1, 3, 3], [3, 3, 1], [3, 3, 3]])  # Clause 3 stands for none.
    assert swaps.votes(row, true, margin=1000) == 120 + 30 + (-8 + 15)
    assert swaps.votes(row, true, margin=50) == 50 + 30 + (-8 + 15)


@pytest.mark.parametrize(
    ("changes", "specificity", "direction"),
    [
        ({}, 2, 1),
        ({"swapped": 1000}, 2, -1),
        ({"swapped": 1000}, 5, 1),
        ({"together": 40}, 2, -1),
        ({"occurrences": 20}, 2, -1),
    ],
    ids=["alike", "unlike", "looser", "a fixed phrase", "too rare to tell"],
)
def test_a_swap_must_keep_enough_of_the_lead(changes, specificity, direction):
    votes = {"own": 4000, "swapped": 2200, "random": -1000}
    figures = {**votes, "together": 0, "occurrences": 10_000, **changes}
    trial = swaps.Trial(examples=48, **{name: jnp.int32(each) for name, each in figures.items()})
    assert np.sign(swaps.feedback(trial, specificity)) == direction


@pytest.mark.parametrize("scale", [1, 700])
def test_rivals_are_similar_words_and_never_the_word_itself(scale):
    group, words = np.arange(1024) // 256, np.arange(1024)
    noise = np.random.default_rng(0).integers(-3, 4, (1024, 200))
    rows = scale * (noise + 20 * (group[:, None] == np.arange(200) // 10))
    found = np.asarray(neighbors.hard_negatives(jax.vmap(neighbors.sketch)(jnp.int16(rows)), words))
    assert (group[found] == group[:, None]).all()
    assert (found != words[:, None]).all()


def test_heavy_weights_still_tell_words_apart():
    rows = jnp.int16([[16_000, 2000], [2000, 16_000], [15_000, 2100], [2100, 15_000]])
    sketches = jax.vmap(neighbors.sketch)(rows)
    found = neighbors.hard_negatives(sketches, jnp.arange(4))
    assert [set(row) - {neighbors.NO_WORD} for row in found.tolist()] == [
        {0, 1, 2, 3} - {word} for word in range(4)
    ]
    assert neighbors.candidates(sketches, jnp.arange(4), 1).ravel().tolist() == [0, 0, 0, 1]
