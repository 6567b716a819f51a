"""Trains FIRE on a corpus."""

import functools
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, PRNGKeyArray

from firejax import learning, optimizers, sampling
from firejax.learning import Info, State
from firejax.model import Model
from firejax.network import Fire
from firejax.settings import FireSettings
from wordbase.errors import InputError
from wordbase.runs import loop, processes
from wordbase.runs.loop import Advance
from wordbase.runs.storage import Bundle
from wordbase.sharding import Layout, on_mesh
from wordbase.text.corpus import Corpus

_STRETCH_PAIRS = 4_000_000
_MAX_STRETCH_UPDATES = 250
_SPECTRAL_SPREAD = 0.3


class Job(NamedTuple):
    """What an update is compiled for."""

    layout: Layout
    network: Fire


class Trainer:
    """Each device has all the parameters, and some of each batch's rings."""

    unit = "pairs"

    def __init__(self, corpus: Corpus, settings: FireSettings) -> None:
        self.settings = settings
        self.vocabulary = corpus.vocabulary
        self.plan = settings.plan(len(corpus.vocabulary))
        self.total = self.plan.updates * self.plan.batch_pairs
        self.layout = Layout(processes.mesh(settings.devices))
        self.index = self.layout.replicate(sampling.build_index(corpus, settings))
        self.network = Fire(len(corpus.vocabulary), settings.for_compiling())
        self.job = Job(self.layout, self.network)
        self.optimizer = optimizers.choose(settings, self.plan.updates)
        self._init_key, self._updates_key = jax.random.split(jax.random.key(settings.seed))

    def start(self) -> State:
        state = learning.init(self._init_key, self.network, self.optimizer)
        if self.settings.start == "spectral":
            # Each coordinate of a word's locations is moved by one entry of its profile.
            tables, profiles = state.variables["params"], self.index.profiles.addressable_data(0)
            columns = jnp.arange(tables["x"][0].size).reshape(tables["x"].shape[1:])
            moves = profiles.at[:, columns].get(mode="fill", fill_value=0)
            tables["x"] += _SPECTRAL_SPREAD * math.sqrt(profiles.shape[1]) * moves
        return state

    def upgrade(self, checkpoint: Bundle, settings: dict[str, Any]) -> Bundle:
        return checkpoint

    def advance(self, state: State, done: int) -> Advance:
        first = done // self.plan.batch_pairs
        stretch = min(-(-_STRETCH_PAIRS // self.plan.batch_pairs), _MAX_STRETCH_UPDATES)
        last = min(first + stretch, self.plan.updates)
        state, (loss, pairs) = loop.stretch(
            lambda state, number: _update(self.job, state, self._updates_key, number, self.index),
            state,
            range(first, last),
        )
        if not math.isfinite(loss + float(_norm(state.variables))):
            raise InputError(
                f"The loss is not finite after update {first:,}, so training has stopped. Any "
                "checkpoint is from before that. Lower `learning_rate`, in a new work folder."
            )
        metrics = {"loss": round(loss, 5), "counted": round(pairs / self.plan.batch_pairs, 4)}
        return Advance(state, last * self.plan.batch_pairs, {"updates": last, **metrics})

    def model(self, state: State) -> Model:
        return Model.from_variables(state.variables, self.vocabulary, self.settings)


_norm = jax.jit(optax.tree.norm)


@on_mesh
def _update(
    job: Job, state: State, key: PRNGKeyArray, number: Array, index: sampling.Index
) -> tuple[State, Info]:
    """Each update has its own key, so a run can stop after any."""
    layout, network = job
    plan = network.settings.plan(network.vocab_size)
    optimizer, share = optimizers.choose(network.settings, plan.updates), layout.share(plan.rings)
    batch = sampling.sample(jax.random.fold_in(key, number), index, network.settings, share)
    differentiate = functools.partial(learning.loss_and_gradient, share=share)
    state, info = learning.step(state, batch, network, optimizer, differentiate)
    return state, info._replace(pairs=share.sum(info.pairs))
