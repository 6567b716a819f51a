import json
import shutil

import numpy as np
import pytest

import tmjax
from tests import planted
from tmjax import cli
from tmjax.embedding.changes import NOISE

EXCHANGED = {"tea": "boat", "boat": "tea"}


@pytest.fixture(scope="module")
def runs(tmp_path_factory, tm, tm_folder):
    """The new corpus has the uses of two words exchanged."""
    folder, lines = tmp_path_factory.mktemp("changes"), planted.sentences(seed=1)
    exchanged = [[EXCHANGED.get(word, word) for word in line.split()] for line in lines]
    for name, text, base in [
        ("old", planted.sentences(), tm),
        ("same", lines, tm),
        ("new", exchanged, tm_folder),
    ]:
        tmjax.train(text, folder / name, clauses_from=base, rounds=300, progress=False)
    return folder


@pytest.fixture(scope="module")
def old(runs):
    return tmjax.load(runs / "old")


def test_exchanged_words_stand_out_and_nothing_else_does(old, runs, tm):
    new = tmjax.load(runs / "new")
    assert old.clauses == new.clauses == tm.clauses
    found = old.changes(new, topn=None)
    assert {word for word, _ in found[:2]} == set(EXCHANGED)
    assert found[1][1] > NOISE > old.changes(tmjax.load(runs / "same"))[0][1]
    assert old.changes(old, topn=1)[0][1] == pytest.approx(0, abs=1e-3)


def test_a_change_names_the_partners_clauses(old, runs):
    found = old.explain_change("Tea", tmjax.load(runs / "new"))
    assert set(found.gained[0].seen[1]) <= set(planted.TOPICS[1])
    assert set(found.lost[0].seen[0]) <= set(planted.TOPICS[0])
    assert sum(row["contribution"] for row in found.to_rows()) == pytest.approx(
        1 - found.similarity
    )
    assert "beyond the noise" in repr(found)


def test_the_command(runs, tm_folder, paper_folder, tmp_path, capsys):
    models = [str(runs / "old"), str(runs / "new")]
    assert cli.main(["changes", *models, "--json", "--topn=2"]) == 0
    assert {each["word"] for each in json.loads(capsys.readouterr().out)} == set(EXCHANGED)
    assert cli.main(["changes", *models, "tea", f"--output={tmp_path / 'tea.png'}"]) == 0
    assert "Gained" in capsys.readouterr().out
    assert (tmp_path / "tea.png").read_bytes().startswith(b"\x89PNG")
    assert cli.main(["changes", str(tm_folder), str(paper_folder)]) == 1
    assert "different clauses" in capsys.readouterr().err


def test_clauses_stay_whole_where_the_corpus_lacks_their_words(tm, tmp_path):
    text = [line.replace("milk", "cream") for line in planted.sentences()]
    tmjax.train(text, clauses_from=tm, rounds=300, progress=False).save(tmp_path)
    model = tmjax.load(tmp_path)
    assert (model.clauses, "milk" in model) == (tm.clauses, False)
    assert model.most_similar("cream")[0][0] in planted.TOPICS[0]
    assert not any("milk" in each.seen for each in model.explain("tea").clauses)


def test_a_run_resumes_only_on_the_same_clauses(runs, old, tm, tmp_path):
    run = shutil.copytree(runs / "old", tmp_path / "run")
    shutil.rmtree(run / "model")
    again = tmjax.train(None, run, config=old.settings, clauses_from=tm, progress=False)
    np.testing.assert_array_equal(again[again.words], old[old.words])
    with pytest.raises(tmjax.InputError, match="clauses_from='clauses:"):
        tmjax.train(None, run, clauses=16, rounds=300)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"clauses": 99}, "clauses=99 cannot apply"),
        ({"lowercase": False}, "lowercase=False cannot apply"),
        ({"phrases": True}, "Train that model with it"),
        ({"stop_words": ["tea"]}, "would hold it"),
        ({"config": tmjax.PAPER}, "does not apply to the paper's"),
        ({"clauses_from": 3}, "must be a Tsetlin Machine"),
    ],
)
def test_settings_that_cannot_apply_are_refused(tm, settings, message):
    with pytest.raises(tmjax.InputError, match=message):
        tmjax.train(planted.sentences(), **{"clauses_from": tm} | settings)
