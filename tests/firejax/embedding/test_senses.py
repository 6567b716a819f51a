import itertools
import json

import numpy as np
import pytest

import firejax
from firejax import cli
from tests import planted

DRINKS, RIVERS = map(set, planted.TOPICS[:2])


def test_a_planted_word_has_two_senses_and_the_commoner_weighs_more(ambiguous):
    drinks, rivers = ambiguous.senses("bank")
    assert (set(drinks) - {"the"}, set(rivers) - {"the"}) == (DRINKS, RIVERS)
    assert drinks.weight > rivers.weight == pytest.approx(1 - drinks.weight)
    own = ambiguous["bank"].locations.tolist()
    assert all(point in own for sense in (drinks, rivers) for point in sense.locations.tolist())


def test_other_words_have_one(ambiguous):
    for word in planted.TOPICS[3]:
        [only] = ambiguous.senses(word, topn=5)
        assert (set(only), only.weight) == (set(planted.TOPICS[3]) - {word}, 1)


def test_the_weights_do_not_depend_on_how_many_words_are_listed(ambiguous):
    bare, full = (ambiguous.senses("bank", topn) for topn in (0, 100))
    assert bare == [[], []]
    assert [sense.weight for sense in bare] == [sense.weight for sense in full]


@pytest.mark.slow
def test_a_planar_field_has_senses_too():
    model = firejax.train(planted.with_bank(), field="planar", pairs=600_000, progress=False)
    senses = [set(sense) - {"the"} for sense in model.senses("bank")]
    assert senses in ([RIVERS, DRINKS], [DRINKS, RIVERS])
    assert senses[model.sense_of("bank", "a boat by the bank")] == RIVERS


def test_the_other_words_of_a_text_choose_the_sense(ambiguous):
    texts = ["Milk at the bank", "The bank of the river.", ["boat"], "bank", "zebra", ""]
    assert [ambiguous.sense_of("Bank", text) for text in texts] == [0, 1, 1, 0, 0, 0]
    assert ambiguous.senses_of("bank", texts).tolist() == [0, 1, 1, 0, 0, 0]
    assert ambiguous.senses_of("bank", []).tolist() == []
    assert ambiguous.sense_of("piano", "river") == 0


def test_composition_lights_one_sense(ambiguous):
    phrase = ambiguous["bank"] + ambiguous["river"]
    assert set(ambiguous.senses(phrase)[0]) - {"the"} == RIVERS - {"river"}


def test_the_command(ambiguous, tmp_path, capsys):
    def run(*flags):
        assert cli.main(["senses", str(tmp_path), "bank", "--topn=2", *flags]) == 0
        return capsys.readouterr().out

    ambiguous.save(tmp_path)
    rivers = ambiguous.senses("bank", 2)[1]
    assert run("--text=a boat") == f"2. {', '.join(rivers)} ({rivers.weight:.0%})\n"
    assert run().endswith(run("--text=a boat"))
    details = json.loads(run("--json", "--details"))[1]
    assert (details["index"], details["words"], details["weight"]) == (1, rivers, rivers.weight)


@pytest.mark.parametrize("words", [["bank"], ["bank", "river"]])
def test_a_picture_has_labels_that_do_not_overlap(ambiguous, words):
    axes = ambiguous.plot(*words).axes[0]
    shown = [" ".join(text.get_text().split()) for text in axes.texts]
    if len(words) == 1:
        drinks = ambiguous.senses("bank", 4)[0]
        assert shown[0] == f"1. {drinks.weight:.0%} {', '.join(drinks)}"
    else:
        assert shown[0].startswith(f"{ambiguous.explain(*words).places[0].contribution:+.2f}")
    assert np.isin(shown, ambiguous.words).any()  # The regions' names.
    boxes = [text.get_window_extent() for text in axes.texts]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
