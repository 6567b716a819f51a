"""From a model and labelled texts to accuracy and macro F1."""

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Float, Int

from wordbase import forking
from wordbase.errors import InputError
from wordbase.evaluation import estimates
from wordbase.evaluation.classification import inputs, training
from wordbase.evaluation.classification.data import Examples, Splits
from wordbase.evaluation.classification.network import Classifier
from wordbase.evaluation.classification.training import Texts
from wordbase.evaluation.report import SetScore


def score(
    model: Any, splits: Splits, peers: Sequence[Any] = (), *, filler: Any = None, seed: int = 0
) -> SetScore:
    """Trains a BiLSTM on a model's frozen vectors, and scores it on the test texts.

    Args:
      model: anything with `in` and `model[words]`.
      splits: the labelled texts.
      peers: ignored, because every model classifies every text.
      filler: another model, whose vectors stand in for the words that `model` lacks.
      seed: of the classifier.

    Returns:
      `accuracy` and `macro_f1`. The coverage is of the texts' distinct words.
    """
    forking.claim_thread_pools()
    if not all(splits):
        raise InputError("Classification needs training, development and test texts.")
    ids: dict[str, int] = {}
    labels: dict[str, int] = {}
    train, development, test = (_encoded(examples, ids, labels) for examples in splits)
    table = jax.device_put(inputs.rows(model, list(ids), seed, filler))
    network = Classifier(len(labels))
    variables = training.fit(jax.random.key(seed), network, table, train, development)
    predicted = training.predict(network, variables, table, test)
    measures = {
        "accuracy": estimates.bootstrap(estimates.share, predicted == test.labels),
        "macro_f1": estimates.bootstrap(macro_f1, test.labels, predicted),
    }
    covered = sum(word in model or word in (filler or ()) for word in ids)
    return SetScore(measures, "words", len(ids), covered)


def macro_f1(
    truth: Int[np.ndarray, "*resamples texts"], predicted: Int[np.ndarray, "*resamples texts"]
) -> Float[np.ndarray, "*resamples"]:
    """The mean over the classes that occur or are predicted, for many resamples at once."""
    scores = []
    for label in np.union1d(truth, predicted):
        is_true, is_called = truth == label, predicted == label
        scores.append(2 * (is_true & is_called).sum(-1) / (is_true.sum(-1) + is_called.sum(-1)))
    return np.nanmean(scores, axis=0)


def _encoded(examples: Examples, ids: dict[str, int], labels: dict[str, int]) -> Texts:
    """Adds new words to `ids` and new labels to `labels`."""
    longest = training.WIDTHS[-1]
    texts = Texts(*(np.zeros((len(examples), *tail), np.int32) for tail in ((longest,), (), ())))
    for row, (label, text) in enumerate(examples):
        tokens = [ids.setdefault(word, len(ids)) for word in text.lower().split()[:longest]]
        texts.tokens[row, : len(tokens)], texts.lengths[row] = tokens, len(tokens)
        texts.labels[row] = labels.setdefault(label, len(labels))
    return texts
