import json

import numpy as np
import pytest
from gensim.models import KeyedVectors

from tmjax import cli
from wordbase.errors import InputError
from wordbase.evaluation import analogies, datasets
from wordbase.evaluation.suite import evaluate
from wordbase.vectors.model import Vectors


def test_it_agrees_with_gensim(cache):
    random = np.random.default_rng(0)
    words = [f"{side}{number}" for side in "xy" for number in range(20)]
    rows = np.tile(random.normal(size=(20, 6)), (2, 1)) + np.repeat([[0], [1]], 20, axis=0)
    rows += random.normal(0, 0.4, rows.shape)
    lines = [f"X{a} y{a} x{c} y{c}" for a in range(22) for c in range(a)]
    cache("analogy/questions-words.txt", "\n".join([": family", *lines, ": gram1", "a b c d"]))
    theirs = KeyedVectors(6)
    theirs.add_vectors(words, rows)
    expected, _ = theirs.evaluate_word_analogies(datasets.fetch("analogy/questions-words.txt"))
    score = analogies.score(Vectors.of(words, rows), analogies.read("semantic"))
    assert 0.1 < score["accuracy"] == pytest.approx(expected)
    assert (score.size, score.covered) == (231, 190)


def test_a_word_that_a_peer_lacks_is_no_candidate():
    rows = [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 2], [-0.3, 0.7, 1]]
    model, peer = Vectors.of("abcde", rows), Vectors.of("abcd", rows[:4])
    assert analogies.score(model, [tuple("abcd")])["accuracy"] == 0
    assert analogies.score(model, [tuple("abcd")], [peer])["accuracy"] == 1
    assert analogies.score(model, [tuple("abcz")])["accuracy"] is None


def test_ones_own_file_in_python_and_from_the_shell(tmp_path, capsys, monkeypatch):
    (tmp_path / "v.txt").write_text("a 1 0 0\nb 1 1 0\nc 0 0 1\nd 0 1 2\ne 0 -1 0")
    (own := tmp_path / "own.txt").write_text("\ufeff: letters\r\nA b c d\r\n\r\na\tb\tc\te\r\n")
    assert cli.main(["evaluate", str(tmp_path / "v.txt"), f"--analogies={own}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sets"][str(own)]["accuracy"] == 0.5
    monkeypatch.setattr(analogies, "_BLOCK_WORDS", 2)
    model = Vectors.read(tmp_path / "v.txt")
    assert evaluate(model, analogies=own).sets[str(own)]["accuracy"] == 0.5
    own.write_text("a b c d\na b c")
    with pytest.raises(InputError, match="line 2 is not four words"):
        evaluate(model, analogies=own)
