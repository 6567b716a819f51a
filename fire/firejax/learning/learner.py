"""FIRE, behind the interface that all learners have. `firejax` exports these functions.

They take the network and the optimiser from the settings. `updates` takes your own.
"""

import functools

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike, Int, PRNGKeyArray

from firejax import sampling
from firejax.learning import optimizers, updates
from firejax.learning.updates import FireState, Info
from firejax.network import Fire
from firejax.sampling import Batch, FireIndex, build_index
from firejax.settings import FireSettings
from wordbase.arrays import by_platform
from wordbase.arrays.sharding import Shard
from wordbase.training.learner import Metrics

__all__ = ["FireIndex", "FireState", "build_index", "init", "run_round", "sample", "step"]

ROUNDS_A_CALL = 10


def init(key: PRNGKeyArray, index: FireIndex, settings: FireSettings) -> FireState:
    """Makes the untrained parameters, and the optimiser's state.

    Args:
      key: decides the parameters that the index has no start for.
      index: from `build_index`.
      settings: those given to `build_index`.

    Returns:
      The state before the first step.
    """
    return updates.init(key, *_network_and_optimizer(index, settings), index)


def sample(
    key: PRNGKeyArray, state: FireState, index: FireIndex, settings: FireSettings, devices: int = 1
) -> Batch:
    """Draws a batch of word pairs for the settings' loss.

    Args:
      key: decides the pairs.
      state: unused, because FIRE's pairs do not depend on what it has learned.
      index: from `build_index`.
      settings: those given to `build_index`.
      devices: inside a `jax.shard_map`, how many devices the micro-batches are divided among.

    Returns:
      Pairs of word ids, with their weights and labels.
    """
    return sampling.sample(key, index, settings, _shard(index, settings, devices))


def step(
    key: PRNGKeyArray,
    state: FireState,
    batch: Batch,
    index: FireIndex,
    settings: FireSettings,
    devices: int = 1,
) -> tuple[FireState, Info]:
    """Takes one gradient step on the loss that `updates.pair_losses` defines.

    Args:
      key: unused, because all the randomness is in the batch.
      state: from `init` or the last step.
      batch: from `sample`.
      index: from `build_index`.
      settings: choose the loss and the optimiser. The learning rate decays over their `pairs`.
      devices: inside a `jax.shard_map`, how many devices the micro-batches are divided among.

    Returns:
      The next state, and the old state's loss on the batch.
    """
    shard = _shard(index, settings, devices)
    differentiate = functools.partial(updates.loss_and_gradient, shard=shard)
    network, optimizer = _network_and_optimizer(index, settings)
    state, info = updates.step(state, batch, network, optimizer, differentiate)
    return state, info._replace(pairs=shard.psum(info.pairs))


def run_round(
    key: PRNGKeyArray,
    state: FireState,
    number: Int[ArrayLike, ""],
    index: FireIndex,
    settings: FireSettings,
    devices: int = 1,
) -> tuple[FireState, Metrics]:
    """Runs one round of `train`, which for FIRE is one `sample` and one `step`.

    Args:
      key: the same for all the rounds of a run.
      state: from `init` or the last round.
      number: of this round, from 0. A run has `settings.plan(index.words).updates` of them.
      index: from `build_index`.
      settings: those given to `build_index`.
      devices: inside a `jax.shard_map`, how many devices the micro-batches are divided among.

    Returns:
      The next state, and the batch's `loss` and the share of its pairs that `counted`.
    """
    key = jax.random.fold_in(key, number)
    batch = sample(key, state, index, settings, devices)
    state, info = step(key, state, batch, index, settings, devices)
    counted = info.pairs / settings.plan(index.words).batch_pairs
    return state, {"loss": info.loss, "counted": counted}


def run_rounds(
    key: PRNGKeyArray,
    state: FireState,
    number: Int[ArrayLike, ""],
    index: FireIndex,
    settings: FireSettings,
    devices: int = 1,
) -> tuple[FireState, Metrics]:
    """Runs `run_round` `ROUNDS_A_CALL` times or to the end of the run, and averages the metrics.

    One update is so little work for an accelerator that it would wait for the host after each.
    """
    count = jnp.clip(settings.plan(index.words).updates - number, 1, ROUNDS_A_CALL)

    def run(turn: Array, carry: tuple[FireState, Metrics]) -> tuple[FireState, Metrics]:
        state, metrics = run_round(key, carry[0], number + turn, index, settings, devices)
        return state, optax.tree.add(carry[1], metrics)

    def run_or_keep(turn: Array, carry: tuple[FireState, Metrics]) -> tuple[FireState, Metrics]:
        return optax.tree.where(turn < count, run(turn, carry), carry)

    start = (state, {"loss": jnp.float32(0), "counted": jnp.float32(0)})
    state, sums = by_platform(
        cpu=lambda: jax.lax.fori_loop(0, count, run, start),
        accelerator=lambda: jax.lax.fori_loop(0, ROUNDS_A_CALL, run_or_keep, start),
    )
    return state, optax.tree.scale(1 / count, sums)


def _network_and_optimizer(
    index: FireIndex, settings: FireSettings
) -> tuple[Fire, optax.GradientTransformation]:
    length = settings.plan(index.words).updates
    return Fire(index.words, settings), optimizers.choose(settings, length)


def _shard(index: FireIndex, settings: FireSettings, devices: int) -> Shard:
    return Shard(settings.plan(index.words).micro_batches, devices)
