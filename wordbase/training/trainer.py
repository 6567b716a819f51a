"""Runs a learner's rounds on a mesh of devices."""

import abc
import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import jax
import numpy as np
from jaxtyping import PRNGKeyArray

from wordbase.arrays import COMPILER_OPTIONS
from wordbase.arrays.sharding import REPLICATED, Layout
from wordbase.files.storage import Bundle
from wordbase.text.corpus import Corpus
from wordbase.training import processes
from wordbase.training.learner import Learner, Metrics
from wordbase.training.settings import RunSettings

# A round, or a part of one, with the signature of `Learner.run_round`.
Phase = Callable[..., tuple[Any, Metrics]]

_QUEUED = 4  # How many steps the host may be ahead of the devices.


class StaticConfig(NamedTuple):
    """What a phase is compiled for. Runs with equal ones share their compiled code."""

    layout: Layout
    settings: Any


class Progress(NamedTuple):
    """The state, the units done in all, and the mean metrics of the latest steps."""

    state: Any
    done: int
    metrics: dict[str, float]


class Trainer(abc.ABC):
    """One run of a learner on a corpus, as `loop.fit` drives it.

    Attributes:
      settings: those that the model will record.
      total: the length of the run, in `UNIT`s.
      layout: how the state is divided among the devices.
      index: the learner's, which every device has.
    """

    LEARNER: Learner
    UNIT: ClassVar[str]  # What progress is counted in.
    SPECS: ClassVar[Any] = REPLICATED  # The `Layout.specs` of the state.

    total: int

    def __init__(self, corpus: Corpus, settings: RunSettings) -> None:
        self.settings: Any = settings
        self.vocabulary = corpus.vocabulary
        self.layout = Layout(processes.mesh(settings.devices), self.SPECS)
        self.index = self.LEARNER.build_index(corpus, settings, self.layout.replicate)
        self.config = StaticConfig(
            self.layout, settings.for_corpus(corpus.vocabulary.total).for_compiling()
        )
        self._init_key, self._rounds_key = jax.random.split(jax.random.key(settings.seed))

    def start(self) -> Any:
        """Returns the untrained state, not yet placed on the mesh."""
        return self.LEARNER.init(self._init_key, self.index, self.config.settings)

    @abc.abstractmethod
    def advance(self, state: Any, done: int) -> Progress:
        """Trains a placed state for about a second, from `done` units on.

        The result must depend on the arguments alone, which is what makes resuming exact.
        """

    @abc.abstractmethod
    def model(self, state: Any, done: int) -> Any:
        """Returns the model of a gathered state, after `done` units."""

    def upgrade(self, checkpoint: Bundle, settings: dict[str, Any]) -> Bundle:
        """Migrates a checkpoint of format 1, which was saved with `settings`."""
        return checkpoint

    def phases(self, number: int) -> list[Phase]:
        """The functions that make up round `number`, in order. Each is compiled on its own."""
        return [self.LEARNER.run_round]

    def run_round(self, state: Any, number: int) -> tuple[Any, Metrics]:
        """Runs one round on the mesh. `state` is donated, and must not be used again."""
        for phase in self.phases(number):
            state, metrics = on_mesh(phase)(
                self.config, self._rounds_key, state, number, self.index
            )
        return state, metrics

    def run_steps(self, state: Any, numbers: range) -> tuple[Any, dict[str, float]]:
        """Runs those rounds, and returns the state and the mean of each metric.

        The host stays a few rounds ahead, so that the devices never wait for it. It must not run
        further: several CPU devices can deadlock once XLA's own queue is full.
        """
        results = []
        for number in numbers:
            state, metrics = self.run_round(state, number)
            results.append(metrics)
            jax.block_until_ready(results[-_QUEUED - 1 : -_QUEUED])
        return state, jax.tree.map(lambda *each: float(np.mean(each)), *jax.device_get(results))


@functools.cache
def on_mesh(phase: Phase) -> Any:
    """Compiles a phase so that each device runs it on its own shard of the state."""

    def sharded(
        config: StaticConfig, key: PRNGKeyArray, state: Any, number: Any, index: Any
    ) -> tuple[Any, Metrics]:
        mesh, specs = config.layout.mesh, config.layout.specs
        return jax.shard_map(
            functools.partial(phase, settings=config.settings, devices=mesh.size),
            mesh=mesh,
            in_specs=(REPLICATED, specs, REPLICATED, REPLICATED),
            out_specs=(specs, REPLICATED),
            check_vma=False,
        )(key, state, number, index)

    sharded.__name__ = phase.__name__  # For profiles and logs.
    return jax.jit(sharded, static_argnums=0, donate_argnums=2, compiler_options=COMPILER_OPTIONS)
