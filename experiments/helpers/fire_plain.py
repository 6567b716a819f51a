"""FIRE's gradient as one would first write it: each pair on its own, through `jax.grad`.

It is the baseline of the speed benchmark, and what the tests check the tuned gradient against.
"""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from firejax import words
from firejax.learning.updates import Variables, pair_losses
from firejax.network import Fire
from firejax.sampling.batches import Batch
from wordbase.arrays import fusion_barrier

Tables = dict[str, Array]


def rows(batch: Batch) -> tuple[Array, ...]:
    """Each pair's two words, its weight and its label."""
    return tuple(part.ravel() for part in jnp.broadcast_arrays(*batch))


def loss_and_gradient(variables: Variables, batch: Batch, network: Fire) -> tuple[Array, Variables]:
    """Only a micro-batch's own rows are differentiated, so small ones pay for no whole table."""
    tables, size = variables["params"], batch.weights[0].size
    total = jnp.maximum(batch.weights.sum(), 1)

    def loss(both: list[Tables], weights: Array, labels: Array) -> Array:
        first, second = fusion_barrier(
            [words.from_tables(one, network.settings.form) for one in both]
        )
        sims = words.sim(first, second)
        return weights @ pair_losses(sims, labels, network.settings.method) / total

    def add(gradient: Tables, pairs: tuple[Array, ...]) -> tuple[Tables, Array]:
        found = [{name: table[ids] for name, table in tables.items()} for ids in pairs[:2]]
        value, parts = jax.value_and_grad(loss)(found, *pairs[2:])
        for ids, part in zip(pairs[:2], parts, strict=True):
            gradient = {name: table.at[ids].add(part[name]) for name, table in gradient.items()}
        return gradient, value

    micro_batches = tuple(part.reshape(-1, size) for part in rows(batch))
    gradient, values = jax.lax.scan(add, optax.tree.zeros_like(tables), micro_batches)
    return values.sum(), {"params": gradient}
