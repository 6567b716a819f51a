"""Small JAX helpers for code that must be fast on a CPU."""

from collections.abc import Callable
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


def update_rows(
    update: Callable[[Array, Array], tuple[Array, Tree]], table: Array, block: int
) -> tuple[Array, Tree]:
    """Maps `update(number, row) -> (row, result)` over `table` in place, `block` rows at a time."""
    rows = len(table)

    def update_block(table: Array, numbers: Array) -> tuple[Array, Tree]:
        inside = jnp.minimum(numbers, rows - 1)
        new, results = jax.vmap(update)(inside, settled(take(table, inside)))
        return table.at[numbers].set(new, mode="drop"), results

    numbers = jnp.arange(rows + -rows % block).reshape(-1, block)
    table, results = jax.lax.scan(update_block, table, numbers)
    return table, jax.tree.map(lambda part: jax.lax.collapse(part, 0, 2)[:rows], results)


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
