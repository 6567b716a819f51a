"""Trains FIRE on a corpus."""

import dataclasses
import functools
import math

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, PRNGKeyArray

from firejax import learning, optimizers, sampling
from firejax.learning import Info, State
from firejax.model import Model
from firejax.network import Fire
from firejax.settings import FireSettings
from wordbase.arrays import COMPILER_OPTIONS
from wordbase.errors import InputError
from wordbase.runs.loop import Advance
from wordbase.text.corpus import Corpus

_STRETCH_PAIRS = 4_000_000
_MAX_STRETCH_UPDATES = 250
_SPECTRAL_SPREAD = 0.3


class Trainer:
    unit = "pairs"

    def __init__(self, corpus: Corpus, settings: FireSettings) -> None:
        self.settings = settings
        self.vocabulary = corpus.vocabulary
        self.plan = settings.plan(len(corpus.vocabulary))
        self.total = self.plan.updates * self.plan.batch_pairs
        self.index = sampling.build_index(corpus, settings)
        # Runs that differ only in these two share their compiled step.
        unseeded = dataclasses.replace(settings, seed=0, checkpoint_seconds=0)
        self.network = Fire(len(corpus.vocabulary), unseeded)
        self.optimizer = optimizers.choose(settings, self.plan.updates)
        self._init_key, self._updates_key = jax.random.split(jax.random.key(settings.seed))

    def start(self) -> State:
        state = learning.init(self._init_key, self.network, self.optimizer)
        if self.settings.start == "spectral":
            # Each coordinate of a word's locations is moved by one entry of its profile.
            tables, profiles = state.variables["params"], self.index.profiles
            columns = jnp.arange(tables["x"][0].size).reshape(tables["x"].shape[1:])
            moves = profiles.at[:, columns].get(mode="fill", fill_value=0)
            tables["x"] += _SPECTRAL_SPREAD * math.sqrt(profiles.shape[1]) * moves
        return state

    def advance(self, state: State, done: int) -> Advance:
        first = done // self.plan.batch_pairs
        stretch = min(-(-_STRETCH_PAIRS // self.plan.batch_pairs), _MAX_STRETCH_UPDATES)
        last = min(first + stretch, self.plan.updates)
        state, sums, is_finite = _updates(
            self._updates_key, state, self.index, first, last, self.network
        )
        if not is_finite:
            raise InputError(
                f"The loss is not finite after update {first:,}, so training has stopped. Any "
                "checkpoint is from before that. Lower `learning_rate`, in a new work folder."
            )
        done, updates = last * self.plan.batch_pairs, last - first
        counted = float(sums.pairs) / (updates * self.plan.batch_pairs)
        metrics = {"loss": round(float(sums.loss) / updates, 5), "counted": round(counted, 4)}
        return Advance(state, done, {"updates": last, **metrics})

    def model(self, state: State) -> Model:
        return Model.from_variables(state.variables, self.vocabulary, self.settings)


@functools.partial(
    jax.jit, static_argnames="network", donate_argnames="state", compiler_options=COMPILER_OPTIONS
)
def _updates(
    key: PRNGKeyArray, state: State, index: sampling.Index, first: int, last: int, network: Fire
) -> tuple[State, Info, Array]:
    """Runs updates `first` to `last`. Each has its own key, so a run can stop after any."""
    settings = network.settings
    optimizer = optimizers.choose(settings, settings.plan(network.vocab_size).updates)

    def update(number: Array, carry: tuple[State, Info]) -> tuple[State, Info]:
        batch = sampling.sample(jax.random.fold_in(key, number), index, settings)
        state, info = learning.step(carry[0], batch, network, optimizer)
        return state, optax.tree.add(carry[1], info)

    zero = jnp.float32(0)
    state, sums = jax.lax.fori_loop(first, last, update, (state, Info(zero, zero)))
    return state, sums, jnp.isfinite(sums.loss + optax.tree.norm(state.variables))
