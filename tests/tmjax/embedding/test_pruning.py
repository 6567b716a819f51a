import numpy as np
import pytest

import tmjax
from tmjax.embedding import pruning
from tmjax.machine import PaperState
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary


def test_a_row_tied_at_the_cut_keeps_its_share():
    weights = np.full((1, 400), 7)
    weights[0, -1] = 9
    found = pruning.from_weights(weights, np.zeros(400, bool), tmjax.TMSettings(links=0.1))
    assert found.toarray()[0].tolist() == [7] * 39 + [0] * 360 + [9]


def test_links_keep_their_weights_up_to_the_margin():
    weights = np.array([[100, 90, 80, 70, -5]])
    found = pruning.from_weights(weights, np.zeros(5, bool), tmjax.TMSettings(margin=95))
    assert found.toarray().tolist() == [[95, 90, 80, 70, 0]]


def test_word_order_has_at_most_a_modest_share_of_a_row():
    weights, is_ordered = np.array([[80, 60, 100], [80, 60, 10]]), np.array([False, False, True])
    found = pruning.from_weights(weights, is_ordered, tmjax.TMSettings()).toarray().astype(int)
    assert found[0, 2] ** 2 / (found[0] ** 2).sum() == pytest.approx(0.12, abs=0.005)
    assert found[:, :2].tolist() == [[80, 60]] * 2
    assert found[1, 2] == 10


@pytest.fixture(scope="module")
def weights():
    """Topics of 10 words and 10 clauses. A word has met about half its topic's clauses."""
    is_own = np.arange(2000)[:, None] // 10 == np.arange(2000) // 10
    return 50 * (is_own & (np.random.default_rng(0).random(is_own.shape) < 0.5))


def model(weights, **settings):
    words = tuple(f"w{number}" for number in range(len(weights)))
    vocabulary = Vocabulary(words, (9,) * len(words), Tokenizer(pretokenized=True))
    state = PaperState(255 * np.eye(2000, dtype=np.uint8), weights)
    return tmjax.Model.from_state(state, vocabulary, np.arange(2000), tmjax.TMSettings(**settings))


def test_smoothing_brings_a_topics_words_together(weights):
    topic = [f"w{number}" for number in range(10)]
    plain, smooth = (
        model(weights, smoothing=amount).similarity_matrix(topic).mean() for amount in (0, 1)
    )
    assert smooth > plain + 0.2


def test_every_weight_without_evidence_is_marked(weights, tmp_path):
    model(weights, smoothing=1).save(tmp_path)
    smooth = tmjax.load(tmp_path)
    found = smooth.explain("w0")
    assert {each.inferred for each in found.clauses} == {False, True}
    for each in found.clauses:
        assert each.inferred == (weights[0, each.clause.number] < each.weight / 2)
    assert found.text(topn=300).count("~") == 1 + sum(each.inferred for each in found.clauses)
    for each in smooth.explain("w0", "w1").clauses:
        assert each.inferred == tuple(2 * weights[:2, each.clause.number] < each.weights)
    for each in smooth.explain_clause(0).words:
        assert each.inferred == (weights[int(each.word[1:]), 0] < each.weight / 2)
    assert "~" not in model(weights, smoothing=0).explain("w0").text(topn=300)


def test_defaults_follow_the_size_of_the_corpus():
    small, large = (tmjax.TMSettings().for_corpus(tokens) for tokens in (2 * 10**6, 10**8))
    assert small.rounds * small.batch_size < large.rounds * large.batch_size
    assert small.smoothing > large.smoothing == 0
    own = tmjax.TMSettings(rounds=3, batch_size=10, smoothing=0)
    assert own.for_corpus(2 * 10**6) == own
