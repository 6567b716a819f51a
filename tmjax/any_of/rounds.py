"""The phases of the default machine's round, and the schedule that says when each runs.

Every phase is a pure function with the signature of `learner.run_round`.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, Integer, PRNGKeyArray

from tmjax import machine
from tmjax.any_of import clauses, neighbors, sampling, swaps, weights
from tmjax.any_of.index import AnyOfIndex
from tmjax.any_of.machine import AnyOfState
from tmjax.settings import TMSettings
from wordbase.arrays import fusion_barrier, map_rows, take, update_rows
from wordbase.arrays.sharding import Shard
from wordbase.training.learner import Metrics

WARM_UP_ROUNDS = 8  # Until then the weights are too noisy to tell which words are similar.
_TRIAL_EXAMPLES = 48
_TRIAL_BLOCK = 16
_RANDOM_BATCHES = 4  # Every trial of a word shares its votes on random text, so those get more.


def schedule(number: Any, settings: TMSettings) -> list[tuple[Callable[..., Any], ArrayLike]]:
    """Says what comes before `update_weights`, which ends every round.

    Args:
      number: of the round, from 0. It can be traced.
      settings: give `clause_rounds`, and whether there are hard negatives.

    Returns:
      Each phase that a run with these settings has, in order, with whether it is due this round.
    """
    start, stop = WARM_UP_ROUNDS, WARM_UP_ROUNDS + settings.clause_rounds
    phases: list[tuple[Callable[..., Any], ArrayLike]] = []
    if settings.rivals:
        phases.append((choose_hard_negatives, (number == start) | (number == stop)))
    if settings.clause_rounds:
        phases.append((choose_candidates, number == start))
        phases.append((update_clauses, (number >= start) & (number < stop)))
    return phases


def update_weights(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Draws one batch for every word, and learns the word's weights from it."""
    shard = Shard(index.words, devices)
    words = shard.local(jnp.arange(index.words))
    keys = jax.random.split(_round_key(key, number, 0), (index.words, 2))
    columns, size = clause_of_word(state, index), weights.step_size(number)
    rule = weights.rule_of(settings)

    def learn(at: Array, row: Array) -> tuple[Array, Array]:
        sample_key, step_key = keys[words[at]]
        batch = sampling.sample(sample_key, index.windows, words[at], state.rivals[at], settings)
        row, info = weights.step(step_key, row, batch, columns, settings.margin, size, rule)
        return row, machine.example_metrics(info, batch.label).mean(axis=1)

    rows, by_word = update_rows(learn, state.weights)
    metrics = machine.named_metrics(shard.all_gather(by_word).mean(axis=0), rows.shape[1])
    return state._replace(weights=rows), metrics


def update_clauses(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Gives every automaton one swap test, and then each clause at most one new literal."""
    members_key, trials_key = jax.random.split(_round_key(key, number, 1))
    literals, tested = len(index.literal_words), len(index.tested_words)
    members = jnp.minimum(clauses.draw_members(members_key, state.memory)[:tested], tested - 1)
    trials = _trials(trials_key, state, members, index, settings, devices)
    feedback = swaps.feedback(trials, settings.specificity)
    memory = clauses.step(state.memory, jnp.pad(feedback, ((0, literals - tested), (0, 0))))
    budget = settings.literal_budget or literals
    memory, sources = clauses.regroup(memory, index.literal_counts, budget)
    rows, _ = update_rows(lambda _, row: (weights.carry_over(row, sources), None), state.weights)
    return state._replace(memory=memory, weights=rows), {}


def choose_hard_negatives(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Gives every word, as its hard negatives, the words whose weights are most like its own."""
    shard = Shard(index.words, devices)
    words = shard.local(jnp.arange(index.words))
    return state._replace(rivals=neighbors.hard_negatives(_sketches(state, shard), words)), {}


def choose_candidates(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Gives every tested literal the few similar literals whose clauses it may join."""
    shard = Shard(len(index.tested_words), devices)
    sketches = _sketches(state, Shard(index.words, devices))[index.tested_words]
    local = neighbors.candidates(sketches, shard.local(jnp.arange(shard.total)), clauses.CANDIDATES)
    found = state.memory.candidates.at[: shard.total].set(shard.all_gather(local))
    return state._replace(memory=dataclasses.replace(state.memory, candidates=found)), {}


def clause_of_word(state: AnyOfState, index: AnyOfIndex) -> Integer[Array, "entries"]:
    """Returns `clauses.clause_of_word` for a state, in the narrowest type that holds it."""
    columns = clauses.clause_of_word(state.memory, index.literal_words, index.words)
    return fusion_barrier(columns.astype(weights.column_type(state.weights.shape[1])))


def _trials(
    key: PRNGKeyArray,
    state: AnyOfState,
    members: Int[Array, "tested automata"],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int,
) -> swaps.Trial:
    """Draws a batch around each tested literal, and swaps it with that of each of its `members`."""
    words, width = index.tested_words, state.weights.shape[1]
    shard, keys = Shard(len(words), devices), jax.random.split(key, len(words) + 1)
    local = shard.local(jnp.arange(len(words)))
    rows = Shard(index.words, devices).all_gather(state.weights)
    columns = clause_of_word(state, index)

    def draw(key: PRNGKeyArray, centers: Array) -> tuple[Array, Array]:
        present = fusion_barrier(
            sampling.around(key, index.windows, centers[None], settings.window)
        )
        return present, weights.true_clauses(present, columns, width)

    def batch(literal: Array) -> tuple[Array, Array]:
        present, true = draw(keys[literal], jnp.full(_TRIAL_EXAMPLES, words[literal]))
        holds = present == words[members[literal]][:, None, None]
        return true, holds.any(axis=1).sum(axis=1)

    true, together = shard.all_gather(map_rows(batch, local))
    anywhere = jax.random.randint(keys[-1], (_RANDOM_BATCHES * _TRIAL_EXAMPLES,), 0, index.words)
    _, random_true = draw(keys[-1], anywhere)

    def votes(voter: Array, literal: Array) -> Array:
        # Copying the row in order first saves many cache misses.
        row = fusion_barrier(take(rows, words[voter]))
        return swaps.votes(row, take(true, literal), settings.margin)

    def all_votes(literal: Array) -> tuple[Array, Array, Array]:
        swapped = jax.vmap(lambda other: votes(literal, other) + votes(other, literal))
        random = swaps.votes(take(rows, words[literal]), random_true, settings.margin)
        return votes(literal, literal), swapped(members[literal]), random // _RANDOM_BATCHES

    on_own, swapped, on_random = shard.all_gather(map_rows(all_votes, local, _TRIAL_BLOCK))
    counts = index.literal_counts[: len(words)]
    return swaps.Trial(
        own=on_own[:, None] + on_own[members],
        swapped=swapped,
        random=on_random[:, None] + on_random[members],
        together=together,
        examples=_TRIAL_EXAMPLES,
        occurrences=jnp.minimum(counts[:, None], counts[members]),
    )


def _sketches(state: AnyOfState, shard: Shard) -> Int[Array, "words sketch"]:
    return shard.all_gather(map_rows(neighbors.sketch, state.weights))


def _round_key(key: PRNGKeyArray, number: Int[ArrayLike, ""], phase: int) -> PRNGKeyArray:
    """Each round has keys of its own, so that a run can stop after any."""
    return jax.random.fold_in(jax.random.fold_in(key, number), phase)
