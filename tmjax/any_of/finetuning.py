"""Learns weights from more text, against clauses that stay as they are."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Int, Int16, Integer, PRNGKeyArray

from tmjax.any_of import pacing, sampling, weights
from tmjax.settings import TMSettings
from wordbase.arrays import COMPILER_OPTIONS, update_rows
from wordbase.arrays.randomness import hashed_keys
from wordbase.training import finetuning


def learn(
    data: finetuning.FinetuneData,
    rows: scipy.sparse.csr_array,
    clause_of_word: Integer[np.ndarray, "entries"],
    settings: TMSettings,
    progress: bool,
) -> Int16[np.ndarray, "word_ids clauses"]:
    """Returns the rows of `data.word_ids`, after training on the new text.

    An old word moves only part of the way to that result: the text's share of its occurrences.
    """
    known = rows.shape[0]
    index, pool = jax.device_put((data.text, finetuning.padded(clause_of_word)))
    settings = settings.for_corpus(data.vocabulary.total)

    def chunk(word_ids: np.ndarray, in_text: np.ndarray, shares: np.ndarray) -> np.ndarray:
        start = rows[word_ids % known].toarray().astype(np.int64) * (word_ids < known)[:, None]
        key = jax.random.fold_in(jax.random.key(settings.seed), word_ids[0])
        arrays = (np.int16(start), in_text, pool)
        learned = np.asarray(_rounds(key, index, *arrays, settings.rounds, settings))
        return np.rint(start + shares[:, None] * (learned.clip(min=0) - start)).astype(np.int16)

    return finetuning.finetune(data, chunk, progress)


@functools.partial(
    jax.jit, static_argnames=("rounds", "settings"), compiler_options=COMPILER_OPTIONS
)
def _rounds(
    key: PRNGKeyArray,
    index: finetuning.FinetuneIndex,
    rows: Int16[Array, "word_ids clauses"],
    in_text: Int[Array, "word_ids"],
    clause_of_word: Integer[Array, "entries"],
    rounds: int,
    settings: TMSettings,
) -> Int16[Array, "word_ids clauses"]:
    half, micro_batch = settings.examples_per_label, pacing.micro_batch(settings)

    def sample(key: PRNGKeyArray, word: Array) -> sampling.Batch:
        drawn = finetuning.examples(key, index, word, half * settings.accumulation, settings.window)
        both = [sampling.entries(each, index.blank).reshape(-1, half) for each in drawn]
        present = jnp.stack(both, axis=-1).reshape(-1, 2 * half)
        return sampling.Batch(present, jnp.arange(2 * half) % 2 == 0)

    def all_rounds(at: Array, rows: Array) -> Array:
        def one_round(rows: Array, number: Array) -> tuple[Array, None]:
            sample_keys, keys = (
                hashed_keys(hashed_keys(key, 2 * number + use), at) for use in (0, 1)
            )
            batches = jax.vmap(sample)(sample_keys, in_text[at])
            sizes = pacing.step_sizes(number, jnp.full(len(at), pacing.EVERY_ROUND), settings)
            rule = weights.weight_feedback
            return weights.learn(
                keys, rows, batches, clause_of_word, settings.margin, sizes, rule, micro_batch
            )[0], None

        return jax.lax.scan(one_round, rows, jnp.arange(rounds))[0]

    return update_rows(all_rounds, rows)
