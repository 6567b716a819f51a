import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tmjax
from tests import planted
from tmjax.any_of import sampling
from wordbase.text.preparing import prepare
from wordbase.training.windows import Windows

LETTERS = "abcdefgh "


def examples(text, word, rival, **settings):
    """What each positive and each negative example holds: near words, then previous and next."""
    chosen = tmjax.TMSettings(min_count=1, window=2, subsampling=0, **settings)
    index = sampling.build_index(prepare(text, chosen), chosen)
    batch = sampling.sample(jax.random.key(0), index, word, jnp.array([rival]), chosen)
    seen = [
        tuple(
            "".join(sorted({LETTERS[at % 9] for at in each if at // 9 == part})).strip()
            for part in range(3)
        )
        for each in batch.present.T.tolist()
    ]
    assert batch.label.tolist() == [True, False] * (len(seen) // 2)
    return seen[::2], seen[1::2]


@pytest.mark.parametrize("accumulation", [1, 3])
def test_examples_are_windows_within_one_context(accumulation):
    own, others = examples(["a b c d e f", "g h"], 4, 6, accumulation=accumulation)
    assert set(own) == {("cdf", "d", "f"), ("cdf", "", ""), ("c", "", "")}  # With dropout.
    assert others.count(("h", "", "h")) >= len(others) / 4
    assert set("".join(near for near, _, _ in others)) == set("abcdefgh")


def test_without_rivals_every_other_word_is_as_likely():
    _, others = examples(["a b c d e f", "g h"], 4, 6, rivals=False, batch_size=8192)
    whole = [each for each in others if any(each[1:])]
    shares = [whole.count(each) / len(whole) for each in set(whole)]
    assert shares == pytest.approx([1 / 7] * 7, abs=0.02)


@pytest.mark.parametrize("shape", [(12,), (3, 12)])
def test_each_word_of_a_window_has_one_slot(shape):
    found = Windows(jnp.zeros((4, *shape), int), *jnp.zeros((2, *shape), int))
    assert sampling.entries(found, 9).size == 6 * np.prod(shape)


def test_no_word_is_subsampled_away():
    settings = tmjax.TMSettings(min_count=1, subsampling=1e-5)
    corpus = prepare([[f"w{number}" for number in range(3000)]], settings)
    assert np.diff(sampling.build_index(corpus, settings).place_starts).min() == 8


def test_the_seed_decides_the_subsampling():
    corpus = prepare(planted.sentences(), tmjax.TMSettings())
    first, again, other = (
        sampling.build_index(corpus, tmjax.TMSettings(seed=seed)).text.tolist()
        for seed in (0, 0, 1)
    )
    assert first == again != other


def train(**settings):
    return tmjax.train(planted.scenes(), progress=False, **settings)


@pytest.fixture(scope="module")
def model():
    return train()


def test_clauses_hold_words_that_replace_each_other_not_those_that_meet(model):
    found = {frozenset(clause.words) for clause in model.clauses}
    assert found == {frozenset(role) for scene in planted.SCENES for role in scene}


def test_word_order_is_a_true_part_of_a_row(model):
    linked = model.explain("drinks").clauses
    after, before = (
        next(each.clause for each in linked if each.clause.side == side)
        for side in ("after", "before")
    )
    assert (set(after.words), set(before.words)) == tuple(map(set, planted.SCENES[0][::2]))
    assert str(after) == f"after: {' OR '.join(after.words)}"
    assert linked[0].clause.side is None
    pair = model.explain("drinks", "pours")
    assert after in [each.clause for each in pair.clauses]
    assert sum(each.contribution for each in pair.clauses) == pytest.approx(
        model.similarity("drinks", "pours")
    )


@pytest.mark.slow
def test_a_word_of_a_fixed_phrase_still_learns_its_topic():
    text = planted.sentences()
    text += [f"{each} los angeles" for each in text[::4]]
    found = tmjax.train(text, subsampling=0, progress=False).explain("angeles").clauses
    assert set(planted.TOPICS[0]) <= {word for each in found for word in each.clause.words}


def test_a_clause_of_word_order_needs_a_word_on_that_side(model):
    text = ["Guest drinks tea.", "Tea guest.", "Guest."]
    found = {
        clause.side: model.explain_clause(clause, text).sentences
        for clause in model.clauses
        if "guest" in clause.words
    }
    assert found == {None: tuple(text), "after": (text[0],), "before": (text[1],)}


@pytest.mark.parametrize(
    ("settings", "size"), [({"literal_budget": 2}, 2), ({"clause_rounds": 0}, 1)]
)
def test_clauses_stop_growing(settings, size):
    assert max(len(clause.words) for clause in train(**settings).clauses) == size


def test_a_saved_clause_keeps_its_form(model, tmp_path):
    model.save(tmp_path)
    assert tmjax.load(tmp_path).clauses == model.clauses
    assert {clause.side for clause in model.clauses} == {None, "after", "before"}


def test_the_most_frequent_words_are_literals(model):
    assert {word for clause in model.clauses for word in clause.words} == set(model.words)


@pytest.mark.slow
def test_the_papers_numbers_work_as_keywords():
    settings = {"clauses": 600, "margin": 1200, "specificity": 5.0, "accumulation": 25}
    model = tmjax.train(planted.sentences(), rounds=60, progress=False, **settings)
    assert planted.topic_precision(model) > 0.9
