"""Fits some words' fields and measures to more text, against those that the model already has."""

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
_RATE = 0.02


def learn(
    lesson: lessons.Lesson, table: WordTable, settings: FireSettings, progress: bool
) -> Tables:
    """The learners' rows. An old word goes on from its own, by its share of a full step."""
    sims = table.cross(table.references).T
    sims -= sims.mean(axis=1, keepdims=True)
    profiles = normalize(normalize(sims) - normalize(sims).mean(axis=0))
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
            return jnp.stack(lessons.examples(key, text, word, count, settings.window)).reshape(
                2, -1
            )

        return jax.vmap(one, out_axes=-1)(jax.random.split(key, len(in_text)), in_text)

    def add_profiles(total: Array, ids: Int[Array, "2 learners"]) -> tuple[Array, None]:
        near, far = profiles.at[ids].get(mode="fill", fill_value=0)
        return total + near - far, None

    def update(state: tuple[Tables, optax.OptState], key: PRNGKeyArray) -> tuple[tuple, None]:
        rows, moments = state
        gradient = jax.grad(_loss)(rows, frozen, draw(key, _WINDOWS), settings)
        steps, moments = optimizer.update({"params": gradient}, moments)
        moved = jax.tree.map(lambda row, step: row + (step.T * shares).T, rows, steps["params"])
        return (moved, moments), None

    keys, optimizer = jax.random.split(key, _UPDATES + 1), optimizers.rmsprop(_RATE, _UPDATES)
    # A new word starts as the old word most like its neighbours. A mean of rows is like no word.
    around = draw(keys[0], _START_WINDOWS).swapaxes(0, 1)
    context, _ = jax.lax.scan(add_profiles, 0 * profiles[learners], around)
    source = jnp.where(learners < text.blank, learners, jnp.argmax(context @ profiles.T, axis=1))
    start = {name: table[source] for name, table in frozen.items()}
    return jax.lax.scan(update, (start, optimizer.init({"params": start})), keys[1:])[0][0]


def _loss(
    rows: Tables, frozen: Tables, partners: Int[Array, "2 slots learners"], settings: FireSettings
) -> Float[Array, ""]:
    """Skip-gram's, on the words near each learner and as many from the background."""

    def look_up(ids: Array) -> Words:
        return words.from_tables(
            {name: table[ids] for name, table in frozen.items()}, settings.form
        )

    own = settled(words.from_tables(rows, settings.form))
    others = settled(jax.vmap(look_up)(partners.reshape(-1, partners.shape[-1])))
    sims = jax.vmap(lambda other: words.sim(own, other, gradients.integral))(others)
    losses = optax.sigmoid_binary_cross_entropy(
        sims.reshape(partners.shape), jnp.array([1, 0])[:, None, None]
    )
    return jnp.sum(losses * (partners < len(frozen["x"])))
