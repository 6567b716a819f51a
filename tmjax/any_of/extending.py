"""Learns weights from more text, against clauses that stay as they are."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, Int16, PRNGKeyArray

from tmjax.any_of import weights
from tmjax.any_of.sampling import Batch
from tmjax.settings import TMSettings
from tmjax.table import WeightTable
from wordbase.arrays import COMPILER_OPTIONS, update_rows
from wordbase.randomness import hashed_chance
from wordbase.runs import lessons


def learn(
    lesson: lessons.Lesson,
    table: WeightTable,
    clause_of_word: Int[np.ndarray, "words+1"],
    settings: TMSettings,
    progress: bool,
) -> Int16[np.ndarray, "learners clauses"]:
    """An old word goes on from its row, and sees only its share of the examples."""
    known, pool = table.rows.shape[0], lessons.padded(clause_of_word)
    settings, rounds = settings.with_rounds(lesson.vocabulary.total)

    def chunk(learners: np.ndarray, in_text: np.ndarray, shares: np.ndarray) -> Array:
        start = table.dense(learners % known) * (learners < known)[:, None]
        key = jax.random.fold_in(jax.random.key(settings.seed), learners[0])
        arrays = (np.int16(start), in_text, shares, pool)
        return _rounds(key, lesson.text, *arrays, rounds, settings)

    return lessons.teach(lesson, chunk, progress)


@functools.partial(
    jax.jit, static_argnames=("rounds", "settings"), compiler_options=COMPILER_OPTIONS
)
def _rounds(
    key: PRNGKeyArray,
    text: lessons.Text,
    rows: Int16[Array, "learners clauses"],
    in_text: Int[Array, "learners"],
    shares: Float[Array, "learners"],
    clause_of_word: Int[Array, "words+1"],
    rounds: int,
    settings: TMSettings,
) -> Int16[Array, "learners clauses"]:
    half = settings.examples_per_label
    label, keys = jnp.arange(2 * half) < half, jax.random.split(key, (len(rows), rounds, 3))

    def all_rounds(learner: Array, row: Array) -> tuple[Array, None]:
        def one_round(row: Array, keys: PRNGKeyArray) -> tuple[Array, None]:
            count = half * settings.accumulation
            sides = lessons.examples(keys[0], text, in_text[learner], count, settings.window)
            present = jnp.hstack([side.reshape(-1, half) for side in sides])
            is_seen = jnp.tile(hashed_chance(keys[1], shares[learner], (half,)), 2)
            batch = Batch(jnp.where(is_seen, present, text.blank), label)
            return weights.step(keys[2], row, batch, clause_of_word, settings.margin)[0], None

        return jax.lax.scan(one_round, row, keys[learner])

    return update_rows(all_rounds, rows)[0]
