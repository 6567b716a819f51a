import numpy as np
import pytest

import firejax
import tmjax
from tests import planted
from wordbase.text import bags, joining, preparing
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

GIVEN = ["New York", "new york times", "St. Louis", "Johnson & Johnson", "World War 2", "Coca-Cola"]
TEXT = [
    "The New  York Times of New York-based firms. What is new, York?",
    "St. Louis has Johnson & Johnson and Coca-Cola, since World War 2.",
    "new",
    "York",
]


def words(corpus):
    return [corpus.vocabulary.words[at] for at in corpus.tokens]


def filler(count=3000):
    random = np.random.default_rng(0)
    return [" ".join(f"w{n}" for n in random.integers(300, size=8)) for _ in range(count)]


def test_given_phrases_are_joined_the_longest_first_and_never_across_punctuation(monkeypatch):
    monkeypatch.setattr(joining, "_BLOCK", 3)  # So that phrases span blocks.
    corpus = prepare(TEXT, TextSettings(phrases=GIVEN, min_count=1))
    assert "|".join(words(corpus)) == (
        "the|new york times|of|new york|based|firms|what|is|new|york|"
        "st. louis|has|johnson & johnson|and|coca-cola|since|world war 2|new|york"
    )
    assert corpus.vocabulary.counts == tuple(np.bincount(corpus.tokens))
    for encode in (bags.encode, preparing.encode):  # A query is read as the corpus was.
        assert encode(TEXT, corpus.vocabulary).ids.tolist() == corpus.tokens.tolist()


def test_a_rare_phrase_leaves_its_words_alone():
    corpus = prepare(
        ["hot tea", "hot pot", "tea pot"], TextSettings(phrases=["hot tea"], min_count=2)
    )
    assert (words(corpus)[:2], corpus.notes) == (["hot", "tea"], {"phrases too rare to keep": 1})


@pytest.mark.parametrize("form", [str, str.split])
def test_phrases_are_found_from_the_counts(form):
    endings = ["interest rate", "according to", "world war ii", "John Quimby", "rate", "interest"]
    text = [f"{line} {endings[at % 6]}" if at < 300 else line for at, line in enumerate(filler())]
    settings = TextSettings(phrases=True, stop_words=["quimby"])
    found = prepare(list(map(form, text)), settings).vocabulary
    assert {word for word in found.words if " " in word} == {"interest rate", "world war ii"}
    assert found.counts[found.id("rate")] == found.counts[found.id("Interest  Rate")] == 50


def test_a_file_has_a_phrase_on_each_line(tmp_path):
    (tmp_path / "phrases.txt").write_text(
        '\ufeff# Places\r\n"New York"\r\n\r\n interest  rate \r\n'
    )
    assert TextSettings(phrases=tmp_path / "phrases.txt").phrases == ("New York", "interest rate")
    assert TextSettings(phrases=False) == TextSettings()


@pytest.mark.parametrize(
    ("package", "quick"), [(tmjax, planted.QUICK), (firejax, planted.QUICK_FIRE)]
)
def test_both_models_know_a_phrase_in_queries_and_texts(package, quick, tmp_path):
    text = [line.replace("tea", "Earl Grey") for line in planted.sentences()]
    package.train(text, tmp_path, phrases=["earl grey"], progress=False, **quick)
    model = package.load(tmp_path)
    assert model.most_similar("Earl Grey")[0][0] in planted.TOPICS[0]
    for query in ("Some Earl Grey!", ["earl", "grey"]):
        assert model.sentence_similarity(query, ["earl grey"]) == pytest.approx(1, abs=1e-4)
    assert model.sentence_similarity("earl, grey", "earl grey") == 0
    if package is tmjax:
        assert "Earl Grey" in model.evidence("earl grey", "milk", text).sentences[0]
        assert "earl grey" in tmjax.train(text, clauses_from=model, rounds=300, progress=False)
