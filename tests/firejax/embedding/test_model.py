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
    assert one.locations.shape == (12, 2)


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


@pytest.mark.parametrize("name", ["fire", "planar"])
def test_places_add_up_to_the_similarity(name, request):
    model = request.getfixturevalue(name)
    phrase = model["tea"] + 2 * model["lake"]
    found = model.explain(phrase, "boat")
    total = sum(place.contribution for place in found.places) + found.rest
    assert total == pytest.approx(found.similarity) == model.similarity(phrase, "boat")
    assert model.explain(model.sentence("zebra"), "boat").places == ()


def test_the_main_place_is_where_the_words_meet(fire):
    found = fire.explain(fire["tea"] + 2 * fire["lake"], "boat")
    assert abs(found.rest) < 0.03
    assert set(found.places[0].words) - {"the"} <= set(planted.TOPICS[1]) - {"lake", "boat"}
    assert fire["boat"].field(found.places[0].point) > 5 * fire["tea"].field(found.places[0].point)


def test_a_word_is_as_similar_to_itself_as_a_cosine_is(fire):
    assert fire.similarity("tea", "tea") == pytest.approx(1)
    assert 0 <= fire.similarity("tea", "lung") < 0.1


def test_commands(fire, fire_folder, tmp_path, capsys):
    def run(command, *words):
        return cli.main([command, str(fire_folder), *words]), *capsys.readouterr()

    assert json.loads(run("senses", "tea", "--json")[1]) == fire.senses("tea")
    assert (
        run("neighbors", "tea lake")[1].split()[0] == fire.most_similar(fire["tea"] + "lake")[0][0]
    )
    assert run("explain", "tea", "cup mug")[1] == f"{fire.explain('tea', fire['cup'] + 'mug')}\n"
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
    monkeypatch.setattr(firejax.embedding.sentences, "_LONG", 1)
    assert fire.sentence_similarities(*texts) == pytest.approx(expected, abs=1e-5)
