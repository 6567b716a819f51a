"""Trains "any of" clauses and their weights on a corpus, round by round."""

import dataclasses
import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from tmjax import machine
from tmjax.any_of import clauses, rivals, sampling, weights
from tmjax.any_of.machine import State, init
from tmjax.settings import TMSettings
from tmjax.training import BaseTrainer
from wordbase.arrays import COMPILER_OPTIONS, update_rows
from wordbase.runs.loop import Advance
from wordbase.text.corpus import Corpus

WARM_UP_ROUNDS = 8  # Until then the weights are too noisy to choose literals or rivals by.
_STRETCH_WINDOWS = 40_000_000  # A second or two of work.
_MAX_STRETCH_ROUNDS = 25
_BLOCK = 64  # Words whose weights stay in the cache together.

_jit = functools.partial(jax.jit, compiler_options=COMPILER_OPTIONS)


class Trainer(BaseTrainer):
    """Weights learn in every round, and clauses for `clause_rounds` rounds after the warm-up."""

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        super().__init__(corpus, settings)
        self.index = sampling.build_index(corpus, settings)

    def start(self) -> State:
        words, literals = len(self.vocabulary), len(self.literal_words)
        return init(self._init_key, words, self.settings.clauses, literals)

    def advance(self, state: State, done: int) -> Advance:
        words = len(self.vocabulary)
        stretch = _STRETCH_WINDOWS // (words * self.settings.batch_size)
        until = min(done + min(max(stretch, 1), _MAX_STRETCH_ROUNDS), self.total)
        # Runs that differ only in these share their compiled code.
        settings = dataclasses.replace(self.settings, seed=0, rounds=1, checkpoint_seconds=0)
        frozen_from = WARM_UP_ROUNDS + settings.clause_rounds
        pool = _clause_of_word(state.memory, self.literal_words, words)
        figures = []
        for number in range(done, until):
            key = jax.random.fold_in(self._rounds_key, number)
            if number in (WARM_UP_ROUNDS, frozen_from) and settings.rivals:
                state = state._replace(rivals=_choose_rivals(state.weights))
            if WARM_UP_ROUNDS <= number < frozen_from:
                state = _clause_round(key, state, self.index, pool, self.literal_words, settings)
                pool = _clause_of_word(state.memory, self.literal_words, words)
            state, means = _weight_round(key, state, self.index, pool, settings)
            figures.append(means)
        metrics = machine.metrics(sum(figures) / len(figures), state.memory.shape[1])
        examples = until * words * 2 * settings.examples_per_label
        return Advance(state, until, {"examples": examples, **metrics})


_choose_rivals = _jit(rivals.choose)
_clause_of_word = _jit(clauses.clause_of_word, static_argnames="words")


@functools.partial(_jit, static_argnames="settings", donate_argnames="state")
def _weight_round(
    key: PRNGKeyArray,
    state: State,
    index: sampling.Index,
    pool: Int[Array, "words+1"],
    settings: TMSettings,
) -> tuple[State, Float[Array, "3"]]:
    """Gives every word one batch."""
    keys = jax.random.split(jax.random.fold_in(key, 0), (len(state.weights), 2))

    def learn(word: Array, row: Array) -> tuple[Array, Array]:
        sample_key, step_key = keys[word]
        batch = sampling.sample(sample_key, index, word, state.rivals[word], settings)
        row, info = weights.step(step_key, row, batch, pool, settings.margin)
        return row, machine.figures(info, batch.label).mean(axis=1)

    rows, figures = update_rows(learn, state.weights, _BLOCK)
    return state._replace(weights=rows), figures.mean(axis=0)


@functools.partial(_jit, static_argnames="settings", donate_argnames="state")
def _clause_round(
    key: PRNGKeyArray,
    state: State,
    index: sampling.Index,
    pool: Int[Array, "words+1"],
    literal_words: Int[Array, "literals"],
    settings: TMSettings,
) -> State:
    """Gives every literal one batch, and then each clause at most one new literal."""
    words, width = state.weights.shape
    keys = jax.random.split(jax.random.fold_in(key, 1), (len(literal_words), 2))
    links = jax.lax.map(clauses.strongest_links, state.weights, batch_size=_BLOCK)
    links = jnp.pad(links, ((0, 1), (0, 0)), constant_values=width)
    has_room = jnp.bincount(pool, length=width + 1)[:-1] < (settings.literal_budget or words)

    def learn(literal: Array, positions: Array) -> tuple[Array, Array]:
        word = literal_words[literal]
        sample_key, step_key = keys[literal]
        batch = sampling.sample(sample_key, index, word, state.rivals[word], settings)
        return clauses.step(step_key, positions, batch, links, settings.specificity)

    return state._replace(memory=clauses.admit(*update_rows(learn, state.memory, _BLOCK), has_room))
