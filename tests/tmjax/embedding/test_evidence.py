import csv
import textwrap

import numpy as np
import pytest

import tmjax
from tests import planted
from tmjax.any_of import machine, sampling
from tmjax.any_of.clauses import Columns
from wordbase.queries import quoting
from wordbase.text.preparing import prepare

TEXT = [
    "Hot coffee in a cup.",
    "",
    "The trophy is a cup. Dr. J. Smith's COFFEE  came in a cup, e.g. this one! It was cold.",
    "We had coffee. Then we won the trophy.",
    "Coffee " + "is " * 31 + "a cup.",
    "The team won a trophy and a medal. The team won.",
]


@pytest.fixture(scope="module")
def model():
    """Every word weighs the one clause, `cup OR trophy OR medal`, near it and on both sides."""
    settings = tmjax.TMSettings(min_count=1, subsampling=0, smoothing=0)
    corpus = prepare([*TEXT[:3], *TEXT[5:], "is " * 200], settings)
    words = corpus.vocabulary.words
    clause = np.where(np.isin(words, ["cup", "trophy", "medal"]), 0, 1)
    state = machine.with_clauses(clause, Columns(1, 1))
    state, index = (
        state._replace(weights=state.weights + 50),
        sampling.build_index(corpus, settings),
    )
    return tmjax.Model.from_state(
        state, corpus.vocabulary, np.arange(len(words)), settings, None, index
    )


@pytest.fixture(params=[0, 10**9], ids=["polars", "python"])
def both_readers(request, monkeypatch):
    monkeypatch.setattr(quoting, "_FEW_CHARACTERS", request.param)


def test_only_the_words_that_were_seen_are_unfolded(model):
    def shown(word):
        return {each.clause.side: str(each) for each in model.explain(word).clauses}

    assert shown("hot") == {
        None: "cup OR [2 more]",
        "after": "after: [cup OR 2 more]",
        "before": "before: [cup OR 2 more]",
    }
    assert shown("team")[None] == "trophy OR medal OR [1 more]"
    assert shown("and")["after"] == "after: trophy OR [2 more]"
    assert str(model.explain("hot", "team").clauses[0]) == "cup OR trophy OR medal"
    assert "[ ] folds" in repr(model.explain("hot"))


def test_a_trained_model_unfolds_only_words_that_occur_near(tm):
    lines = [set(line.split()) for line in planted.sentences()]
    for word in tm.words[1:]:
        seen = [each for own in tm.explain(word).clauses[:5] for each in own.seen]
        assert seen
        assert all(any({word, each} <= line for line in lines) for each in seen)


def test_new_words_get_their_own_record_and_old_ones_keep_theirs(tm):
    grown = tm.add_words(["cocoa milk"] * 5, progress=False)
    assert {word for each in grown.explain("cocoa").clauses for word in each.seen} == {"milk"}
    assert grown.explain("tea") == tm.explain("tea")


def test_counts_and_whole_sentences_with_their_lines(model, tmp_path, both_readers):
    (path := tmp_path / "a.txt").write_text("\r\n".join(TEXT))
    found = model.evidence("coffee", 0, path)
    assert (found.uses, found.count, found.weight) == (4, 3, 50)
    assert [(each.word, each.count) for each in found.literals] == [
        ("cup", 2),
        ("trophy", 2),
        ("medal", 0),
    ]
    assert [(each.line, each.text) for each in found.quotes] == [
        (1, "Hot coffee in a cup."),
        (3, "Dr. J. Smith's COFFEE  came in a cup, e.g. this one!"),
        (4, "We had coffee. Then we won the trophy."),
    ]
    assert f"({path}:3)" in repr(found)
    assert model.evidence("and", 1, path).count == 1
    assert model.evidence("and", 2, path).count == 0
    assert model.evidence("cup", 0, ["a cup", "cup cup"]).count == 2


def test_a_context_of_a_sentence_ends_at_its_stop(model, both_readers):
    by_sentence = tmjax.Model(
        model.vocabulary, model.arrays, model.settings | {"context": "sentence"}
    )
    assert by_sentence.evidence("coffee", 0, TEXT).count == 2


def test_quotes_come_from_across_the_corpus(model):
    text = [f"Coffee in cup {number}." for number in range(3000)]
    lines = [quote.line for quote in model.evidence("coffee", 0, text).quotes]
    assert [line // 600 for line in lines] == [0, 1, 2, 3, 4]


def test_a_wrapped_sentence_is_whole_and_has_its_own_line(model, tmp_path):
    wanted = "The coffee that we had been promised for so many weeks came at last in a cup."
    text = textwrap.fill(
        "It was cold, and the rain fell on the roof all day long. " * 3 + wanted, 60
    )
    (tmp_path / "book.txt").write_text(f"Title\n\n{text}\n")
    [quote] = model.evidence("coffee", 0, tmp_path / "book.txt").quotes
    assert (" ".join(quote.text.split()), quote.line, quote.text in text) == (wanted, 5, True)


def test_a_table_gives_rows_and_endless_text_gives_marked_pieces(model, tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text"], [1, ""], [2, "A\nline"], [3, TEXT[0]]])
    [quote] = model.evidence("coffee", 0, tmp_path / "a.csv", text_column="text").quotes
    assert quote.place.endswith("a.csv, row 3")
    found = model.evidence("coffee", 0, ["is " * 30_000 + "coffee cup " + "is " * 500])
    assert (found.count, found.quotes[0].is_whole, len(found.sentences[0]) < 250) == (
        1,
        False,
        True,
    )


def test_a_work_folder_gives_counts_and_no_quotes(tm, tm_folder, corpus_file):
    ours, theirs = (tm.evidence("tea", "milk", each) for each in (tm_folder, corpus_file))
    assert (ours.literals, ours.quotes) == (theirs.literals, ())
    assert ours.count == theirs.count > 0


def test_a_quotation_cannot_steer_a_terminal(model):
    found = model.evidence("coffee", 0, ["coffee \x1b[2J cup"])
    assert found.sentences == ("coffee \x1b[2J cup",)
    assert "\x1b" not in found.text()
