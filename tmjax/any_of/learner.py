"""The default machine, behind the interface that all learners have."""

import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, PRNGKeyArray

from tmjax.any_of import machine, rounds, sampling, weights
from tmjax.any_of.index import AnyOfIndex
from tmjax.any_of.machine import AnyOfState
from tmjax.any_of.sampling import Batch
from tmjax.machine import Info
from tmjax.settings import TMSettings
from wordbase.training.learner import Metrics


def init(key: PRNGKeyArray, index: AnyOfIndex, settings: TMSettings) -> AnyOfState:
    """Makes an untrained machine, with a clause for each literal and weights of zero.

    Args:
      key: unused, because the start is the same for every seed.
      index: from `build_index`.
      settings: those given to `build_index`.

    Returns:
      The state before the first step.
    """
    return machine.init(key, index.words, settings.clauses, len(index.literal_words))


def sample(key: PRNGKeyArray, state: AnyOfState, index: AnyOfIndex, settings: TMSettings) -> Batch:
    """Draws a batch of windows for every word.

    With the default settings that is up to 33 kB for each word. `run_round` draws the batches a
    block of words at a time, and never holds them all.

    Args:
      key: decides the windows.
      state: gives each word's hard negatives.
      index: from `build_index`.
      settings: give `batch_size`, `window` and `accumulation`.

    Returns:
      A `sampling.Batch` whose fields have a leading axis of words.
    """

    def one(key: PRNGKeyArray, word: Array, hard_negatives: Array) -> Batch:
        return sampling.sample(key, index.windows, word, hard_negatives, settings)

    return jax.vmap(one)(jax.random.split(key, index.words), jnp.arange(index.words), state.rivals)


def step(
    key: PRNGKeyArray, state: AnyOfState, batch: Batch, index: AnyOfIndex, settings: TMSettings
) -> tuple[AnyOfState, Info]:
    """Learns every word's weights from its batch, by `weights.step` (equation 7 of the paper).

    The clauses stay as they are. They learn in `run_round`, from examples of their own.

    Args:
      key: decides which examples give feedback.
      state: from `init`, or the last step or round.
      batch: from `sample`.
      index: from `build_index`.
      settings: give the margin T and the `rule`.

    Returns:
      The next state, and the old state's votes on each word's examples.
    """
    columns = rounds.clause_of_word(state, index)
    learn = functools.partial(
        weights.step, clause_of_word=columns, margin=settings.margin, rule=weights.rule_of(settings)
    )
    rows, info = jax.vmap(learn)(jax.random.split(key, index.words), state.weights, batch)
    return state._replace(weights=rows), info


def run_round(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Runs one round of `train`: what `rounds.schedule` has for it, and then some words' batches.

    Args:
      key: the same for all the rounds of a run.
      state: from `init` or the last round.
      number: of this round, from 0. It can be traced.
      index: from `build_index`.
      settings: those given to `build_index`. `train` first applies `TMSettings.for_corpus`.
      devices: inside a `jax.shard_map`, how many devices the words are divided among.

    Returns:
      The next state, and the round's mean `accuracy`, `firing_rate` and `absolute_votes`.
    """
    for phase, is_due in rounds.schedule(number, settings):
        run = functools.partial(
            phase, key, number=number, index=index, settings=settings, devices=devices
        )
        state, _ = jax.lax.cond(is_due, run, lambda state: (state, {}), state)
    return rounds.update_weights(key, state, number, index, settings, devices)
