import dataclasses
import json

import numpy as np
import pytest
import scipy.sparse
from gensim.models import KeyedVectors

import tmjax
from tests import planted
from wordbase.vectors.model import Vectors


def trained(*words):
    return tmjax.train([list(words)] * 5, rounds=2, progress=False)


@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.vec.gz"])
def test_gensim_loads_the_same_answers(tm, tmp_path, name):
    tm.export(tmp_path / name)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary="bin" in name)
    assert tuple(loaded.index_to_key) == tm.words
    np.testing.assert_array_equal(loaded.vectors, tm[tm.words])
    assert loaded.similarity("tea", "mug") == pytest.approx(tm.similarity("tea", "mug"))


def test_spaces_never_break_a_line(tmp_path):
    trained("new york", "a\u00a0b", "été").export(tmp_path / "a.txt")
    assert set(KeyedVectors.load_word2vec_format(tmp_path / "a.txt").index_to_key) == {
        "new_york",
        "a_b",
        "été",
    }
    with pytest.raises(tmjax.InputError, match="2 words would be written as 'a_b'"):
        trained("a b", "a_b").export(tmp_path / "b.txt")
    assert list(planted.contents(tmp_path)) == ["a.txt"]


def test_arrays(tm, tmp_path):
    rows = tm[tm.words]
    for format, expected in [("sparse", rows), ("sparse_binary", rows > 0), ("bits", None)]:
        tm.export(tmp_path / "a.npz", format, overwrite=True)
        assert tuple(np.load(tmp_path / "a.npz")["words"]) == tm.words
        if expected is not None:
            np.testing.assert_array_equal(
                scipy.sparse.load_npz(tmp_path / "a.npz").toarray(), expected
            )
    saved = np.load(tmp_path / "a.npz")
    np.testing.assert_array_equal(
        np.unpackbits(saved["bits"], axis=1, count=saved["clauses"]), rows > 0
    )


def test_projector_files_and_clauses(tm, tmp_path):
    tm.export(tmp_path / "board", "projector")
    np.testing.assert_array_equal(
        np.loadtxt(tmp_path / "board/vectors.tsv", delimiter="\t"), tm[tm.words]
    )
    assert tuple((tmp_path / "board/metadata.tsv").read_text().split()) == tm.words
    tm.export(tmp_path / "a.json")
    third = {
        "words": list(tm.clauses[2].words),
        "operator": "OR",
        "number": 2,
        "side": None,
        "firing_rate": tm.firing_rate(2),
    }
    assert json.loads((tmp_path / "a.json").read_text())[2] == third


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.txt", "exists"),
        ("a.csv", "Name the format"),
        ("a.npz.gz", "Only word2vec"),
        (".", "Name the format"),
    ],
)
def test_a_bad_output_is_refused(tm, tmp_path, name, message):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(tmjax.InputError, match=message):
        tm.export(tmp_path / name)
    assert planted.contents(tmp_path) == {"mine.txt": b"mine"}


def test_fire_gives_parameters_and_never_vectors(fire, tmp_path):
    fire.export(tmp_path / "a.npz")
    saved = np.load(tmp_path / "a.npz")
    assert (tuple(saved["words"]), saved["level"]) == (fire.words, 0)
    np.testing.assert_array_equal(saved["x"][3], fire[fire.words[3]].locations)
    with pytest.raises(tmjax.InputError, match="not a dot product"):
        fire.export(tmp_path / "a.txt")


@pytest.mark.parametrize(("name", "start"), [("B.TXT.GZ", b"\x1f\x8b"), ("b.Bin.ZST", b"(\xb5")])
def test_a_name_in_any_case_is_compressed(tm, tmp_path, name, start):
    tm.export(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert Vectors.read(tmp_path / name).words == tm.words


@pytest.mark.parametrize(("kind", "format"), [("tm", "sparse"), ("tm", "bits"), ("fire", None)])
def test_one_long_word_does_not_swell_an_export(kind, format, request, tmp_path):
    model = request.getfixturevalue(kind)
    vocabulary = dataclasses.replace(model.vocabulary, words=("a" * 20_000, *model.words[1:]))
    long = type(model)(vocabulary, model.arrays, model.settings)
    long.export(tmp_path / "a.npz", *filter(None, [format]))
    assert tuple(np.load(tmp_path / "a.npz")["words"]) == long.words
    assert (tmp_path / "a.npz").stat().st_size < 20_000
