import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tmjax.paper import sampling
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

LONG = " ".join(f"w{number}" for number in range(30))
TEXT = ["all a b", "all b c c", "all d", f"all a {LONG}", "all c e"]
CORPUS = prepare(TEXT, TextSettings(min_count=1))
WORDS = CORPUS.vocabulary.words
INDEX = sampling.build_index(CORPUS, np.arange(len(WORDS)))


def draw(word, accumulation, size=3000, index=INDEX):
    targets = jnp.full(size, WORDS.index(word))
    batch = sampling.sample(jax.random.key(1), index, targets, accumulation)
    return jax.tree.map(np.asarray, batch)


def texts(present):
    return [frozenset(np.array(WORDS)[row]) for row in present]


@pytest.mark.parametrize("word", ["a", "c", "d", "w29"])
def test_contexts_are_drawn_evenly_from_those_with_the_word_or_without_it(word):
    batch = draw(word, 1)
    assert batch.label.mean() == pytest.approx(0.5, abs=0.04)
    for label in (True, False):
        drawn = texts(batch.present[batch.label == label])
        allowed = {frozenset(line.split()) for line in TEXT if (word in line.split()) == label}
        assert set(drawn) == allowed
        for context in allowed:
            assert drawn.count(context) / len(drawn) == pytest.approx(1 / len(allowed), abs=0.05)


def test_an_example_is_the_union_of_its_contexts():
    batch = draw("b", 2)
    expected = {"all a b", "all b c", "all a b c"}
    assert set(texts(batch.present[batch.label])) == {frozenset(each.split()) for each in expected}
    assert not batch.present[~batch.label, WORDS.index("b")].any()


def test_a_word_in_every_context_has_no_negative_example():
    batch = draw("all", 2)
    np.testing.assert_array_equal(batch.target, np.where(batch.label, 0, len(WORDS)))


def test_a_target_masks_its_own_literal_if_it_has_one():
    index = sampling.build_index(CORPUS, np.array([WORDS.index("a"), WORDS.index("d")]))
    assert draw("d", 1, 1, index).masked.tolist() == [1]
    assert draw("c", 1, 1, index).masked.tolist() == [2]


def test_a_round_holds_every_word_once():
    targets = sampling.shuffled_targets(jax.random.key(0), words=10, batch_size=4)
    assert targets.shape == (3, 4)
    assert sorted(targets.ravel().tolist()) == [*range(10), 10, 10]
