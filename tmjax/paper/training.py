"""Trains the paper's machine on a corpus, round by round."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from tmjax import machine
from tmjax.machine import Hyperparameters, Info, State
from tmjax.paper import batched, exact, sampling
from tmjax.settings import TMSettings
from tmjax.training import BaseTrainer
from wordbase.arrays import COMPILER_OPTIONS
from wordbase.errors import InputError
from wordbase.runs.loop import Advance
from wordbase.runs.settings import INT32_MAX
from wordbase.text.corpus import Corpus

Step = Callable[..., tuple[State, Info]]

_STEPS: dict[str, Step] = {"batched": batched.step, "exact": exact.step}
_STRETCH_EXAMPLES = {"batched": 100_000, "exact": 2_000}  # About a second's work.
_MAX_STRETCH_ROUNDS = 100


class Trainer(BaseTrainer):
    """In each round every word is the target of one example."""

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        super().__init__(corpus, settings)
        self.index = sampling.build_index(corpus, self.literal_words)

    def start(self) -> State:
        settings = self.settings
        seeds = choose_seeds(self.index, settings) if settings.seeded else None
        sizes = (len(self.vocabulary), settings.clauses, len(self.literal_words))
        return machine.init(self._init_key, *sizes, seeds)

    def advance(self, state: State, done: int) -> Advance:
        settings = self.settings
        stretch = _STRETCH_EXAMPLES[settings.step] // len(self.vocabulary)
        until = min(done + min(max(stretch, 1), _MAX_STRETCH_ROUNDS), self.total)
        _refuse_overflow(state, done, until)
        hyper = Hyperparameters(settings.margin, settings.specificity, settings.literal_budget)
        shape = (_STEPS[settings.step], settings.batch_size, settings.accumulation)
        state, means = _rounds(self._rounds_key, state, self.index, hyper, done, until, *shape)
        metrics = machine.metrics(means, settings.clauses)
        return Advance(state, until, {"examples": until * len(self.vocabulary), **metrics})


def choose_seeds(index: sampling.Index, settings: TMSettings) -> Int[np.ndarray, "seeds"]:
    """The literals that can stay in a clause, which settles at firing on 1/(s+1) of examples."""
    rates = sampling.presence_rates(index, settings.accumulation)
    lasting = np.flatnonzero(rates >= 1 / (settings.specificity + 1))
    return (lasting if len(lasting) else np.arange(len(rates)))[: settings.clauses][::-1]


@functools.partial(
    jax.jit,
    static_argnames=("step", "batch_size", "accumulation"),
    donate_argnames="state",
    compiler_options=COMPILER_OPTIONS,
)
def _rounds(
    key: PRNGKeyArray,
    state: State,
    index: sampling.Index,
    hyper: Hyperparameters,
    first: int,
    last: int,
    step: Step,
    batch_size: int,
    accumulation: int,
) -> tuple[State, Float[Array, "3"]]:
    """Runs rounds `first` to `last`. Each has its own key, so a run can stop after any."""
    words = len(state.weights)

    def learn(state: State, keyed: tuple[PRNGKeyArray, Array]) -> tuple[State, Array]:
        sample_key, step_key = jax.random.split(keyed[0])
        batch = sampling.sample(sample_key, index, keyed[1], accumulation)
        state, info = step(step_key, state, batch, hyper)
        return state, jnp.sum(machine.figures(info, batch.label) * (batch.target < words), axis=1)

    def one_round(number: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        order_key, batches_key = jax.random.split(jax.random.fold_in(key, number))
        targets = sampling.shuffled_targets(order_key, words, batch_size)
        keys = jax.random.split(batches_key, len(targets))
        state, sums = jax.lax.scan(learn, carry[0], (keys, targets))
        return state, carry[1] + sums.sum(axis=0)

    state, sums = jax.lax.fori_loop(first, last, one_round, (state, jnp.zeros(3, jnp.float32)))
    return state, sums / (words * (last - first))


def _refuse_overflow(state: State, done: int, until: int) -> None:
    """A weight moves by at most 1 a round, and a vote is a sum of weights."""
    limit = INT32_MAX // state.weights.shape[1]
    if until >= limit and int(abs(state.weights).max()) + until - done >= limit:
        raise InputError(
            f"After {done:,} rounds a vote could overflow 32 bits. Set rounds={done} to keep "
            "the model as it is."
        )
