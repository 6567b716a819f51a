import json

import numpy as np
import pytest

import firejax
from firejax import cli
from tests import planted


def test_sim_is_each_fields_integral_over_the_others_measure(fire):
    one, other = fire["river"] + 2 * fire["boat"], fire["tea"] - fire["cup"] / 4
    integrals = one.field(other.locations) @ other.masses + other.field(one.locations) @ one.masses
    assert fire.sim(one, other) == pytest.approx(integrals, abs=1e-4)
    assert fire.sim(one, "tea") == pytest.approx(
        fire.sim("river", "tea") + 2 * fire.sim("boat", "tea")
    )
    assert one.locations.shape == (20, 2)


def test_a_phrase_of_one_word_is_that_word(fire):
    expected = pytest.approx(fire.similarity("tea", "cup"), abs=1e-5)
    assert fire.similarity("cup", "tea") == expected
    assert fire.similarity(np.float32(3) * fire["Tea"], "cup") == expected
    assert fire.similarity(fire["tea"] + 0 * fire["lake"], "cup") == expected
    assert dict(fire.most_similar(fire["tea"]))["cup"] == expected


def test_a_phrase_is_near_the_topics_of_its_words(fire):
    nearest = {word for word, _ in fire.most_similar(sum([fire["tea"], fire["lake"]]), topn=11)}
    assert nearest - {"the"} == {*planted.TOPICS[0], *planted.TOPICS[1]} - {"tea", "lake"}


def test_a_cloud_is_where_the_field_meets_its_strongest_words(fire):
    terms = [fire["tea"].field(fire[word].locations) * fire[word].masses for word in fire.words]
    strongest = np.argsort([-each.sum() for each in terms])[:6]
    expected = [fire[fire.words[at]].locations[terms[at].argmax()] for at in strongest]
    assert fire.cloud("tea", 6) == pytest.approx(np.array(expected))


def test_sentences_have_sif_weights(fire):
    counts = dict(zip(fire.words, fire.vocabulary.counts, strict=True))
    sif = {word: 1e-3 / (1e-3 + counts[word] / sum(counts.values())) for word in ("the", "tea")}
    terms = fire.sentence("The tea, tea; zebra!").terms
    assert sum(terms.values()) == pytest.approx(1)
    assert terms["tea"] / terms["the"] == pytest.approx(2 * sif["tea"] / sif["the"])
    near, far = (
        fire.sentence_similarity("the tea cup", text) for text in ("milk, sugar", "a lake boat")
    )
    assert near > far


def test_a_sentence_of_unknown_words_is_like_nothing(fire):
    assert fire.sentence_similarity("zebra", "tea") == fire.sentence_similarity("", []) == 0
    assert fire.most_similar(fire.sentence("zebra")) == fire.senses(fire.sentence("zebra")) == []


@pytest.mark.parametrize("locations", [1, 10])
def test_a_planted_word_has_two_senses(locations):
    lines = enumerate(planted.sentences())
    text = [f"{line} bank" if number % 8 < 2 else line for number, line in lines]
    model = firejax.train(text, locations=locations, pairs=600_000, progress=False)
    found = {frozenset(group) - {"the"} for group in model.senses("bank")}
    assert found == {frozenset(planted.TOPICS[0]), frozenset(planted.TOPICS[1])}
    [only] = model.senses("piano", topn=5)
    assert set(only) == set(planted.TOPICS[3][1:])


def test_the_standardised_score_follows_the_reference(fire):
    pairs = [("tea", "cup"), ("tea", "lake"), ("lung", "boat")]

    def r(a, b):
        return fire.sim(a, b) - (fire.sim(a, a) + fire.sim(b, b)) / 2

    rows = {a: [r(a, c) for pair in pairs for c in pair] for pair in pairs for a in pair}
    expected = [
        (r(a, b) - np.mean(rows[a] + rows[b]))
        / np.sqrt(np.std([rows[a], rows[b]], 1, ddof=1).prod())
        for a, b in pairs
    ]
    assert fire.scorer("standardised").pair_similarities(pairs) == pytest.approx(expected, abs=1e-4)
    assert fire.scorer("raw").pair_similarities(pairs)[1] == pytest.approx(fire.sim("tea", "lake"))


def test_a_picture_names_the_senses(fire):
    [legend] = fire.plot("tea").legends
    assert legend.get_texts()[1].get_text() == ", ".join(fire.senses("tea", topn=5)[0])


def test_commands(fire, fire_folder, tmp_path, capsys):
    def run(command, *words):
        return cli.main([command, str(fire_folder), *words]), *capsys.readouterr()

    assert json.loads(run("senses", "tea", "--json")[1]) == fire.senses("tea")
    assert (
        run("neighbors", "tea lake")[1].split()[0] == fire.most_similar(fire["tea"] + "lake")[0][0]
    )
    assert "'laek' is not" in run("neighbors", "tea laek")[2]
    plot = ("plot", "tea", "river boat", f"--output={tmp_path / 'a.png'}")
    assert run(*plot)[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in run(*plot)[2]
    (tmp_path / "pairs").write_text("\n".join(f"{a} {b} {x}" for a, b, x in planted.scored_pairs()))
    for score in fire.SCORES:
        out = run("evaluate", f"--pairs={tmp_path / 'pairs'}", f"--score={score}", "--json")[1]
        assert json.loads(out)["mean"] > 0.5


def test_long_texts_score_as_short_ones_do(fire, monkeypatch):
    texts = [planted.TOPICS[0], ["tea"], [], fire.words], [fire.words, ["cup"], ["tea"], fire.words]
    expected = fire.sentence_similarities(*texts)
    monkeypatch.setattr(firejax.sentences, "_LONG", 1)
    assert fire.sentence_similarities(*texts) == pytest.approx(expected, abs=1e-5)
