"""Learns weights from more text, against clauses that stay as they are."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int, Int16, PRNGKeyArray

from tmjax.any_of import sampling, weights
from tmjax.settings import TMSettings
from tmjax.table import WeightTable
from wordbase.arrays import COMPILER_OPTIONS, update_rows
from wordbase.runs import lessons


def learn(
    lesson: lessons.Lesson,
    table: WeightTable,
    clause_of_word: Int[np.ndarray, "entries"],
    settings: TMSettings,
    progress: bool,
) -> Int16[np.ndarray, "learners clauses"]:
    """An old word moves from its row towards what the text teaches, by the text's share of it."""
    known, pool = table.rows.shape[0], lessons.padded(clause_of_word)
    settings = settings.for_corpus(lesson.vocabulary.total)

    def chunk(learners: np.ndarray, in_text: np.ndarray, shares: np.ndarray) -> np.ndarray:
        start = table.dense(learners % known) * (learners < known)[:, None]
        key = jax.random.fold_in(jax.random.key(settings.seed), learners[0])
        arrays = (np.int16(start), in_text, pool)
        taught = np.asarray(_rounds(key, lesson.text, *arrays, settings.rounds, settings))
        return np.rint(start + shares[:, None] * (taught.clip(min=0) - start)).astype(np.int16)

    return lessons.teach(lesson, chunk, progress)


@functools.partial(
    jax.jit, static_argnames=("rounds", "settings"), compiler_options=COMPILER_OPTIONS
)
def _rounds(
    key: PRNGKeyArray,
    text: lessons.Text,
    rows: Int16[Array, "learners clauses"],
    in_text: Int[Array, "learners"],
    clause_of_word: Int[Array, "entries"],
    rounds: int,
    settings: TMSettings,
) -> Int16[Array, "learners clauses"]:
    half = settings.examples_per_label
    label, keys = jnp.arange(2 * half) < half, jax.random.split(key, (len(rows), rounds, 2))

    def all_rounds(learner: Array, row: Array) -> tuple[Array, None]:
        def one_round(row: Array, turn: tuple[PRNGKeyArray, Array]) -> tuple[Array, None]:
            keys, size = turn
            count = half * settings.accumulation
            drawn = lessons.examples(keys[0], text, in_text[learner], count, settings.window)
            present = jnp.hstack(
                [sampling.entries(each, text.blank).reshape(-1, half) for each in drawn]
            )
            batch = sampling.Batch(present, label)
            return weights.step(keys[1], row, batch, clause_of_word, settings.margin, size)[0], None

        return jax.lax.scan(one_round, row, (keys[learner], weights.step_size(jnp.arange(rounds))))

    return update_rows(all_rounds, rows)[0]
