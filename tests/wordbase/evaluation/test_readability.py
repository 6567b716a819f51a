from types import SimpleNamespace

import numpy as np
import pytest

import tmjax
import tmjax.cli
from tests import planted
from wordbase.evaluation import readability
from wordbase.evaluation.suite import evaluate
from wordbase.vectors.model import Vectors

WORDS = [f"w{number}" for number in range(2000)]
TOPIC = np.arange(2000) // 8


@pytest.fixture(scope="module")
def judge():
    """Each run of eight words is one topic. All share an offset, which centring must remove."""
    random = np.random.default_rng(0)
    rows = random.standard_normal((250, 60))[TOPIC] + 0.3 * random.standard_normal((2000, 60))
    return Vectors.of(WORDS, rows + 9)


def test_the_cut_is_passed_by_one_pair_in_a_hundred(judge):
    judged = readability.Judge(judge, WORDS)
    cosines = judged.vectors[100:] @ judged.vectors[100:].T
    share = (cosines[np.triu_indices(1900, 1)] > judged.cut()).mean()
    assert share == pytest.approx(0.01, rel=0.1)


def test_one_stranger_spoils_a_clause(judge):
    groups = ["w800 w801 w802", "w808 w809 w810 w900", "w816 w817 new", "w824 new", "w0"]
    model = SimpleNamespace(
        clauses=[SimpleNamespace(words=each.split()) for each in groups],
        words=[*WORDS, "new"],
        vocabulary=SimpleNamespace(counts=[1] * 2000 + [100]),
    )
    found = readability.clauses(model, readability.Judge(judge, model.words))
    values = {name: each.value for name, each in found.measures.items()}
    assert values == pytest.approx({"clean": 2 / 3, "several_words": 4 / 5, "tokens": 110 / 2000})


def test_intruders_stand_out_only_in_dimensions_that_mean_something(judge):
    noise = np.random.default_rng(1).random((2000, 250))
    named, mixed = (
        evaluate(Vectors.of(WORDS, rows), judge=judge).sets["intrusion"]["accuracy"]
        for rows in ((TOPIC[:, None] == np.arange(250)) + noise / 9, noise)
    )
    assert named > 0.99
    assert mixed == pytest.approx(1 / 6, abs=0.06)


def test_the_command_judges_a_machine_and_a_vector_file(tm_folder, tmp_path, capsys):
    rows = [
        f"{word} {' '.join(map(str, np.eye(4)[number]))}"
        for number, topic in enumerate(planted.TOPICS)
        for word in topic
    ]
    (file := tmp_path / "judge.txt").write_text("\n".join(rows))
    for model, has_clauses in ((tm_folder, True), (file, False)):
        assert tmjax.cli.main(["evaluate", str(model), f"--judge={file}"]) == 0
        printed = capsys.readouterr().out
        assert "intrusion" in printed
        assert ("clean" in printed) == has_clauses


def test_what_cannot_be_judged_is_refused(tm, fire, judge):
    with pytest.raises(tmjax.InputError, match="knows only 0 of the model's words"):
        evaluate(tm, judge=judge)
    with pytest.raises(tmjax.InputError, match="has no vectors"):
        evaluate(fire, judge=tm)
