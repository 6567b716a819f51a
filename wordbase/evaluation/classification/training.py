"""Trains a classifier on frozen vectors, and keeps the epoch that is best on development texts."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
import tqdm
from jaxtyping import Array, Float, Int, PRNGKeyArray

from wordbase.arrays import COMPILER_OPTIONS
from wordbase.evaluation.classification.network import Classifier

WIDTHS = (16, 32, 64)  # A batch is padded to one of these. Longer texts are cut.
_BATCH = 64
_MOST_EPOCHS = 40
_PATIENCE = 4
_OPTIMIZER = optax.adam(2e-3)


class Texts(NamedTuple):
    """A text with no tokens counts for nothing, so it can pad a batch."""

    tokens: Int[np.ndarray, "texts tokens"]
    lengths: Int[np.ndarray, "texts"]
    labels: Int[np.ndarray, "texts"]


def fit(
    key: PRNGKeyArray,
    network: Classifier,
    table: Float[Array, "words width"],
    train: Texts,
    development: Texts,
) -> Any:
    """Returns the variables of the epoch with the highest accuracy on `development`."""
    init_key, order_key, dropout_key = jax.random.split(key, 3)
    random = np.random.default_rng(jax.random.key_data(order_key).tolist())
    steps = itertools.count()
    variables = _init(network, init_key, table)
    moments = _OPTIMIZER.init(variables)
    best, best_accuracy, best_epoch = variables, -1.0, 0
    with tqdm.trange(_MOST_EPOCHS, desc="BiLSTM", unit="epoch", leave=False, disable=None) as bar:
        for epoch in bar:
            batches = [batch for _, batch in _batches(train, random.permutation(len(train.labels)))]
            for at in random.permutation(len(batches)):
                variables, moments = _step(
                    network, dropout_key, next(steps), variables, moments, table, batches[at]
                )
            accuracy = np.mean(
                predict(network, variables, table, development) == development.labels
            )
            bar.set_postfix(accuracy=f"{accuracy:.3f}")
            if accuracy > best_accuracy:
                best, best_accuracy, best_epoch = variables, accuracy, epoch
            if epoch - best_epoch >= _PATIENCE:
                break
    return best


def predict(
    network: Classifier, variables: Any, table: Float[Array, "words width"], texts: Texts
) -> Int[np.ndarray, "texts"]:
    labels = np.zeros_like(texts.labels)
    for places, batch in _batches(texts, np.arange(len(labels))):
        labels[places] = np.asarray(_predict(network, variables, table, batch))[: len(places)]
    return labels


def _batches(texts: Texts, order: Int[np.ndarray, "texts"]) -> Iterator[tuple[np.ndarray, Texts]]:
    """Texts of like lengths in batches of one size, each with its texts' places."""
    buckets = np.searchsorted(WIDTHS, texts.lengths[order])
    for bucket, width in enumerate(WIDTHS):
        members = order[buckets == bucket]
        for first in range(0, len(members), _BATCH):
            places = members[first : first + _BATCH]
            padded = np.resize(places, _BATCH)
            lengths = texts.lengths[padded] * (np.arange(_BATCH) < len(places))
            yield places, Texts(texts.tokens[padded, :width], lengths, texts.labels[padded])


@functools.partial(jax.jit, static_argnums=0)
def _init(network: Classifier, key: PRNGKeyArray, table: Array) -> Any:
    return network.init(key, table[None, :1], np.ones(1, np.int32), training=False)


@functools.partial(jax.jit, static_argnums=0, compiler_options=COMPILER_OPTIONS)
def _step(
    network: Classifier,
    key: PRNGKeyArray,
    number: int,
    variables: Any,
    moments: Any,
    table: Array,
    batch: Texts,
) -> tuple[Any, Any]:
    def loss(variables: Any) -> Array:
        vectors, rngs = table[batch.tokens], {"dropout": jax.random.fold_in(key, number)}
        logits: Any = network.apply(variables, vectors, batch.lengths, training=True, rngs=rngs)
        losses = optax.softmax_cross_entropy_with_integer_labels(logits, batch.labels)
        return (losses * (batch.lengths > 0)).mean()

    updates, moments = _OPTIMIZER.update(jax.grad(loss)(variables), moments)
    return optax.apply_updates(variables, updates), moments


@functools.partial(jax.jit, static_argnums=0, compiler_options=COMPILER_OPTIONS)
def _predict(network: Classifier, variables: Any, table: Array, batch: Texts) -> Array:
    logits: Any = network.apply(variables, table[batch.tokens], batch.lengths, training=False)
    return logits.argmax(axis=-1)
