import pytest

from tests import planted
from wordbase.evaluation import categories
from wordbase.evaluation.suite import evaluate
from wordbase.vectors.model import Vectors


def test_purity_counts_each_clusters_commonest_category():
    words = "cat dog van car bus".split()
    model = Vectors.of(words, [[9, 0], [1, 0], [2, 0.1], [0, 1], [0, 7]])
    truth = {"cat": "pet", "dog": "pet", "van": "auto", "car": "auto", "bus": "auto", "oak": "tree"}
    assert categories.score(model, truth)["purity"] == pytest.approx(4 / 5)
    assert categories.score(model, truth, peers=[{"cat", "dog", "car"}])["purity"] == 1
    assert categories.score(model, {"cat": "pet", "oak": "tree"})["purity"] is None


@pytest.mark.parametrize("kind", ["tm", "fire"])
def test_a_standard_set_is_read_without_its_empty_rows(kind, request, cache):
    rows = [f"0,{topic[0]},{word}" for topic in planted.TOPICS for word in [*topic, ""]]
    cache("categorization/ap.csv", "\r\n".join([",category,word", *rows]))
    score = evaluate(request.getfixturevalue(kind), "AP").sets["AP"]
    assert (score["purity"], score.size, score.covered) == (1, 24, 24)
