import pytest

from wordbase.errors import InputError
from wordbase.evaluation.pairs import read_pairs

PAIRS = [("tiger", "cat", 7.35), ("nan", "123", 1.0), ("cup", "mug", 9.0)]


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "pairs.txt").write_bytes(text.encode())
        return tmp_path / "pairs.txt"

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "tiger\tcat\t7.35\nnan\t123\t1\ncup\tmug\t9\n",
        "# Some, notes, here\nWord 1 Word 2 Human (mean)\ntiger cat 7.35\nnan 123 1\ncup  mug 9",
        '\ufeffa,b,c\r\n"tiger","cat","7,35"\r\n\r\nnan, 123, 1\r\ncup,mug,9,\r\n,,\r\n',
        "sep=;\nMy pairs;;\nword1;word2;score\ntiger;cat;7,35\nnan;123;1\ncup;mug;9\n",
        "Score,word1,word2\n7.35,tiger,cat\n1,nan,123\n9,cup,mug",
        "Similarity of words\ntiger cat 7.35\nnan 123 1\ncup mug 9",
        ",a,b,c\n0,tiger,cat,7.35\n1,nan,123,1\n2,cup,mug,9\n",
        "a\tb\tPOS\tconc\tSimLex999\ntiger\tcat\tN\t2\t7.35\nnan\t123\tN\t2\t1\ncup\tmug\tN\t2\t9",
    ],
)
def test_pairs_as_people_save_them(saved, text):
    assert read_pairs(saved(text)) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no pairs"),
        ("a,b,1\nc,d,n/a\ne,f,2", "line 2 is not"),
        ("c,d,n/a\na,b,1\ne,f,2", "line 1 is not"),
        ("c,d,\na,b,1\ne,f,2", "line 1 is not"),
        ("a,b,1\nc,,3\ne,f,2", "line 2 is not"),
        ("0,a,b\n1,c,d", "not two words and a score"),
        ("a,b,7,35\nc,d,1,5", "which column"),
        ("x,y,score\na,b,7,35\nc,d,1,5", "which column"),
    ],
)
def test_unclear_pairs_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(saved(text))
