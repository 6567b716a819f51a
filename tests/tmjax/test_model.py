import numpy as np
import pytest

import tmjax
from tests import planted
from tmjax.machine import State
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary


@pytest.fixture
def model():
    vocabulary = Vocabulary(("heart", "lung", "nan", "blood"), (9, 8, 7, 6), Tokenizer())
    memory = np.array([[200, 127, 0, 128], [128, 255, 0, 128]], np.uint8)
    weights = np.array([[3, 50, -2, 1], [4, 0, 2, 2], [0, -1, -5, 0], [0, 1, 0, 0]])
    state, settings = State(memory, weights), tmjax.TMSettings.resolve(tmjax.PAPER, margin=10)
    return tmjax.Model.from_state(state, vocabulary, np.array([1, 3]), settings)


def test_embeddings_and_clauses(model):
    expected = np.array([[3, 10, 0, 1], [4, 0, 2, 2], [0, 0, 0, 0], [0, 1, 0, 0]])
    np.testing.assert_array_equal(model.embedding.toarray(), expected)
    np.testing.assert_array_equal(model.binary_embedding.toarray(), expected > 0)
    names = ["lung AND blood", "blood", "(always true)", "lung AND blood"]
    assert list(map(str, model.clauses)) == names


def test_rows_are_looked_up_by_word_or_list(model):
    assert model["Lung"].tolist() == [4, 0, 2, 2]
    assert model[["blood", "lung"]].tolist() == [[0, 1, 0, 0], [4, 0, 2, 2]]
    assert model[[]].shape == (0, 4)
    with pytest.raises(KeyError, match="as a string"):
        model[0]


def test_a_word_keeps_only_its_share_of_the_links():
    vocabulary = Vocabulary(("heart", "lung"), (9, 8), Tokenizer())
    weights = np.stack([np.arange(500), np.arange(500) - 490])
    state, settings = State(np.full((2, 500), 255, np.uint8), weights), tmjax.TMSettings(margin=500)
    model = tmjax.Model.from_state(state, vocabulary, np.arange(2), settings)
    assert np.flatnonzero(model["heart"]).tolist() == list(range(450, 500))
    assert model["lung"][-10:].tolist() == list(range(10))
    assert str(model.clauses[0]) == "heart AND lung"  # As the state says, whatever the settings.


def test_similarity_is_the_cosine(model):
    cosine = pytest.approx(14 / (110 * 24) ** 0.5)
    assert model.similarity("Heart", "lung") == model.similarity("lung", "heart") == cosine
    nearest = [("blood", pytest.approx(10 / 110**0.5)), ("lung", cosine), ("nan", 0)]
    assert model.most_similar("heart") == nearest
    assert model.most_similar("heart", topn=1) == nearest[:1]
    assert model.most_similar("heart", topn=0) == []


def test_a_word_without_a_positive_weight_is_like_nothing(model):
    assert model.similarity("nan", "heart") == 0
    assert model.most_similar("nan") == []
    assert model.explain("nan").clauses == model.explain("nan", "heart").clauses == ()


def test_explanations_join_copies_of_a_clause(model):
    found = [(str(each.clause), each.weight) for each in model.explain("heart").clauses]
    assert found == [("blood", 10), ("lung AND blood", 4)]
    [shared] = model.explain("heart", "lung").clauses
    assert shared.weights == (4, 6)
    assert shared.contribution == pytest.approx(model.similarity("heart", "lung"))


def test_a_pairs_clauses_add_up_to_its_similarity(tm):
    shared = tm.explain("coffee", "tea").clauses
    assert sum(each.contribution for each in shared) == pytest.approx(
        tm.similarity("coffee", "tea")
    )
    assert set(shared[0].clause.words) <= set(planted.TOPICS[0])


def test_bad_queries(model):
    with pytest.raises(KeyError, match=r"'haert' is not.*Did you mean 'heart'"):
        model.most_similar("haert")
    with pytest.raises(tmjax.InputError, match="topn=-1"):
        model.most_similar("heart", topn=-1)
    assert None not in model
