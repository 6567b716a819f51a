"""Trains "any of" clauses and their weights on a corpus, round by round."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from tmjax import machine
from tmjax.any_of import clauses, rivals, sampling, weights
from tmjax.any_of.machine import State, init
from tmjax.settings import TMSettings
from tmjax.training import BaseTrainer, Job
from wordbase.arrays import map_rows, update_rows
from wordbase.runs import loop
from wordbase.runs.loop import Advance
from wordbase.sharding import BY_ROW, on_mesh
from wordbase.text.corpus import Corpus

WARM_UP_ROUNDS = 8  # Until then the weights are too noisy to choose literals or rivals by.
_STRETCH_WINDOWS = 40_000_000  # A second or two of work.
_MAX_STRETCH_ROUNDS = 25


class Trainer(BaseTrainer):
    """Weights learn in every round, and clauses for `clause_rounds` rounds after the warm-up.

    Each device has some words and some literals. Given the pool, a word's weights need nothing
    from any other, so devices share only each literal's clause and each word's links and rivals.
    """

    SPECS = BY_ROW

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        super().__init__(corpus, settings)
        self.index, self._literals = self.layout.replicate(
            (sampling.build_index(corpus, settings), self.literal_words)
        )

    def start(self) -> State:
        words, literals = len(self.vocabulary), len(self.literal_words)
        return init(self._init_key, words, self.settings.clauses, literals)

    def advance(self, state: State, done: int) -> Advance:
        words = len(self.vocabulary)
        stretch = _STRETCH_WINDOWS // (words * self.settings.batch_size)
        until = min(done + min(max(stretch, 1), _MAX_STRETCH_ROUNDS), self.total)
        job, settings, key = self.job, self.settings, self._rounds_key
        frozen_from = WARM_UP_ROUNDS + settings.clause_rounds
        state, pool = _pool(job, state, self._literals)

        def one_round(state: State, number: int) -> tuple[State, Array]:
            nonlocal pool
            if number in (WARM_UP_ROUNDS, frozen_from) and settings.rivals:
                state, _ = _choose_rivals(job, state)
            if WARM_UP_ROUNDS <= number < frozen_from:
                state, _ = _clause_round(job, state, key, number, self.index, pool, self._literals)
                state, pool = _pool(job, state, self._literals)
            return _weight_round(job, state, key, number, self.index, pool)

        state, means = loop.stretch(one_round, state, range(done, until))
        metrics = machine.metrics(means, state.memory.shape[1])
        examples = until * words * 2 * settings.examples_per_label
        return Advance(state, until, {"examples": examples, **metrics})


@on_mesh
def _choose_rivals(job: Job, state: State) -> tuple[State, None]:
    return state._replace(rivals=rivals.choose(state.weights, job.layout.share(job.words))), None


@on_mesh
def _pool(
    job: Job, state: State, literal_words: Int[Array, "literals"]
) -> tuple[State, Int[Array, "words+1"]]:
    share = job.layout.share(len(literal_words))
    return state, clauses.clause_of_word(state.memory, literal_words, job.words, share)


@on_mesh
def _weight_round(
    job: Job,
    state: State,
    key: PRNGKeyArray,
    number: Array,
    index: sampling.Index,
    pool: Int[Array, "words+1"],
) -> tuple[State, Float[Array, "3"]]:
    """Gives every word one batch."""
    share, settings = job.layout.share(job.words), job.settings
    words, keys = share.own(jnp.arange(job.words)), _keys(key, number, 0, job.words)

    def learn(at: Array, row: Array) -> tuple[Array, Array]:
        sample_key, step_key = keys[words[at]]
        batch = sampling.sample(sample_key, index, words[at], state.rivals[at], settings)
        row, info = weights.step(step_key, row, batch, pool, settings.margin)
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
    pool: Int[Array, "words+1"],
    literal_words: Int[Array, "literals"],
) -> tuple[State, None]:
    """Gives every literal one batch, and then each clause at most one new literal."""
    settings, width = job.settings, state.weights.shape[1]
    of_words, share = job.layout.share(job.words), job.layout.share(len(literal_words))
    literals, keys = share.own(jnp.arange(share.total)), _keys(key, number, 1, share.total)
    links, all_rivals = of_words.join(
        (map_rows(clauses.strongest_links, state.weights), state.rivals)
    )
    links = jnp.pad(links, ((0, 1), (0, 0)), constant_values=width)
    has_room = jnp.bincount(pool, length=width + 1)[:-1] < (settings.literal_budget or job.words)

    def learn(at: Array, positions: Array) -> tuple[Array, Array]:
        word = literal_words[literals[at]]
        sample_key, step_key = keys[literals[at]]
        batch = sampling.sample(sample_key, index, word, all_rivals[word], settings)
        return clauses.step(step_key, positions, batch, links, settings.specificity)

    memory = clauses.admit(*update_rows(learn, state.memory), has_room, share)
    return state._replace(memory=memory), None


def _keys(key: PRNGKeyArray, number: Array, phase: int, count: int) -> PRNGKeyArray:
    """Two keys for each word or literal in a round, so that a run can stop after any."""
    return jax.random.split(jax.random.fold_in(jax.random.fold_in(key, number), phase), (count, 2))
