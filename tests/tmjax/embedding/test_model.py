import json

import numpy as np
import pytest

import tmjax
from tests import planted
from tmjax.embedding.pool import Clause
from tmjax.machine import PaperState
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary


@pytest.fixture
def model():
    vocabulary = Vocabulary(("heart", "lung", "nan", "blood"), (9, 8, 7, 6), Tokenizer())
    memory = np.array([[200, 127, 0, 128], [128, 255, 0, 128]], np.uint8)
    weights = np.array([[3, 50, -2, 1], [4, 0, 2, 2], [0, -1, -5, 0], [0, 1, 0, 0]])
    state, settings = PaperState(memory, weights), tmjax.TMSettings.resolve(tmjax.PAPER, margin=10)
    return tmjax.Model.from_state(state, vocabulary, np.array([1, 3]), settings)


def test_embeddings_and_clauses(model):
    expected = np.array([[3, 10, 0, 1], [4, 0, 2, 2], [0, 0, 0, 0], [0, 1, 0, 0]])
    np.testing.assert_array_equal(model.embedding.toarray(), expected)
    np.testing.assert_array_equal(model.binary_embedding.toarray(), expected > 0)
    names = ["lung AND blood", "blood", "(always true)", "lung AND blood"]
    assert list(map(str, model.clauses)) == names


@pytest.mark.parametrize("form", [("XOR", None), ("or", None), ("AND", "after"), ("OR", "left")])
def test_an_unknown_form_is_refused(form):
    with pytest.raises(tmjax.InputError, match="No clause has the operator"):
        Clause(("a", "b"), form[0], 0, form[1])


def test_a_model_with_an_unknown_form_is_refused(model):
    arrays = model.arrays | {"clause_forms": np.full(4, "NONE_OF")}
    with pytest.raises(tmjax.InputError, match="unknown form, 'NONE_OF'"):
        tmjax.Model(model.vocabulary, arrays, model.settings).explain("heart")


def test_rows_are_looked_up_by_word_or_list(model):
    assert model["Lung"].tolist() == [4, 0, 2, 2]
    assert model[["blood", "lung"]].tolist() == [[0, 1, 0, 0], [4, 0, 2, 2]]
    assert model[[]].shape == (0, 4)
    with pytest.raises(KeyError, match="as a string"):
        model[0]


def test_a_word_keeps_only_its_share_of_the_links():
    vocabulary = Vocabulary(("heart", "lung"), (9, 8), Tokenizer())
    weights = np.stack([np.arange(500), np.arange(500) - 490])
    state, settings = (
        PaperState(np.full((2, 500), 255, np.uint8), weights),
        tmjax.TMSettings.resolve(tmjax.PAPER, links=0.1),
    )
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
    assert model.sense_of("nan", "heart") == model.explain_sense("nan", "heart").sense == 0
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


def test_what_sets_a_pair_apart_is_the_rest_of_one(model):
    pair = model.explain("heart", "lung")
    assert [[str(each.clause) for each in side] for side in pair.apart] == [
        ["blood"],
        ["lung AND blood", "(always true)"],
    ]
    assert sum(each.contribution for side in pair.apart for each in side) == pytest.approx(
        1 - pair.similarity
    )


def test_products_of_the_embeddings_do_not_wrap(tm):
    assert (tm.embedding @ tm.embedding.T)[3, 3] == (tm[tm.words[3]] ** 2).sum() > 255
    assert (tm.binary_embedding @ tm.binary_embedding.T)[3, 3] == (tm[tm.words[3]] > 0).sum()


def test_a_conjunction_needs_all_its_words(model):
    text = ["Blood flows. The lung needs blood! Dr J. Lung came.", "lung"]
    assert model.explain_clause(0, text).sentences == ("The lung needs blood!",)
    assert len(model.explain_clause(2, text).sentences) == 4
    found = model.explain_clause("blood")
    assert [(each.word, each.weight) for each in found.words] == [("heart", 10), ("blood", 1)]
    assert (found.clause.number, found.firing_rate, found.sentences) == (1, None, ())


def test_a_clauses_firing_rate_and_sentences(tm, tm_folder, corpus_file):
    found = tm.explain_clause("tea", corpus_file, sentences=3)
    matching = [text for text in planted.sentences() if set(text.split()) & set(found.clause.words)]
    assert found.firing_rate == len(matching) / 800
    assert len(set(found.sentences) & set(matching)) == 3
    assert found.quotes[0].line < 400 < found.quotes[-1].line
    assert "nothing is quoted" in repr(tm.explain_clause("tea", tm_folder))


def test_senses_part_a_words_topics_and_a_text_picks_one():
    text = planted.sentences()
    text += [f"{each} bank" for number, each in enumerate(text) if number % 4 < 2]
    literals = [word for topic in planted.TOPICS for word in topic]
    model = tmjax.train(text, stop_words=["the"], literal_words=literals, progress=False)
    senses = model.senses("bank")
    groups = [{word for each in group for word in each.clause.words} for group in senses]
    assert sorted(map(sorted, groups)) == sorted(map(sorted, planted.TOPICS[:2]))
    for own, near in zip(groups, senses.neighbors, strict=True):
        assert set(near[:6]) == own
    for word in ("tea", "boat"):
        found = model.explain_sense("bank", f"A bank, a {word} and a zebra.")
        assert word in groups[found.sense]
        assert found.sense == model.sense_of("bank", ["bank", word])
        [share] = found.shares.words
        assert (share.word, found.shares.left_out) == (word, ("A", "a", "and", "zebra"))
        assert share.share == pytest.approx(max(found.scores) - min(found.scores))
    assert model.senses_of("bank", ["", "bank"]).tolist() == [0, 0]


def test_explanations_keep_text_as_text():
    model = tmjax.train([["<b>", "$x$", "tea"], ["a&b", "lake"]] * 5, rounds=5, progress=False)
    clause = model.explain_clause("<b>", [["<b>", "tea"]])
    for found in (model.explain("<b>"), model.explain("<b>", "tea"), model.senses("<b>"), clause):
        assert "&lt;b&gt;" in found._repr_html_()
        assert "<b>" in repr(found)
        assert '"<b>"' in json.dumps(found.to_json())


def test_sentences(tm):
    vectors = tm.encode(["Hot TEA, tea and milk!", ["tea", "milk", "tea"], "", "unknown", "lake"])
    units = tm[["tea", "milk"]] / np.linalg.norm(tm[["tea", "milk"]], axis=1, keepdims=True)
    shares = tm.vocabulary.sif_weights[tm.vocabulary.ids(["tea", "milk"])] * [2, 1]
    np.testing.assert_allclose(
        vectors[:2], [shares @ units / np.linalg.norm(shares @ units)] * 2, atol=1e-6
    )
    assert not vectors[2:4].any()
    assert tm.encode([]).shape == (0, len(tm.clauses))
    assert tm.sentence_similarity("tea", "mug") == pytest.approx(tm.similarity("tea", "mug"))
    assert tm.sentence_similarity("unknown", "tea") == 0
    explained = tm.explain_sentences("tea with milk", "a boat and a mug")
    assert explained.similarity == pytest.approx(
        tm.sentence_similarity("tea with milk", "a boat and a mug"), abs=1e-6
    )
    with pytest.raises(tmjax.InputError, match="Item 1 of the texts is 7"):
        tm.encode(["tea", 7])
    assert not tm.encode([None]).any()


def test_bad_queries(model):
    with pytest.raises(KeyError, match=r"'haert' is not.*Did you mean 'heart'"):
        model.most_similar("haert")
    with pytest.raises(tmjax.InputError, match="topn=-1"):
        model.most_similar("heart", topn=-1)
    assert None not in model
