"""Queries through the grid, against the same queries over every word."""

import numpy as np
import pytest

import firejax
from firejax.embedding import explanations, plane
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary

WORDS = 3_000


@pytest.fixture(scope="module")
def model():
    """Each word's points lie around one spot. A few words lie far outside the map."""
    random = np.random.default_rng(0)
    homes = random.normal(size=(WORDS, 1, 2))
    homes[:2] *= 5
    tables = {name: random.normal(homes, 0.3, (WORDS, 4, 2)) for name in "cx"}
    tables |= {name: random.normal(0, 0.4, (WORDS, 4)) for name in "am"}
    tables["r"] = random.normal(-2, 0.6, (WORDS, 4))
    words = tuple(f"w{number}" for number in range(WORDS))
    vocabulary = Vocabulary(words, (9,) * WORDS, Tokenizer(pretokenized=True), 9 * WORDS)
    variables = {"params": {name: np.float32(table) for name, table in tables.items()}}
    return firejax.Model.from_variables(variables, vocabulary, firejax.FireSettings())


@pytest.mark.parametrize("weights", [[1], [1, 2, -1], [-1]], ids=str)
def test_no_sim_passes_its_bound(model, weights):
    for first in range(0, 40, 3):
        ids, given = first + np.arange(len(weights)), np.array(weights, float)
        sims, bounds = given @ model.table.cross(ids), model.table.upper_bounds(ids, given)
        assert (sims <= bounds + 1e-6).all()
        if weights == [1] and first:
            assert (bounds >= np.sort(sims)[-10]).mean() < 0.2


@pytest.mark.parametrize("topn", [1, 10, WORDS])
def test_neighbours_are_exactly_the_nearest(model, topn):
    for phrase in (model["w0"], model["w7"], model["w5"] + model["w6"] - model["w9"]):
        scores = model.similarities(phrase)
        expected = np.sort(np.delete(scores, phrase.ids))[::-1][:topn]
        found = model.most_similar(phrase, topn=topn)
        np.testing.assert_allclose([score for _, score in found], expected, atol=1e-6)
        np.testing.assert_allclose(
            [scores[int(word[1:])] for word, _ in found], expected, atol=1e-6
        )


def test_long_texts_are_compared_through_the_grid(model, monkeypatch):
    first, second, calls = model.words[2:1200], model.words[1000:2200], []
    convolved = plane.convolved_terms
    monkeypatch.setattr(plane, "convolved_terms", lambda *x: calls.append(1) or convolved(*x))
    ids = [model.vocabulary.ids(text) for text in (first, second)]
    (own, shared), (_, other) = [[model.table.cross(a, b).sum() for b in ids] for a in ids]
    expected = shared / np.sqrt(own * other)
    assert model.sentence_similarity(first, second) == pytest.approx(expected, abs=1e-3)
    assert calls
    weights, everyone = np.linspace(-0.2, 1, len(first)), np.arange(WORDS)
    exact = weights @ model.table.cross(ids[0])
    found = model.table.phrase_sims(ids[0], weights, everyone)
    np.testing.assert_allclose(found, exact, atol=0.02 * exact.max())


def test_long_phrases_are_explained_through_the_grid(model):
    first, second = (model.sentence(model.words[at : at + 900]) for at in (2, 600))
    found, exact = explanations._terms(first, second), first.masses * second.field(first.locations)
    assert 0 < abs(found - exact).max() < 0.02 * exact.max()
