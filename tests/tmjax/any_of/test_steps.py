import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tmjax.any_of import clauses, rivals, weights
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


LINKS = jnp.array([[0], [1], [2], [3]])  # Word i is linked to clause i, and word 3 to none.


@pytest.mark.parametrize(
    ("before", "near", "far", "after", "wanted"),
    [
        ([5, 5, 0], [0, 0, 1, 3], [1, 1, 2], [7, 4, 0], 3),
        ([127, 126, 9], [0, 1, 1, 1, 1], [], [125, 127, 6], 1),
        ([140, 127, 0], [1, 1, 1], [], [137, 127, 0], 3),
        ([129, 127, 0], [1, 1, 1], [], [126, 127, 0], 1),
        ([254, 0, 0], [0, 0, 0], [], [255, 0, 0], 3),
        ([255, 127, 0], [1, 1], [0, 0], [255, 127, 0], 3),
    ],
    ids=["counts", "the leader is ready", "held", "pushed out", "saturates", "absorbed"],
)
def test_a_literals_automata(before, near, far, after, wanted):
    examples = batch(*[([word], True) for word in near], *[([word], False) for word in far])
    found = clauses.step(KEY, jnp.array(before, jnp.uint8), examples, LINKS, 1.0)
    assert (found[0].tolist(), found[1]) == (after, wanted)


def test_a_negative_example_forgets_with_chance_one_over_s():
    start, examples = jnp.array([127, 0, 0], jnp.uint8), batch(*[([0], False)] * 1000)
    assert 127 - int(clauses.step(KEY, start, examples, LINKS, 10.0)[0][0]) in range(75, 125)


def test_a_clause_with_room_admits_its_most_frequent_suitor():
    wanted, has_room = jnp.array([3, 3, 3, 1, 0, 1]), jnp.array([False, True, True])
    memory = clauses.admit(clauses.init(6, 3), wanted, has_room)
    found = clauses.clause_of_word(memory, literal_words=jnp.arange(1, 7), words=7)
    assert found.tolist() == [3, 0, 1, 2, 1, 3, 3, 3]


def test_only_positive_weights_are_links():
    row = jnp.array([1, -2, 0, 3, 9, -1], jnp.int16)
    assert clauses.strongest_links(row).tolist() == [4, 6, 6, 3]


def test_rivals_share_their_links():
    group = np.arange(600) % 4
    table = np.random.default_rng(0).integers(-3, 4, (600, 200)) + 20 * (
        group[:, None] == np.arange(200) // 10
    )
    found = rivals.choose(jnp.array(table, jnp.int16))
    assert (group[found] == group[:, None]).all()
