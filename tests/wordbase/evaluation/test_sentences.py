import numpy as np
import pytest

from wordbase.errors import InputError
from wordbase.evaluation import sentences
from wordbase.evaluation.pairs import ScoredPair
from wordbase.vectors.model import Vectors

FIRSTS = ["the tea cup", "zebra", "a river boat , the lake", "piano", "heart"]
SECONDS = ["milk and sugar", "tea", "fish", "the doctor nurse", ""]


def test_a_set_is_the_plain_mean_of_its_subsets():
    model = Vectors.of("abc", [[1, 0], [1, 1], [0, 1]])
    right = [ScoredPair("a", "a .", 5), ScoredPair("a", "b z", 3), ScoredPair("a", "c", 0)]
    wrong = [pair._replace(score=-pair.score) for pair in right]
    score = sentences.score(model, [right, right, wrong * 9])
    assert score["spearman"] == pytest.approx(1 / 3)
    assert (score.covered, score.size) == (66, 77)


@pytest.mark.parametrize("kind", ["tm", "fire"])
def test_many_pairs_score_as_each_does_alone(kind, request):
    model = request.getfixturevalue(kind)
    alone = list(map(model.sentence_similarity, FIRSTS, SECONDS, strict=True))
    assert model.sentence_similarities(FIRSTS, SECONDS) == pytest.approx(alone, abs=1e-5)
    assert model.sentence_similarities([], []).shape == (0,)
    with pytest.raises(InputError, match="Cannot pair 5 texts with 4"):
        model.sentence_similarities(FIRSTS, SECONDS[1:])


def test_fires_scores_follow_from_its_phrases(fire):
    phrases = list(map(fire.sentence, FIRSTS + SECONDS))
    sims = np.array([[fire.sim(one, other) for other in phrases] for one in phrases])
    raw, standardised, cosines = (
        fire.scorer(name).sentence_similarities(FIRSTS, SECONDS)
        for name in ("raw", "standardised", "similarity")
    )
    assert raw == pytest.approx(sims.diagonal(5), abs=1e-4)
    r = sims - (sims.diagonal() + sims.diagonal()[:, None]) / 2
    scale = np.sqrt(abs(r[2]).mean() * abs(r[7]).mean())
    assert standardised[[1, 2]] == pytest.approx([0, np.exp(r[2, 7] / scale)], abs=1e-4)
    own = [max(fire.similarity(phrases[at], phrases[at]), 1) for at in (2, 7)]
    expected = fire.similarity(phrases[2], phrases[7]) / np.sqrt(np.prod(own))
    assert cosines[[1, 2]] == pytest.approx([0, expected], abs=1e-4)
    assert fire.sentence_similarity("tea milk", "milk, tea") == pytest.approx(1)
