import gzip
import pickle
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors

from wordbase.errors import InputError
from wordbase.vectors.model import Vectors

WORDS = ("the", "été", "nan", "123", "#", '"')
ROWS = np.arange(18, dtype=np.float32).reshape(6, 3) / 4 - 1
GLOVE = "".join(f"{word} {a} {b} {c}\n" for word, (a, b, c) in zip(WORDS, ROWS, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(content, name="vectors.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Vectors.read(tmp_path / name, **options)

    return read


def assert_whole(model):
    assert model.words == WORDS
    assert (model[WORDS] == ROWS).all()


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.bin.bz2"])
def test_gensims_files(name, tmp_path):
    theirs = KeyedVectors(3)
    theirs.add_vectors(list(WORDS), ROWS)
    theirs.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert_whole(Vectors.read(tmp_path / name))


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        gzip.compress(GLOVE.encode(), mtime=0),
        f"\ufeff6 3\n{GLOVE}\n".replace("\n", " \r\n"),
        GLOVE.replace(" ", "\t").rstrip(),
        GLOVE + "the 9 9 9\n",
    ],
)
def test_text_as_people_save_it(read, content):
    assert_whole(read(content))


def test_a_word_counts_as_it_is_written_or_else_in_any_case(read):
    model = read("Apple 1 0\napple 2 0\nPARIS 3 0\nParis 4 0")
    assert model.words == ("Apple", "apple", "PARIS", "Paris")
    assert model[["Apple", "apple", "Paris", "paris"]][:, 0].tolist() == [1, 2, 4, 3]


def test_words_may_hold_spaces(read):
    assert read(". . . 1 2\na\u00a0b 3 4\nnew york 5 6")[[". . .", "a\u00a0b"]].sum() == 10


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "v.txt", "holds no vectors"),
        ("a 1 2\nb 3\nc 4 5", "v.txt", "line 2 is not a word and 2 numbers"),
        ("a 1 2\nb 3 4 5", "v.txt", "line 2 is not"),
        ("a 1 2\n\nb", "v.txt", "line 3 is not"),
        ("a 1 2\nb nan 3 4", "v.txt", "line 2 is not"),
        ("a 0,5 2\nb 0,1 3", "v.txt", "line 1 is not"),
        ("a,1,2\nb,3,4", "v.csv", "line 1 is not"),
        ("a 1 2\nb 3 nan", "v.txt", "'b' is not all finite"),
        ("3 2\na 1 2\nb 3 4", "v.txt", "holds 2 vectors, but its first line promises 3"),
        (b"2 1\na \0\0\0\0\nb \0\0", "v.bin", "holds 1 vectors"),
        (b"1 1\na \0\0\x80\x3f", "v.txt", "binary format"),
        (b"1 1\na \0\0\x80\x3f", "v.w2v", "binary format"),
        (pickle.dumps(WORDS, 4), "word2vec.model", "pickle.*save_word2vec_format"),
        (pickle.dumps(WORDS, 2), "model.bin", "pickle"),
        ("2 2\na 1 2 3\nb 4 5 6", "v.txt", "line 2 is not a word and 2 numbers"),
        ("café 1 2".encode("cp1252"), "v.txt", "`encoding`"),
        ("99999999999 9999\na 1", "v.txt", "more than this machine's memory"),
        (b"\xba\x16\x4f\x2f", "v.bin", "For fastText"),
        (gzip.compress(GLOVE.encode(), mtime=0)[:-12], "v.gz", "Cannot read"),
    ],
)
def test_a_spoilt_file_is_refused(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize("spoilt", [b"caf\xc3", "咖啡".encode()[:-1], b""])
@pytest.mark.parametrize(("name", "row"), [("v.txt", b"1 2"), ("v.bin", ROWS[0, :2].tobytes())])
def test_a_cut_or_empty_word_leaves_the_others(read, spoilt, name, row):
    content = b"3 2\n" + b"".join(b"%s %s\n" % (word, row) for word in (b"a", spoilt, b"b"))
    with pytest.warns(UserWarning, match="left out 1 "):
        assert read(content, name).words == ("a", "b")


@pytest.mark.parametrize("content", ["2 2\nApollo 11 3 4\nb 1 2", "Apollo 11\t3 4\nb\t1 2"])
def test_a_word_may_end_in_a_number(read, content):
    assert read(content)["Apollo 11"].tolist() == [3, 4]


def test_an_archive_of_several_needs_a_member(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("meta.json", '{"id": 1}')
        archive.writestr("1d.txt", "a 1.5")
        archive.writestr("3d.txt", GLOVE)
    assert_whole(Vectors.read(tmp_path / "all.zip", member="3d.txt"))
    with pytest.raises(InputError, match=r"several files: meta\.json, 1d\.txt, 3d\.txt"):
        Vectors.read(tmp_path / "all.zip")


@pytest.mark.parametrize("name", ["tm.txt", "tm.bin.gz"])
def test_an_export_answers_as_its_model(tm, name, tmp_path):
    tm.export(tmp_path / name)
    read = Vectors.read(tmp_path / name)
    assert read.similarity_matrix(tm) == pytest.approx(tm.similarity_matrix(tm), abs=1e-6)
    assert read.most_similar("tea")[0] == pytest.approx(tm.most_similar("tea")[0])
