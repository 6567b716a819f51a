"""FIRE's loss and gradient step, as pure functions of a network and an optimiser."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PRNGKeyArray

from firejax.network import Fire
from firejax.sampling.batches import Batch
from firejax.sampling.sampler import FireIndex
from firejax.settings import Method
from wordbase.arrays import by_platform
from wordbase.arrays.sharding import Shard

Variables = dict[str, Any]

_LOGIT_SLOPE, _LOGIT_AT_ZERO = 10.0, -1.0


class FireState(NamedTuple):
    """What FIRE learns.

    Attributes:
      variables: the Flax variables. `variables["params"]` has tables with one row for each word.
      optimizer: the Optax state.
    """

    variables: Variables
    optimizer: optax.OptState


class Info(NamedTuple):
    """The batch's loss before the update, and how many pairs it held."""

    loss: Float[Array, ""]
    pairs: Float[Array, ""]


def init(
    key: PRNGKeyArray,
    network: Fire,
    optimizer: optax.GradientTransformation,
    index: FireIndex | None = None,
) -> FireState:
    """The state before the first update.

    Args:
      key: decides the random parameters.
      network: a `Fire`, or a subclass of it.
      optimizer: any of Optax's.
      index: from `sampling.build_index`. It holds the settings' `start`. Without it, all is random.

    Returns:
      The network's variables, and the optimiser's state.
    """
    variables, start = _random_variables(key, network), index.start if index else {}
    variables["params"] = {
        name: jnp.array(start[name]) if name in start else table
        for name, table in variables["params"].items()
    }
    return FireState(variables, optimizer.init(variables))


@functools.partial(jax.jit, static_argnames="network")
def _random_variables(key: PRNGKeyArray, network: Fire) -> Variables:
    ids = jnp.zeros(1, int)
    return dict(network.init(key, ids, ids))


def pair_losses(sims: Array, labels: Array, method: Method) -> Array:
    """Returns (sim - label)^2 for the teacher, or skip-gram's cross-entropy of sigmoid(sim)."""
    if method.loss == "teacher":
        return (sims - labels) ** 2
    if method.field == "radial":  # Its sim is never negative, and is 0 for unrelated words.
        sims = _LOGIT_SLOPE * sims + _LOGIT_AT_ZERO
    return optax.sigmoid_binary_cross_entropy(sims, labels)


def loss_and_gradient(
    variables: Variables, batch: Batch, network: Fire, shard: Shard | None = None
) -> tuple[Float[Array, ""], Variables]:
    """Computes the weighted mean of `pair_losses` over a batch, and its gradient.

    Args:
      variables: the network's.
      batch: from `sampling.sample`.
      network: a `Fire`, or a subclass of it.
      shard: inside a `jax.shard_map`, which micro-batches `batch` holds. The devices add up their
        results.

    Returns:
      The loss, and its gradient in the form of `variables`.
    """
    shard = shard or Shard(len(batch.weights))
    total = jnp.maximum(shard.psum(batch.weights.sum()), 1)

    def loss(variables: Variables, micro_batch: Batch) -> Float[Array, ""]:
        first, second, weights, labels = micro_batch
        sims = jnp.asarray(network.apply(variables, first, second))
        return jnp.sum(weights * pair_losses(sims, labels, network.settings.method)) / total

    def in_turn() -> tuple[Array, Variables]:
        """XLA adds each micro-batch's rows into the running gradient in place."""

        def add(sums: Any, micro_batch: Batch) -> tuple[Any, None]:
            return optax.tree.add(sums, jax.value_and_grad(loss)(variables, micro_batch)), None

        return jax.lax.scan(add, (jnp.zeros(()), optax.tree.zeros_like(variables)), batch)[0]

    @jax.value_and_grad
    def at_once(variables: Variables) -> Float[Array, ""]:
        return jax.vmap(loss, (None, 0))(variables, batch).sum()

    return shard.psum(by_platform(cpu=in_turn, accelerator=lambda: at_once(variables)))


def step(
    state: FireState,
    batch: Batch,
    network: Fire,
    optimizer: optax.GradientTransformation,
    differentiate: Callable[[Variables, Batch, Fire], tuple[Array, Variables]] = loss_and_gradient,
) -> tuple[FireState, Info]:
    """Takes one gradient step. It needs no key, because all the randomness is in the batch.

    Args:
      state: from `init` or the last step.
      batch: from `sampling.sample`.
      network: the one given to `init`. Its settings choose the loss.
      optimizer: the one given to `init`.
      differentiate: gives the loss and its gradient.

    Returns:
      The next state, and the batch's loss.
    """
    loss, gradient = differentiate(state.variables, batch, network)
    updates, optimizer_state = optimizer.update(gradient, state.optimizer, state.variables)
    variables = optax.apply_updates(state.variables, updates)
    return FireState(variables, optimizer_state), Info(loss, (batch.weights > 0).sum(dtype=float))
