import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tmjax
from tests import planted
from tmjax.any_of import sampling
from wordbase.text.preparing import prepare


@pytest.mark.parametrize("accumulation", [1, 3])
def test_examples_are_windows_within_one_context(accumulation):
    settings = tmjax.TMSettings(min_count=1, window=2, subsampling=0, accumulation=accumulation)
    corpus = prepare(["a b c d e f", "g h"], settings)
    index = sampling.build_index(corpus, settings)
    batch = sampling.sample(jax.random.key(0), index, 4, jnp.array([6]), settings)
    seen = [
        "".join(sorted({"abcdefgh "[word] for word in each})).strip() for each in batch.present.T
    ]
    half = len(seen) // 2
    assert batch.label.tolist() == [True] * half + [False] * half
    assert set(seen[:half]) == {"cdf"}
    assert set(seen[half::2]) == {"h"}
    assert set("".join(seen[half + 1 :: 2])) == set("abcdefgh")


def test_no_word_is_subsampled_away():
    settings = tmjax.TMSettings(min_count=1)
    corpus = prepare([[f"w{number}" for number in range(3000)]], settings)
    assert np.diff(sampling.build_index(corpus, settings).place_starts).min() == 8


def train(**settings):
    # The topics' first words are the most frequent, so each starts a clause.
    text = planted.sentences() + [topic[0] for topic in planted.TOPICS] * 100
    return tmjax.train(
        text, stop_words=["the"], common_words=0, clauses=4, progress=False, **settings
    )


def test_clauses_grow_into_the_planted_topics():
    assert {frozenset(clause.words) for clause in train().clauses} == set(
        map(frozenset, planted.TOPICS)
    )


@pytest.mark.parametrize(
    ("settings", "size"), [({"literal_budget": 3}, 3), ({"clause_rounds": 0}, 1)]
)
def test_clauses_stop_growing(settings, size):
    assert {len(clause.words) for clause in train(**settings).clauses} == {size}


def test_a_saved_clause_reads_as_any_of_its_words(tmp_path):
    train(literal_budget=2).save(tmp_path)
    clause = tmjax.load(tmp_path).clauses[0]
    assert str(clause) == "{} OR {}".format(*clause.words)


def test_the_papers_numbers_work_as_keywords():
    settings = {"clauses": 600, "margin": 1200, "specificity": 5.0, "accumulation": 25}
    model = tmjax.train(planted.sentences(), rounds=60, progress=False, **settings)
    assert planted.topic_precision(model) > 0.9
