"""Fits some words' planar or MLP fields to more text, against those that the model already has."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int, PRNGKeyArray
from sklearn.preprocessing import normalize

from firejax import words
from firejax.learning import optimizers
from firejax.network import gradients
from firejax.settings import FireSettings
from firejax.words import Tables, Words
from wordbase.arrays import COMPILER_OPTIONS, fusion_barrier
from wordbase.training import finetuning

_UPDATES = 100
_WINDOWS = 2  # For each word in an update.
_START_WINDOWS = 256
_RATE = 0.12
# Not those of `skip_gram`, which apply to the cosines of the real teacher.
_LABEL_SLOPE, _LABEL_MIDPOINT = 5.0, 0.3


def learn(
    data: finetuning.FinetuneData,
    tables: Tables,
    reference_sims: Float[np.ndarray, "words references"],
    settings: FireSettings,
    progress: bool,
) -> Tables:
    """Returns the rows of `data.word_ids`, after skip-gram on the new text.

    An old word starts from its own row. Its steps are scaled by the square of the text's share of
    its occurrences, because these few updates are much rougher than its training was.
    """
    # The teacher is not saved, so each word's sims with the reference words stand in for it.
    units = normalize(reference_sims - reference_sims.mean(axis=1, keepdims=True))
    teacher_vectors = normalize(units - units.mean(axis=0))
    frozen = jax.device_put((data.text, dict(tables), teacher_vectors))

    def chunk(word_ids: np.ndarray, in_text: np.ndarray, shares: np.ndarray) -> Tables:
        key = jax.random.fold_in(jax.random.key(settings.seed), word_ids[0])
        return _fit(key, *frozen, word_ids, in_text, shares, settings)

    return finetuning.finetune(data, chunk, progress)


@functools.partial(jax.jit, static_argnames="settings", compiler_options=COMPILER_OPTIONS)
def _fit(
    key: PRNGKeyArray,
    text: finetuning.FinetuneIndex,
    frozen: Tables,
    teacher_vectors: Float[Array, "words references"],
    word_ids: Int[Array, "word_ids"],
    in_text: Int[Array, "word_ids"],
    shares: Float[Array, "word_ids"],
    settings: FireSettings,
) -> Tables:
    def draw(key: PRNGKeyArray, count: int) -> Int[Array, "2 slots word_ids"]:
        def one(key: PRNGKeyArray, word: Array) -> Array:
            drawn = finetuning.examples(key, text, word, count, settings.window)
            return jnp.stack([each.near.ravel() for each in drawn])

        return jax.vmap(one, out_axes=-1)(jax.random.split(key, len(in_text)), in_text)

    def add_vectors(total: Array, ids: Int[Array, "2 word_ids"]) -> tuple[Array, None]:
        near, far = teacher_vectors.at[ids].get(mode="fill", fill_value=0)
        return total + near - far, None

    def update(state: tuple[Tables, optax.OptState], key: PRNGKeyArray) -> tuple[tuple, None]:
        rows, moments = state
        partners = draw(key, _WINDOWS)
        cosines = jnp.sum(teacher_vectors[partners] * guess, axis=-1)
        expected = jax.nn.sigmoid(_LABEL_SLOPE * (cosines - _LABEL_MIDPOINT))
        # Half of each label is the observed 1 or 0, and half what the stand-in teacher expects.
        labels = (jnp.array([1, 0])[:, None, None] + expected) / 2
        gradient = jax.grad(_loss)(rows, frozen, partners, labels, settings)
        steps, moments = optimizer.update({"params": gradient}, moments)
        moved = jax.tree.map(lambda row, step: row + (step.T * shares**2).T, rows, steps["params"])
        return (moved, moments), None

    keys, optimizer = (
        jax.random.split(key, _UPDATES + 1),
        optimizers.rmsprop(_RATE, _UPDATES, settings.method.field),
    )
    # A new word starts as the old word most like its neighbours. A mean of rows is like no word.
    around = draw(keys[0], _START_WINDOWS).swapaxes(0, 1)
    context, _ = jax.lax.scan(add_vectors, 0 * teacher_vectors[word_ids], around)
    source = jnp.where(
        word_ids < text.blank, word_ids, jnp.argmax(context @ teacher_vectors.T, axis=1)
    )
    guess = context / jnp.maximum(jnp.linalg.norm(context, axis=1, keepdims=True), 1e-9)
    start = {name: table[source] for name, table in frozen.items()}
    return jax.lax.scan(update, (start, optimizer.init({"params": start})), keys[1:])[0][0]


def _loss(
    rows: Tables,
    frozen: Tables,
    partners: Int[Array, "2 slots word_ids"],
    labels: Array,
    settings: FireSettings,
) -> Float[Array, ""]:
    """Skip-gram's, on the words near each learner and as many from the background."""

    def look_up(ids: Array) -> Words:
        return words.from_tables(
            {name: table[ids] for name, table in frozen.items()}, settings.form
        )

    own = fusion_barrier(words.from_tables(rows, settings.form))
    others = fusion_barrier(jax.vmap(look_up)(partners.reshape(-1, partners.shape[-1])))
    sims = jax.vmap(lambda other: words.sim(own, other, gradients.integral))(others)
    losses = optax.sigmoid_binary_cross_entropy(sims.reshape(partners.shape), labels)
    return jnp.sum(losses * (partners < len(frozen["x"])))
