import pytest

from wordbase.errors import InputError
from wordbase.evaluation.suite import evaluate
from wordbase.vectors.model import Vectors


@pytest.fixture(autouse=True)
def uses(cache):
    texts = ["bank tea", "milk bank", "bank boat", "lake bank"]
    for word, gold in {"bank": "1 1 0 0", "piano": "0 0 1 1", "zebra": "0 1 0 1"}.items():
        folder = f"senses/CoarseWSD-20/{word}"
        cache(f"{folder}/test.data.txt", "".join(f"0\t{text}\n" for text in texts))
        cache(f"{folder}/test.gold.txt", "\n".join(gold.split()) + "\n")


def test_the_index_is_averaged_over_the_known_words(ambiguous):
    """It is 1 for "bank", whatever its senses are numbered, and 0 for a word with one sense."""
    score = evaluate(ambiguous, "senses").sets["CoarseWSD-20"]
    assert (score["adjusted_rand"], score.covered, score.size) == (0.5, 2, 3)


def test_a_model_that_assigns_no_senses_is_refused(tmp_path):
    (tmp_path / "vectors.txt").write_text("bank 1 0\ntea 0 1\n")
    with pytest.raises(InputError, match="cannot say which sense"):
        evaluate(Vectors.read(tmp_path / "vectors.txt"), "senses")
