"""FIRE's training step: pure functions over a `State`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, PRNGKeyArray

from firejax import gradients
from firejax.network import Fire
from firejax.sampling import Batch
from firejax.words import Measure, Words
from wordbase.arrays import settled

Variables = dict[str, Any]


class State(NamedTuple):
    variables: Variables
    optimizer: optax.OptState


class Info(NamedTuple):
    """The batch's loss before the update, and how many pairs it held."""

    loss: Float[Array, ""]
    pairs: Float[Array, ""]


def init(key: PRNGKeyArray, network: Fire, optimizer: optax.GradientTransformation) -> State:
    variables = dict(network.init(key, jnp.zeros(1, int), method="lookup"))
    return State(variables, optimizer.init(variables))


def loss_and_gradient(
    variables: Variables, batch: Batch, network: Fire
) -> tuple[Float[Array, ""], Variables]:
    """The pairs' weighted mean loss. A word is looked up once for all the pairs that it is in."""

    def look_up(variables: Variables) -> list[Any]:
        lookup = jax.vmap(lambda ids: network.apply(variables, ids, method="lookup"))
        return [lookup(batch.text), lookup(batch.noise)]

    def ring_gradient(ring: tuple[Any, ...]) -> tuple[Array, tuple[Words, Words]]:
        # XLA does not vectorise the field if the slicing out of a ring is fused into it.
        return jax.value_and_grad(_ring_loss, (0, 1))(*settled(ring))

    found, to_tables = jax.vjp(look_up, variables)
    weights = batch.weights / jnp.maximum(batch.weights.sum(), 1)
    losses, d_found = jax.lax.map(ring_gradient, (*found, weights, batch.labels))
    return losses.sum(), to_tables(list(d_found))[0]


def step(
    state: State,
    batch: Batch,
    network: Fire,
    optimizer: optax.GradientTransformation,
    differentiate: Callable[[Variables, Batch, Fire], tuple[Array, Variables]] = loss_and_gradient,
) -> tuple[State, Info]:
    """One update. It takes no key, because all the chance is in the batch."""
    loss, gradient = differentiate(state.variables, batch, network)
    updates, optimizer_state = optimizer.update(gradient, state.optimizer, state.variables)
    variables = optax.apply_updates(state.variables, updates)
    return State(variables, optimizer_state), Info(loss, (batch.weights > 0).sum(dtype=float))


def _ring_loss(text: Words, noise: Words, weights: Array, labels: Array) -> Array:
    """Each field is integrated over the measures of all its partners at once."""
    window, size = weights.shape[1:]
    gaps = np.arange(1, window + 1)

    def turned(starts: np.ndarray) -> Measure:
        """Stretches of the text ring twice over, followed by the noise ring twice over."""

        def cut(text: Array, noise: Array) -> Array:
            laid = jnp.concatenate([text, text, noise, noise], axis=-1)
            return jax.vmap(lambda at: jax.lax.dynamic_slice_in_dim(laid, at, size, -1))(starts)

        return settled(jax.tree.map(cut, text.measure, noise.measure))

    ahead, beside, behind = gaps, 2 * size + gaps, size - gaps
    partners = turned(np.concatenate([ahead, beside, behind]))
    of_text = gradients.integral(text.field, partners).reshape(3, window, size)
    of_noise = gradients.integral(noise.field, turned(behind))
    # Row d of these two belongs to the pairs that start d + 1 places earlier.
    returned = jnp.stack([of_text[2], of_noise])
    sims = of_text[:2] + jnp.stack([jnp.roll(returned[:, gap - 1], -gap, -1) for gap in gaps], 1)
    return jnp.sum(weights * optax.sigmoid_binary_cross_entropy(sims, labels))
