"""Trains "any of" clauses and their weights on a corpus, round by round."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from tmjax import machine
from tmjax.any_of import clauses, migration, neighbors, sampling, swaps, weights
from tmjax.any_of.machine import State, init
from tmjax.settings import TMSettings
from tmjax.training import BaseTrainer, Job, choose_literals
from wordbase.arrays import map_rows, settled, take, update_rows
from wordbase.runs import loop
from wordbase.runs.loop import Advance
from wordbase.runs.storage import Bundle
from wordbase.sharding import BY_ROW, WHOLE, on_mesh
from wordbase.text.corpus import Corpus

WARM_UP_ROUNDS = 8  # Until then the weights are too noisy to choose literals or rivals by.
_FEWEST_OCCURRENCES = 20  # A rarer word stays alone: so little text cannot show what replaces it.
_TRIAL_EXAMPLES = 48
_TRIAL_BLOCK = 16
_RANDOM_BATCHES = 4  # Every trial of a word shares its votes on random text, so those get more.
_STRETCH_WINDOWS = 15_000_000  # A second or two of work.
_MAX_STRETCH_ROUNDS = 25


class Literals(NamedTuple):
    """Each literal's word and count, and the words of the first ones, which can share a clause."""

    words: Int[Array, "literals"]
    counts: Int[Array, "literals"]
    tested: Int[Array, "tested"]


class Trainer(BaseTrainer):
    """Weights learn in every round, and clauses for `clause_rounds` rounds after the warm-up.

    Each device has some words' weights, and tests some literals. Given the pool, a word's weights
    need nothing from any other, so devices exchange them only while clauses learn.
    """

    SPECS = State(memory=WHOLE, weights=BY_ROW, rivals=BY_ROW)  # type: ignore[arg-type]

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        super().__init__(corpus, settings)
        self._has_own_rounds = settings.rounds is not None
        counts = np.array(self.vocabulary.counts)[self.literal_words]
        tested = self.literal_words[: max(np.sum(counts >= _FEWEST_OCCURRENCES), 1)]
        counts = -(-counts // (counts.sum() // 2**30 + 1))  # Their sum must fit in 32 bits.
        literals = Literals(self.literal_words, np.int32(counts), tested)  # type: ignore[arg-type]
        self.index, self.literals = self.layout.replicate(
            (sampling.build_index(corpus, settings), literals)
        )

    def start(self) -> State:
        words, literals = len(self.vocabulary), len(self.literal_words)
        return init(self._init_key, words, self.settings.clauses, literals)

    def advance(self, state: State, done: int) -> Advance:
        job, key, literals = self.job, self._rounds_key, self.literals
        settings, words = job.settings, job.words
        stretch = _STRETCH_WINDOWS // (words * settings.windows_in_batch)
        until = min(done + min(max(stretch, 1), _MAX_STRETCH_ROUNDS), self.total)
        frozen_from = WARM_UP_ROUNDS + settings.clause_rounds

        def one_round(state: State, number: int) -> tuple[State, Array]:
            if number in (WARM_UP_ROUNDS, frozen_from) and settings.rivals:
                state, _ = _choose_rivals(job, state)
            if number == WARM_UP_ROUNDS < frozen_from:
                state, _ = _choose_candidates(job, state, literals)
            if WARM_UP_ROUNDS <= number < frozen_from:
                state, _ = _clause_round(job, state, key, number, self.index, literals)
            return _weight_round(job, state, key, number, self.index, literals)

        state, means = loop.stretch(one_round, state, range(done, until))
        metrics = machine.metrics(means, state.weights.shape[1])
        examples = until * words * 2 * settings.examples_per_label
        return Advance(state, until, {"examples": examples, **metrics})

    def upgrade(self, checkpoint: Bundle, settings: dict[str, Any]) -> Bundle:
        """The run keeps its clauses and weights. If its clauses are still to learn, they do now."""
        done = checkpoint.facts["done"]
        if WARM_UP_ROUNDS < done < min(WARM_UP_ROUNDS + self.settings.clause_rounds, self.total):
            done = WARM_UP_ROUNDS
        if not self._has_own_rounds:  # Format 1 took more of its narrower rounds by default.
            done = min(done, self.total)
        before = dataclasses.replace(self.settings, common_words=settings["common_words"])
        old_words = choose_literals(self.vocabulary, before)
        counts = np.asarray(self.literals.counts) if done < self.total else None
        state = migration.from_format_1(
            checkpoint.arrays, old_words, self.start(), self.literal_words, counts
        )
        return Bundle(checkpoint.facts | {"done": done}, loop.named_leaves(state))


@on_mesh
def _weight_round(
    job: Job,
    state: State,
    key: PRNGKeyArray,
    number: Array,
    index: sampling.Index,
    literals: Literals,
) -> tuple[State, Float[Array, "3"]]:
    """Gives every word one batch."""
    share, settings = job.layout.share(job.words), job.settings
    words = share.own(jnp.arange(job.words))
    keys = jax.random.split(_round_key(key, number, 0), (job.words, 2))
    pool, size = _pool(job, state, literals), weights.step_size(number)

    def learn(at: Array, row: Array) -> tuple[Array, Array]:
        sample_key, step_key = keys[words[at]]
        batch = sampling.sample(sample_key, index, words[at], state.rivals[at], settings)
        row, info = weights.step(step_key, row, batch, pool, settings.margin, size)
        return row, machine.figures(info, batch.label).mean(axis=1)

    rows, figures = update_rows(learn, state.weights)
    return state._replace(weights=rows), share.join(figures).mean(axis=0)


@on_mesh
def _clause_round(
    job: Job,
    state: State,
    key: PRNGKeyArray,
    number: Array,
    index: sampling.Index,
    literals: Literals,
) -> tuple[State, None]:
    """Gives every automaton one trial, and then each clause at most one new literal."""
    members_key, trials_key = jax.random.split(_round_key(key, number, 1))
    tested = len(literals.tested)
    members = jnp.minimum(clauses.draw_members(members_key, state.memory)[:tested], tested - 1)
    trials = _trials(job, state, trials_key, index, literals, members)
    feedback = swaps.feedback(trials, job.settings.specificity)
    feedback = jnp.pad(feedback, ((0, len(literals.words) - tested), (0, 0)))
    budget = job.settings.literal_budget or len(literals.words)
    memory, sources = clauses.regroup(clauses.step(state.memory, feedback), literals.counts, budget)
    rows, _ = update_rows(lambda _, row: (weights.carry_over(row, sources), None), state.weights)
    return state._replace(memory=memory, weights=rows), None


def _trials(
    job: Job,
    state: State,
    key: PRNGKeyArray,
    index: sampling.Index,
    literals: Literals,
    members: Int[Array, "tested 1+candidates"],
) -> swaps.Trial:
    """Draws a batch around each tested literal, and swaps it with that of each of its `members`."""
    settings, words, width = job.settings, literals.tested, state.weights.shape[1]
    share, keys = job.layout.share(len(words)), jax.random.split(key, len(words) + 1)
    own = share.own(jnp.arange(len(words)))
    rows, pool = job.layout.share(job.words).join(state.weights), _pool(job, state, literals)

    def draw(key: PRNGKeyArray, centers: Array) -> tuple[Array, Array]:
        present = settled(sampling.around(key, index, centers[None], settings.window))
        return present, weights.true_clauses(present, pool, width)

    def batch(literal: Array) -> tuple[Array, Array]:
        present, true = draw(keys[literal], jnp.full(_TRIAL_EXAMPLES, words[literal]))
        holds = present == words[members[literal]][:, None, None]
        return true, holds.any(axis=1).sum(axis=1)

    true, together = share.join(map_rows(batch, own))
    anywhere = jax.random.randint(keys[-1], (_RANDOM_BATCHES * _TRIAL_EXAMPLES,), 0, job.words)
    _, random_true = draw(keys[-1], anywhere)

    def votes(voter: Array, literal: Array) -> Array:
        row = settled(take(rows, words[voter]))  # Copied in order, it misses the cache far less.
        return swaps.votes(row, take(true, literal), settings.margin)

    def all_votes(literal: Array) -> tuple[Array, Array, Array]:
        swapped = jax.vmap(lambda other: votes(literal, other) + votes(other, literal))
        random = swaps.votes(take(rows, words[literal]), random_true, settings.margin)
        return votes(literal, literal), swapped(members[literal]), random // _RANDOM_BATCHES

    on_own, swapped, on_random = share.join(map_rows(all_votes, own, _TRIAL_BLOCK))
    counts = literals.counts[: len(words)]
    return swaps.Trial(
        own=on_own[:, None] + on_own[members],
        swapped=swapped,
        random=on_random[:, None] + on_random[members],
        together=together,
        examples=_TRIAL_EXAMPLES,
        occurrences=jnp.minimum(counts[:, None], counts[members]),
    )


@on_mesh
def _choose_rivals(job: Job, state: State) -> tuple[State, None]:
    words = job.layout.share(job.words).own(jnp.arange(job.words))
    return state._replace(rivals=neighbors.rivals(_sketches(job, state), words)), None


@on_mesh
def _choose_candidates(job: Job, state: State, literals: Literals) -> tuple[State, None]:
    share, sketches = job.layout.share(len(literals.tested)), _sketches(job, state)[literals.tested]
    own = neighbors.candidates(sketches, share.own(jnp.arange(share.total)), clauses.CANDIDATES)
    found = state.memory.candidates.at[: share.total].set(share.join(own))
    return state._replace(memory=dataclasses.replace(state.memory, candidates=found)), None


def _sketches(job: Job, state: State) -> Int[Array, "words sketch"]:
    return job.layout.share(job.words).join(map_rows(neighbors.sketch, state.weights))


def _pool(job: Job, state: State, literals: Literals) -> Int[Array, "entries"]:
    pool = clauses.clause_of_word(state.memory, literals.words, job.words)
    return settled(pool.astype(weights.column_type(state.weights.shape[1])))


def _round_key(key: PRNGKeyArray, number: Array, phase: int) -> PRNGKeyArray:
    """Each round has keys of its own, so that a run can stop after any."""
    return jax.random.fold_in(jax.random.fold_in(key, number), phase)
