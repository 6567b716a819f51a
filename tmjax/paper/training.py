"""Trains the paper's machine on a corpus, round by round."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from tmjax import machine
from tmjax.machine import Hyperparameters, Info, State
from tmjax.paper import batched, exact, sampling
from tmjax.settings import TMSettings
from tmjax.training import BaseTrainer, Job
from wordbase.errors import InputError
from wordbase.runs import loop
from wordbase.runs.loop import Advance
from wordbase.runs.settings import INT32_MAX
from wordbase.sharding import BY_COLUMN, on_mesh
from wordbase.text.corpus import Corpus

Step = Callable[..., tuple[State, Info]]

_STEPS: dict[str, Step] = {"batched": batched.step, "exact": exact.step}
_STRETCH_EXAMPLES = {"batched": 100_000, "exact": 2_000}  # About a second's work.
_MAX_STRETCH_ROUNDS = 100


class Trainer(BaseTrainer):
    """In each round every word is the target of one example. Each device has some clauses."""

    SPECS = BY_COLUMN

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        super().__init__(corpus, settings)
        index = sampling.build_index(corpus, self.literal_words)
        self._seeds = choose_seeds(index, settings) if settings.seeded else None
        self.index = self.layout.replicate(index)

    def start(self) -> State:
        sizes = (len(self.vocabulary), self.settings.clauses, len(self.literal_words))
        return machine.init(self._init_key, *sizes, self._seeds)

    def advance(self, state: State, done: int) -> Advance:
        settings = self.settings
        stretch = _STRETCH_EXAMPLES[settings.step] // len(self.vocabulary)
        until = min(done + min(max(stretch, 1), _MAX_STRETCH_ROUNDS), self.total)
        _refuse_overflow(state, done, until)
        state, means = loop.stretch(
            lambda state, number: _round(self.job, state, self._rounds_key, number, self.index),
            state,
            range(done, until),
        )
        metrics = machine.metrics(means, settings.clauses)
        return Advance(state, until, {"examples": until * len(self.vocabulary), **metrics})


def choose_seeds(index: sampling.Index, settings: TMSettings) -> Int[np.ndarray, "seeds"]:
    """The literals that can stay in a clause, which settles at firing on 1/(s+1) of examples."""
    rates = sampling.presence_rates(index, settings.accumulation)
    lasting = np.flatnonzero(rates >= 1 / (settings.specificity + 1))
    return (lasting if len(lasting) else np.arange(len(rates)))[: settings.clauses][::-1]


@on_mesh
def _round(
    job: Job, state: State, key: PRNGKeyArray, number: Array, index: sampling.Index
) -> tuple[State, Float[Array, "3"]]:
    """Each round has its own key, so a run can stop after any."""
    layout, settings, words = job
    hyper = Hyperparameters(settings.margin, settings.specificity, settings.literal_budget)
    step, share = _STEPS[settings.step], layout.share(settings.clauses)

    def learn(state: State, keyed: tuple[PRNGKeyArray, Array]) -> tuple[State, Array]:
        sample_key, step_key = jax.random.split(keyed[0])
        batch = sampling.sample(sample_key, index, keyed[1], settings.accumulation)
        state, info = step(step_key, state, batch, hyper, share=share)
        return state, jnp.sum(machine.figures(info, batch.label) * (batch.target < words), axis=1)

    order_key, batches_key = jax.random.split(jax.random.fold_in(key, number))
    targets = sampling.shuffled_targets(order_key, words, settings.windows_in_batch)
    state, sums = jax.lax.scan(learn, state, (jax.random.split(batches_key, len(targets)), targets))
    return state, sums.sum(axis=0) / words


def _refuse_overflow(state: State, done: int, until: int) -> None:
    """A weight moves by at most 1 a round, and a vote is a sum of weights."""
    limit = INT32_MAX // state.weights.shape[1]
    if until >= limit and int(abs(state.weights).max()) + until - done >= limit:
        raise InputError(
            f"After {done:,} rounds a vote could overflow 32 bits. Set rounds={done} to keep "
            "the model as it is."
        )
