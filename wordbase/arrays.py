"""Small JAX helpers for code that must be fast on a CPU."""

from typing import TypeVar

import jax
import jax.numpy as jnp
from jaxtyping import Array

Tree = TypeVar("Tree")

# For an outermost `jit`. XLA keeps to 256-bit vectors otherwise, even on a CPU with wider ones.
COMPILER_OPTIONS = {"xla_cpu_prefer_vector_width": 512}


def take(table: Array, rows: Array) -> Array:
    """`table[rows]` without the checks, for rows that are known to be in range."""
    return table.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def pad_to_multiple(array: Array, multiple: int, axis: int = 0) -> Array:
    widths = [(0, 0)] * array.ndim
    widths[axis] = (0, -array.shape[axis] % multiple)
    return jnp.pad(array, widths)


def settled(tree: Tree) -> Tree:
    """Returns `tree` unchanged, but makes XLA compute it once, not again inside each use.

    XLA's CPU backend fuses across `optimization_barrier`. It does not fuse across a scatter.
    """
    return jax.tree.map(
        lambda array: (
            array.at[(jnp.zeros(2, jnp.int32),) * array.ndim].add(0) if array.size else array
        ),
        tree,
    )
