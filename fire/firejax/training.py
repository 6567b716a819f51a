"""Trains FIRE on a corpus."""

import functools
import math
import statistics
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
_CHECKED_PAIRS, _MAX_CHECKED_UPDATES = 20_000, 50
# Times their values at the start. A sound run spreads the locations by about 1.1, or 3 if planar.
_MOST_SPREAD = {"radial": 1.8, "planar": 10, "mlp": 10}
_MOST_LOSS, _MOST_LOSS_IF_APART = 1.25, 0.7


class Job(NamedTuple):
    """What an update is compiled for."""

    layout: Layout
    network: Fire


class Trainer:
    """Each device has all the parameters, and some of each batch's micro-batches."""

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
        return learning.init(self._init_key, self.network, self.optimizer, self.index)

    def upgrade(self, checkpoint: Bundle, settings: dict[str, Any]) -> Bundle:
        return checkpoint

    def advance(self, state: State, done: int) -> Advance:
        first = done // self.plan.batch_pairs
        stretch = min(-(-_STRETCH_PAIRS // self.plan.batch_pairs), _MAX_STRETCH_UPDATES)
        last = min(first + stretch, self.plan.updates)
        state, (loss, pairs) = loop.stretch(self._step, state, range(first, last))
        if not math.isfinite(loss + float(_norm(state.variables))):
            raise _diverged(f"the loss is not finite after update {first:,}")
        if last == self.plan.updates:
            self._refuse_diverged(state)
        metrics = {"loss": round(loss, 5), "counted": round(pairs / self.plan.batch_pairs, 4)}
        return Advance(state, last * self.plan.batch_pairs, {"updates": last, **metrics})

    def model(self, state: State) -> Model:
        return Model.from_variables(state.variables, self.vocabulary, self.settings)

    def _step(self, state: State, number: int) -> tuple[State, Info]:
        return _update(self.job, state, self._updates_key, number, self.index)

    def _refuse_diverged(self, state: State) -> None:
        """Fields that fly apart leave the loss finite, and little different from the start's."""
        start = self.layout.spread(self.start())
        before, after = map(self._held_out_loss, (start, state))
        first, last = (float(_norm(each.variables["params"]["x"])) for each in (start, state))
        is_apart = last > _MOST_SPREAD[self.settings.method.field] * first
        if after > (_MOST_LOSS_IF_APART if is_apart else _MOST_LOSS) * before:
            raise _diverged(
                f"the loss went from {before:.3g} to {after:.3g}, and the locations lie "
                f"{last / first:.2g} times as far out"
            )

    def _held_out_loss(self, state: State) -> float:
        """On the batches that would follow the run's last. An update uses up its state."""
        count = min(-(-_CHECKED_PAIRS // self.plan.batch_pairs), _MAX_CHECKED_UPDATES)
        numbers = range(self.plan.updates, self.plan.updates + count)
        return statistics.fmean(float(self._step(_copy(state), each)[1].loss) for each in numbers)


def _diverged(sign: str) -> InputError:
    return InputError(
        f"Training has diverged: {sign}. No model was saved. Lower `learning_rate`, in a new "
        "work folder."
    )


_copy = jax.jit(functools.partial(jax.tree.map, jnp.copy))
_norm = jax.jit(optax.tree.norm)


@on_mesh
def _update(
    job: Job, state: State, key: PRNGKeyArray, number: Array, index: sampling.Index
) -> tuple[State, Info]:
    """Each update has its own key, so a run can stop after any."""
    layout, network = job
    plan = network.settings.plan(network.vocab_size)
    optimizer = optimizers.choose(network.settings, plan.updates)
    share = layout.share(plan.micro_batches)
    batch = sampling.sample(jax.random.fold_in(key, number), index, network.settings, share)
    differentiate = functools.partial(learning.loss_and_gradient, share=share)
    state, info = learning.step(state, batch, network, optimizer, differentiate)
    return state, info._replace(pairs=share.sum(info.pairs))
