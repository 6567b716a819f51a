"""Trains a Tsetlin Machine on a corpus, round by round."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from tmjax import batched, exact, machine, sampling
from tmjax.machine import Hyperparameters, Info, State
from tmjax.model import Model
from tmjax.settings import TMSettings
from wordbase.arrays import COMPILER_OPTIONS
from wordbase.errors import InputError
from wordbase.runs.loop import Advance
from wordbase.runs.settings import INT32_MAX
from wordbase.text.corpus import Corpus
from wordbase.text.vocabulary import Vocabulary

Step = Callable[..., tuple[State, Info]]

_STEPS: dict[str, Step] = {"batched": batched.step, "exact": exact.step}
_STRETCH_EXAMPLES = {"batched": 100_000, "exact": 2_000}  # About a second's work.
_MAX_STRETCH_ROUNDS = 100


class Trainer:
    """Learns clauses and weights for `clause_rounds` rounds, and then the weights alone."""

    unit = "rounds"

    def __init__(self, corpus: Corpus, settings: TMSettings) -> None:
        self.settings = settings
        self.total = settings.rounds
        self.vocabulary = corpus.vocabulary
        self.literal_words = choose_literals(corpus.vocabulary, settings)
        self.index = sampling.build_index(corpus, self.literal_words)
        self._init_key, self._rounds_key = jax.random.split(jax.random.key(settings.seed))

    def start(self) -> State:
        settings = self.settings
        seeds = choose_seeds(self.index, settings) if settings.seeded else None
        sizes = (len(self.vocabulary), settings.clauses, len(self.literal_words))
        return machine.init(self._init_key, *sizes, seeds)

    def advance(self, state: State, done: int) -> Advance:
        settings = self.settings
        stretch = _STRETCH_EXAMPLES[settings.step] // len(self.vocabulary)
        until = min(done + min(max(stretch, 1), _MAX_STRETCH_ROUNDS), settings.rounds)
        if done < settings.clause_rounds:
            step, until = _STEPS[settings.step], min(until, settings.clause_rounds)
        else:
            step = batched.weight_step
            if done == settings.clause_rounds:
                state = machine.drop_loose_literals(state)
        _refuse_overflow(state, done, until)
        hyper = Hyperparameters(settings.margin, settings.specificity, settings.literal_budget)
        shape = (step, settings.batch_size, settings.accumulation)
        state, means = _rounds(self._rounds_key, state, self.index, hyper, done, until, *shape)
        metrics = {name: round(float(mean), 4) for name, mean in means.items()}
        return Advance(state, until, {"examples": until * len(self.vocabulary), **metrics})

    def model(self, state: State) -> Model:
        return Model.from_state(state, self.vocabulary, self.literal_words, self.settings)


def choose_literals(vocabulary: Vocabulary, settings: TMSettings) -> Int[np.ndarray, "literals"]:
    """The user's `literal_words`, or else the most frequent words after the `common_words`."""
    if not settings.literal_words:
        first = min(settings.common_words, len(vocabulary) // 10)
        return np.arange(len(vocabulary), dtype=np.int32)[first : first + settings.literals]
    found = [vocabulary.id(word) for word in settings.literal_words if word in vocabulary]
    if not found:
        raise InputError("None of the `literal_words` occurs in the corpus. Check their spelling.")
    return np.unique(found).astype(np.int32)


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
) -> tuple[State, dict[str, Float[Array, ""]]]:
    """Runs rounds `first` to `last`. Each has its own key, so a run can stop after any."""
    words, clauses = state.weights.shape

    def learn(state: State, keyed: tuple[PRNGKeyArray, Array]) -> tuple[State, Array]:
        sample_key, step_key = jax.random.split(keyed[0])
        batch = sampling.sample(sample_key, index, keyed[1], accumulation)
        state, info = step(step_key, state, batch, hyper)
        figures = jnp.stack([(info.votes >= 0) == batch.label, info.fired, abs(info.votes)])
        return state, jnp.sum(figures * (batch.target < words), axis=1, dtype=jnp.float32)

    def one_round(number: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        order_key, batches_key = jax.random.split(jax.random.fold_in(key, number))
        targets = sampling.shuffled_targets(order_key, words, batch_size)
        keys = jax.random.split(batches_key, len(targets))
        state, sums = jax.lax.scan(learn, carry[0], (keys, targets))
        return state, carry[1] + sums.sum(axis=0)

    state, sums = jax.lax.fori_loop(first, last, one_round, (state, jnp.zeros(3, jnp.float32)))
    accuracy, fired, votes = sums / (words * (last - first))
    return state, {"accuracy": accuracy, "firing_rate": fired / clauses, "absolute_votes": votes}


def _refuse_overflow(state: State, done: int, until: int) -> None:
    """A weight moves by at most 1 a round, and a vote is a sum of weights."""
    limit = INT32_MAX // state.weights.shape[1]
    if until >= limit and int(abs(state.weights).max()) + until - done >= limit:
        raise InputError(
            f"After {done:,} rounds a vote could overflow 32 bits. Set rounds={done} to keep "
            "the model as it is."
        )
