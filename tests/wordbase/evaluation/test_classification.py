import jax
import numpy as np
import pytest
from sklearn.metrics import f1_score

from tests import planted
from wordbase.errors import InputError
from wordbase.evaluation import classification
from wordbase.evaluation.classification import inputs, scoring
from wordbase.evaluation.classification.network import Classifier
from wordbase.vectors.model import Vectors


def labelled(words):
    """Each text holds a word of its topic, and only the vectors say which that is."""
    return [(topic[0], f"The {word} !") for topic in planted.TOPICS for word in topic[words]] * 20


def test_the_vectors_carry_labels_over_to_unseen_words(tm):
    splits = classification.Splits(labelled(slice(4)), labelled(slice(4, 5)), labelled(slice(5, 6)))
    score = classification.score(tm, splits)
    assert (score["accuracy"], score["macro_f1"], score.size, score.covered) == (1, 1, 26, 25)
    shuffled = Vectors.of(tm.words, np.random.default_rng(0).permutation(tm[tm.words]))
    assert classification.score(shuffled, splits)["accuracy"] < 0.8


def test_padding_changes_nothing():
    network, vectors = Classifier(3, 4, 4), np.random.default_rng(0).normal(size=(1, 6, 5))
    logits = jax.jit(
        lambda vectors: network.init_with_output(
            jax.random.key(0), vectors, np.array([4]), training=False
        )[0]
    )
    changed = [logits(vectors * (np.arange(6) != place)[:, None]) for place in (5, 3)]
    assert np.allclose(logits(vectors), changed[0])
    assert not np.allclose(logits(vectors), changed[1])


def test_macro_f1_is_scikit_learns():
    truth, predicted = np.random.default_rng(0).integers(0, [[4], [6]], (2, 40))
    assert scoring.macro_f1(truth, predicted) == pytest.approx(
        f1_score(truth, predicted, average="macro")
    )


def test_missing_words_get_random_rows_or_the_fillers():
    words = [f"w{number}" for number in range(200)]
    kinds = np.arange(200) % 4
    binary = np.kron(np.eye(4), np.ones(25))[kinds]
    model, filler = Vectors.of(words[:150], binary[:150]), Vectors.of(words, np.eye(4)[kinds])
    alone, hybrid = inputs.rows(model, words, 0), inputs.rows(model, words, 0, filler)
    assert alone[:150] == pytest.approx(2 * binary[:150])
    assert np.mean(alone[150:] > 0) == pytest.approx(0.25, abs=0.03)
    assert np.corrcoef(alone[150:].ravel(), binary[150:].ravel())[0, 1] < 0.1
    assert hybrid == pytest.approx(2 * binary, abs=0.05)


def test_a_model_without_vectors_is_refused(fire):
    with pytest.raises(InputError, match="needs word vectors"):
        inputs.rows(fire, ["tea"], 0)
