"""What counts as a word, in a corpus and in a query."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tmjax
from wordbase.errors import InputError
from wordbase.text import bags
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings


def read(source, **options):
    return prepare(source, TextSettings(min_count=1, context="document", **options))


def as_query(text, vocabulary):
    return " ".join(vocabulary.words[at] for at in bags.sequences([text], vocabulary).indices)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("CO₂ H₂O, co2", "co2 h2o co2"),
        ("don´t don`t donʼt don’t", "don't don't don't don't"),
        ("3.5mm and 1,000 or 10:30am.", "3.5mm and or 10:30am"),
        ("İstanbul istanbul ISTANBUL", "istanbul istanbul istanbul"),
        ("Coke™ evidence¹² km² ﬁsh", "coke evidence km2 fish"),
        ('<p>A <a href="x.html">link</a></p> \x1b[32mgreen\x1b[0m', "a link green"),
        ("caf&eacute; &amp; tea<br />cake", "café tea cake"),
        (
            "mostly English, 我喜欢喝咖啡。 iPhone很好 コーヒー ขอบคุณ text",
            "mostly english iphone text",
        ),
    ],
)
def test_text_and_queries_are_split_alike(text, words):
    corpus = read([text])
    assert list(corpus.texts()) == [words]
    assert as_query(text, corpus.vocabulary) == words


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.text("aZé1².,-+'´&;< \t\u0301\u00a0\u00adİ咖", max_size=30))
def test_polars_and_regex_agree(text):
    corpus = read([text := f"the quick brown foxes jumped over it {text}"], keep_words=["a+", "1"])
    assert list(corpus.texts()) == [as_query(text, corpus.vocabulary)]


def test_words_are_kept_and_removed_as_written(tmp_path):
    text = ["(C++) c, COVID-19; covid-190 in 2020 or 2021: Mary-Jane, Mary, Quimby's 咖啡馆 Al Bo"]
    options = {
        "keep_words": ["C++", "COVID-19", "2020", "咖啡"],
        "stop_words": ["Mary-Jane", "Quimby", "Al Bo"],
    }
    for source in (text, tmjax.prepare(text, tmp_path, progress=False)):
        found = list(read(source, **options).texts())
        assert found == ["c++ c covid-19 covid in 2020 or mary 咖啡"]
    with pytest.raises(InputError, match="Cannot keep 'Al Bo'"):
        read(text, keep_words=["Al Bo"])


def test_a_stop_word_goes_from_token_lists_with_its_punctuation():
    tokens = "Ask (Quimby), Quimby's c c++".split()
    assert read([tokens], stop_words=["quimby", "c"]).vocabulary.words == ("ask", "c++")


def test_a_string_is_split_into_a_models_own_words():
    words = ["covid-19", "c++", "c#", "c", "new york", "new", "咖啡", ":)", "sun", "sun."]
    text = "COVID-19, (C++) and C#: c. New York's new 喝咖啡 :) sun."
    assert as_query(text, read([words]).vocabulary) == "covid-19 c++ c# c new york new 咖啡 :) sun"
