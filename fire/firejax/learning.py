"""FIRE's training step: pure functions over a `State`."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PRNGKeyArray

from firejax.batches import Batch
from firejax.network import Fire
from firejax.sampling import Index
from firejax.settings import Method
from wordbase.arrays import by_platform
from wordbase.sharding import Share

Variables = dict[str, Any]

_LOGIT_SLOPE, _LOGIT_AT_ZERO = 10.0, -1.0


class State(NamedTuple):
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
    index: Index | None = None,
) -> State:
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
    return State(variables, optimizer.init(variables))


@functools.partial(jax.jit, static_argnames="network")
def _random_variables(key: PRNGKeyArray, network: Fire) -> Variables:
    ids = jnp.zeros(1, int)
    return dict(network.init(key, ids, ids))


def pair_losses(sims: Array, labels: Array, method: Method) -> Array:
    """The squared error to the teacher's labels, or skip-gram's cross-entropy."""
    if method.loss == "teacher":
        return (sims - labels) ** 2
    if method.field == "radial":  # Its sim is never negative, and is 0 for unrelated words.
        sims = _LOGIT_SLOPE * sims + _LOGIT_AT_ZERO
    return optax.sigmoid_binary_cross_entropy(sims, labels)


def loss_and_gradient(
    variables: Variables, batch: Batch, network: Fire, share: Share | None = None
) -> tuple[Float[Array, ""], Variables]:
    """The pairs' weighted mean loss. With a `share`, the batch holds those micro-batches only."""
    share = share or Share(len(batch.weights))
    total = jnp.maximum(share.sum(batch.weights.sum()), 1)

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

    return share.sum(by_platform(cpu=in_turn, accelerator=lambda: at_once(variables)))


def step(
    state: State,
    batch: Batch,
    network: Fire,
    optimizer: optax.GradientTransformation,
    differentiate: Callable[[Variables, Batch, Fire], tuple[Array, Variables]] = loss_and_gradient,
) -> tuple[State, Info]:
    """One update. It takes no key, because all the chance is in the batch.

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
    return State(variables, optimizer_state), Info(loss, (batch.weights > 0).sum(dtype=float))
