"""The phases of the default machine's round, and the schedule that says when each runs.

Every phase is a pure function with the signature of `learner.run_round`.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Int, Int16, Integer, PRNGKeyArray

from tmjax import machine
from tmjax.any_of import clauses, neighbors, pacing, sampling, swaps, weights
from tmjax.any_of.index import AnyOfIndex
from tmjax.any_of.machine import AnyOfState
from tmjax.settings import TMSettings
from wordbase.arrays import fusion_barrier, map_rows, take, update_rows
from wordbase.arrays.randomness import hashed_keys, hashed_randint
from wordbase.arrays.sharding import Shard
from wordbase.training.learner import Metrics

WARM_UP_ROUNDS = 11  # Until then the weights are too noisy to tell which words are similar.
_SECOND_SEARCH = 23  # The round in which hard negatives are chosen again, on the new clauses.
_TESTS = 2  # Of each literal's automata, in a round of swap tests.
_TRIAL_EXAMPLES = 32
_TRIAL_BLOCK = 32
_RANDOM_BATCHES = 2  # Every trial of a word shares its votes on random text, so those get more.


def schedule(number: Any, settings: TMSettings) -> list[tuple[Callable[..., Any], ArrayLike]]:
    """Says what comes before `update_weights`, which ends every round.

    Args:
      number: of the round, from 0. It can be traced.
      settings: say whether clauses learn, and whether there are hard negatives.

    Returns:
      Each phase that a run with these settings has, in order, with whether it is due this round.
    """
    phases: list[tuple[Callable[..., Any], ArrayLike]] = []
    if settings.rivals:
        is_due = (number == WARM_UP_ROUNDS) | (number == _SECOND_SEARCH)
        phases.append((choose_hard_negatives, is_due))
    if settings.clause_rounds:
        phases += [(each, number == WARM_UP_ROUNDS) for each in (choose_candidates, learn_clauses)]
    return phases


def update_weights(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Draws a batch for each word whose turn it is, and learns the word's weights from it."""
    shard = Shard(index.words, devices)
    words, rates = shard.local(jnp.arange(index.words)), shard.local(index.rates)
    earlier, later = (pacing.batches_before(each, rates) for each in (number, number + 1))
    sample_keys, step_keys = (hashed_keys(_round_key(key, number, use), words) for use in (0, 1))
    columns, sizes = clause_of_word(state, index), pacing.step_sizes(number, rates, settings)
    rule, micro_batch = weights.rule_of(settings), pacing.micro_batch(settings)

    def sample(at: Array) -> sampling.Batch:
        return sampling.sample(
            sample_keys[at], index.windows, words[at], state.rivals[at], settings, earlier[at]
        )

    def learn(at: Array, old: tuple[Array, Array]) -> tuple[Array, Array]:
        batches = jax.vmap(sample)(at)
        rows, info = weights.learn(
            step_keys[at], old[0], batches, columns, settings.margin, sizes[at], rule, micro_batch
        )
        return rows, machine.example_metrics(info, batches.label).mean(axis=2).T

    is_due, slots = later > earlier, (2 * settings.window + 2) * settings.windows_in_batch
    rows, by_word = update_rows(learn, (state.weights, jnp.zeros((shard.size, 3))), is_due, slots)
    sums, learners = (each.sum(axis=0) for each in shard.all_gather((by_word, is_due)))
    return state._replace(weights=rows), machine.named_metrics(sums / learners, rows.shape[1])


def learn_clauses(
    key: PRNGKeyArray,
    state: AnyOfState,
    number: Int[ArrayLike, ""],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int = 1,
) -> tuple[AnyOfState, Metrics]:
    """Runs all the rounds of swap tests, and then moves the weights over to the new clauses.

    In each, a clause gains at most one literal. The votes come from the old clauses throughout.
    """
    literals, tested = len(index.literal_words), len(index.tested_words)
    budget = settings.literal_budget or literals
    rows = Shard(index.words, devices).all_gather(state.weights)
    columns = clause_of_word(state, index)

    def test_round(memory: clauses.Memory, key: PRNGKeyArray) -> tuple[clauses.Memory, None]:
        members_key, trials_key = hashed_keys(key, jnp.arange(2))
        tests = clauses.choose_tests(memory, _TESTS, budget)[:tested]
        members = jnp.take_along_axis(clauses.draw_members(members_key, memory)[:tested], tests, 1)
        members = fusion_barrier(jnp.minimum(members, tested - 1))
        trials = _trials(trials_key, rows, columns, members, index, settings, devices)
        moves = swaps.feedback(trials, settings.specificity)[..., None]
        feedback = jnp.sum(moves * (tests[..., None] == jnp.arange(1 + clauses.CANDIDATES)), axis=1)
        memory = clauses.step(memory, jnp.pad(feedback, ((0, literals - tested), (0, 0))))
        return clauses.regroup(memory, budget), None

    keys = hashed_keys(_round_key(key, number, 2), jnp.arange(settings.clause_rounds))
    learned, _ = jax.lax.scan(test_round, state.memory, keys)
    before = dataclasses.replace(learned, clause=state.memory.clause)
    memory, sources = clauses.renumber(before, learned.clause, index.literal_counts)
    carry_over = jax.vmap(lambda _, row: weights.carry_over(row, sources))
    return state._replace(memory=memory, weights=update_rows(carry_over, state.weights)), {}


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
    rows: Int16[Array, "words clauses"],
    columns: Integer[Array, "entries"],
    members: Int[Array, "tested tests"],
    index: AnyOfIndex,
    settings: TMSettings,
    devices: int,
) -> swaps.Trial:
    """Draws a batch around each tested literal, and swaps it with that of each of its `members`."""
    words, width = index.tested_words, rows.shape[1]

    def batch(center: Array, key: PRNGKeyArray, others: Array) -> tuple[Array, Array]:
        present = sampling.around(key, index.windows, center[None], settings.window)
        holds = (present := fusion_barrier(present)) == others[:, None, None]
        return weights.true_clauses(present, columns, width), holds.any(axis=1).sum(axis=1)

    # The last batches are of random text.
    count = len(words) + _RANDOM_BATCHES
    shard, keys = Shard(count, devices), hashed_keys(key, jnp.arange(count))
    anywhere = hashed_randint(
        hashed_keys(key, count), index.words, (_RANDOM_BATCHES, _TRIAL_EXAMPLES)
    )
    centers = jnp.vstack([jnp.tile(words[:, None], _TRIAL_EXAMPLES), anywhere])
    true, together = shard.all_gather(
        map_rows(
            lambda at: batch(centers[at], keys[at], words[members[at]]),
            shard.local(jnp.arange(count)),
        )
    )

    def votes(voter: Array, batches: Array) -> Array:
        # Copying the row in order first saves many cache misses.
        row = fusion_barrier(take(rows, words[voter]))
        return jax.vmap(lambda at: swaps.votes(row, take(true, at), settings.margin))(batches)

    def all_votes(literal: Array) -> tuple[Array, Array, Array]:
        others = members[literal]
        own = votes(literal, jnp.hstack([literal, others, jnp.arange(len(words), count)]))
        theirs = jax.vmap(votes, (0, None))(others, literal[None])[:, 0]
        return own[0], own[1 : 1 + _TESTS] + theirs, own[1 + _TESTS :].sum() // _RANDOM_BATCHES

    shard = Shard(len(words), devices)
    local = shard.local(jnp.arange(len(words)))
    on_own, swapped, on_random = shard.all_gather(map_rows(all_votes, local, _TRIAL_BLOCK))
    counts = index.literal_counts[: len(words)]
    return swaps.Trial(
        own=on_own[:, None] + on_own[members],
        swapped=swapped,
        random=on_random[:, None] + on_random[members],
        together=together[: len(words)],
        examples=_TRIAL_EXAMPLES,
        occurrences=jnp.minimum(counts[:, None], counts[members]),
    )


def _sketches(state: AnyOfState, shard: Shard) -> Int[Array, "words sketch"]:
    return shard.all_gather(
        map_rows(lambda at: neighbors.sketch(take(state.weights, at)), jnp.arange(shard.size))
    )


def _round_key(key: PRNGKeyArray, number: Int[ArrayLike, ""], use: int) -> PRNGKeyArray:
    """Each round has keys of its own, so that a run can stop after any."""
    return hashed_keys(hashed_keys(key, number), use)
