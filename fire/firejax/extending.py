"""Fits some words' planar or MLP fields to more text, against those that the model already has."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int, PRNGKeyArray
from sklearn.preprocessing import normalize

from firejax import gradients, optimizers, words
from firejax.settings import FireSettings
from firejax.similarity import WordTable
from firejax.words import Tables, Words
from wordbase.arrays import COMPILER_OPTIONS, settled
from wordbase.runs import lessons

_UPDATES = 100
_WINDOWS = 2  # For each word in an update.
_START_WINDOWS = 256
_RATE = 0.12
_LABEL_SLOPE, _LABEL_MIDPOINT = 5.0, 0.3


def learn(
    lesson: lessons.Lesson, table: WordTable, settings: FireSettings, progress: bool
) -> Tables:
    """The learners' rows. An old word goes on from its own, in steps that follow its share.

    They shrink with the square, because these few updates are much rougher than its training.
    """
    sims = table.cross(table.references).T
    sims -= sims.mean(axis=1, keepdims=True)
    units = normalize(sims)
    profiles = normalize(units - units.mean(axis=0))
    frozen = jax.device_put((dict(table.tables), profiles))

    def chunk(learners: np.ndarray, in_text: np.ndarray, shares: np.ndarray) -> Tables:
        key = jax.random.fold_in(jax.random.key(settings.seed), learners[0])
        return _fit(key, lesson.text, *frozen, learners, in_text, shares, settings)

    return lessons.teach(lesson, chunk, progress)


@functools.partial(jax.jit, static_argnames="settings", compiler_options=COMPILER_OPTIONS)
def _fit(
    key: PRNGKeyArray,
    text: lessons.Text,
    frozen: Tables,
    profiles: Float[Array, "words references"],
    learners: Int[Array, "learners"],
    in_text: Int[Array, "learners"],
    shares: Float[Array, "learners"],
    settings: FireSettings,
) -> Tables:
    def draw(key: PRNGKeyArray, count: int) -> Int[Array, "2 slots learners"]:
        def one(key: PRNGKeyArray, word: Array) -> Array:
            drawn = lessons.examples(key, text, word, count, settings.window)
            return jnp.stack([each.near.ravel() for each in drawn])

        return jax.vmap(one, out_axes=-1)(jax.random.split(key, len(in_text)), in_text)

    def add_profiles(total: Array, ids: Int[Array, "2 learners"]) -> tuple[Array, None]:
        near, far = profiles.at[ids].get(mode="fill", fill_value=0)
        return total + near - far, None

    def update(state: tuple[Tables, optax.OptState], key: PRNGKeyArray) -> tuple[tuple, None]:
        rows, moments = state
        partners = draw(key, _WINDOWS)
        cosines = jnp.sum(profiles[partners] * guess, axis=-1)
        expected = jax.nn.sigmoid(_LABEL_SLOPE * (cosines - _LABEL_MIDPOINT))
        labels = (jnp.array([1, 0])[:, None, None] + expected) / 2  # Smoothed, as in training.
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
    context, _ = jax.lax.scan(add_profiles, 0 * profiles[learners], around)
    source = jnp.where(learners < text.blank, learners, jnp.argmax(context @ profiles.T, axis=1))
    guess = context / jnp.maximum(jnp.linalg.norm(context, axis=1, keepdims=True), 1e-9)
    start = {name: table[source] for name, table in frozen.items()}
    return jax.lax.scan(update, (start, optimizer.init({"params": start})), keys[1:])[0][0]


def _loss(
    rows: Tables,
    frozen: Tables,
    partners: Int[Array, "2 slots learners"],
    labels: Array,
    settings: FireSettings,
) -> Float[Array, ""]:
    """Skip-gram's, on the words near each learner and as many from the background."""

    def look_up(ids: Array) -> Words:
        return words.from_tables(
            {name: table[ids] for name, table in frozen.items()}, settings.form
        )

    own = settled(words.from_tables(rows, settings.form))
    others = settled(jax.vmap(look_up)(partners.reshape(-1, partners.shape[-1])))
    sims = jax.vmap(lambda other: words.sim(own, other, gradients.integral))(others)
    losses = optax.sigmoid_binary_cross_entropy(sims.reshape(partners.shape), labels)
    return jnp.sum(losses * (partners < len(frozen["x"])))
