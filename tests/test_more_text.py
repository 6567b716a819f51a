"""Adding words to both kinds of model, and training them further."""

import numpy as np
import pytest

import tmjax
from tests import planted

COCOA = ["Cocoa with milk and sugar.", "A mug of cocoa, or of coffee."] * 3


@pytest.fixture(params=["tm", "fire", "planar"])
def model(request):
    return request.getfixturevalue(request.param)


def test_a_few_sentences_place_a_new_word_and_move_no_old_one(model, tmp_path):
    model.add_words(COCOA, ["Cocoa"], progress=False).save(tmp_path)
    grown = model.load(tmp_path)
    assert grown.words == (*model.words, "cocoa")
    nearest = {word for word, _ in grown.most_similar("cocoa", topn=4)}
    assert nearest - {"the"} <= set(planted.TOPICS[0])
    np.testing.assert_array_equal(
        grown.similarity_matrix(model.words), model.similarity_matrix(model.words)
    )
    texts = ("the tea cup", "a boat on the lake")
    assert grown.sentence_similarity(*texts) == model.sentence_similarity(*texts)


def test_min_count_chooses_the_new_words(model):
    assert set(model.add_words(COCOA, progress=False).words[len(model) :]) == {"cocoa", "of"}


def test_old_words_move_by_their_share_of_the_new_text(model):
    def pull(repeats):
        trained = model.continue_training(["drum lake boat fish"] * repeats, progress=False)
        assert trained.similarity("tea", "mug") == pytest.approx(model.similarity("tea", "mug"))
        return trained.similarity("drum", "river") - trained.similarity("drum", "flute")

    assert pull(1) < 0 < pull(2000)


def test_an_old_word_without_neighbours_stays_where_it_is(fire):
    trained = fire.continue_training(["drum"] * 500 + ["tea cup"], progress=False)
    assert trained.similarity("drum", "flute") == pytest.approx(fire.similarity("drum", "flute"))


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (["tea and milk"], [], "min_count=5"),
        (COCOA, ["chai"], r"does not hold \['chai'\]"),
        ([*COCOA, "chai masala"], ["chai"], "near any word that the model knows"),
        (["quite other words"] * 9, [], "no word that the model knows"),
        (COCOA, "cocoa", "a list of words"),
    ],
)
def test_text_that_cannot_teach_is_refused(model, text, words, message):
    with pytest.raises(tmjax.InputError, match=message):
        model.add_words(text, words)


def test_the_papers_machine_says_that_it_cannot(paper_folder):
    with pytest.raises(tmjax.InputError, match="Only the default machine"):
        tmjax.load(paper_folder).add_words(COCOA)


def test_texts_of_other_lengths_compile_nothing_new(model):
    from firejax.learning.finetuning import _fit
    from tmjax.any_of.finetuning import _rounds

    sizes = set()
    for length in (2, 3, 5):
        model.add_words([[*planted.TOPICS[0][:length], "mocha"]], ["mocha"], progress=False)
        sizes.add(_fit._cache_size() + _rounds._cache_size())
    assert len(sizes) == 1
