"""FIRE's training step: pure functions over a `State`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, PRNGKeyArray

from firejax import gradients, words
from firejax.network import Fire
from firejax.sampling import Batch
from firejax.words import Measure, Tables, Words
from wordbase.arrays import map_rows, settled
from wordbase.sharding import Share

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
    variables: Variables, batch: Batch, network: Fire, share: Share | None = None
) -> tuple[Float[Array, ""], Variables]:
    """The pairs' weighted mean loss. A word is looked up once for all the pairs that it is in.

    With a `share`, the batch holds those rings only. Devices then exchange the gradients of the
    rows that they looked up, which unlike whole tables do not grow with the vocabulary.
    """
    share, tables = share or Share(len(batch.text)), variables["params"]
    ids = [batch.text, batch.noise]

    def as_words(rows: list[Tables]) -> list[Words]:
        return [
            jax.vmap(lambda ring: words.from_tables(ring, network.settings.form))(side)
            for side in rows
        ]

    def ring_gradient(ring: tuple[Any, ...]) -> tuple[Array, tuple[Words, Words]]:
        # XLA does not vectorise the field if the slicing out of a ring is fused into it.
        return jax.value_and_grad(_ring_loss, (0, 1))(*settled(ring))

    found, to_rows = jax.vjp(as_words, [{name: tables[name][at] for name in tables} for at in ids])
    total = share.join(batch.weights.sum(axis=(1, 2, 3))).sum()
    rings = (*found, batch.weights / jnp.maximum(total, 1), batch.labels)
    losses, d_found = map_rows(ring_gradient, rings, block=None)
    losses, ids, d_rows = share.join((losses, ids, to_rows(list(d_found))[0]))
    gradient = optax.tree.zeros_like(tables)
    for at, rows in zip(ids, d_rows, strict=True):
        gradient = {name: table.at[at].add(rows[name]) for name, table in gradient.items()}
    return losses.sum(), {"params": gradient}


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
