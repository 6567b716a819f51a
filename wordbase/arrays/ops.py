"""Small JAX helpers for code that must be fast on a CPU and on an accelerator."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
from jaxtyping import Array

Tree = TypeVar("Tree")

# For an outermost `jit`. XLA keeps to 256-bit vectors otherwise, even on a CPU with wider ones.
COMPILER_OPTIONS = {"xla_cpu_prefer_vector_width": 512}
_CACHED_ROWS, _PARALLEL_ROWS = 64, 8192


def by_platform(*, cpu: Callable[[], Tree], accelerator: Callable[[], Tree]) -> Tree:
    """Chooses between two ways of computing one result, when the code is compiled.

    A CPU gains from small blocks and from loops that stop early. An accelerator needs wide
    operations, and a loop whose length is not known would make it wait for the host.

    Args:
      cpu: computes the result on a CPU.
      accelerator: computes the same on a GPU or a TPU.

    Returns:
      The result.
    """
    return jax.lax.platform_dependent(cpu=cpu, default=accelerator)


def take(table: Array, rows: Array) -> Array:
    """`table[rows]` without the checks, for rows that are known to be in range."""
    return table.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def pad_to_multiple(array: Array, multiple: int, axis: int = 0) -> Array:
    widths = [(0, 0)] * array.ndim
    widths[axis] = (0, -array.shape[axis] % multiple)
    return jnp.pad(array, widths)


def isqrt(numbers: Array) -> Array:
    """`math.isqrt` of 32-bit integers. Devices round the root of a float differently."""
    root = jnp.zeros_like(numbers, jnp.uint32)
    for bit in reversed(range(16)):
        trial = root + (1 << bit)
        root = jnp.where(trial * trial <= jnp.uint32(numbers), trial, root)
    return root.astype(jnp.int32)


def count_both(first: Array, second: Array) -> Array:
    """The product of two Boolean matrices, as counts, for an accelerator's matrix units."""
    return jnp.dot(
        first.astype(jnp.int8), second.astype(jnp.int8), preferred_element_type=jnp.int32
    )


def update_rows(
    update: Callable[[Array, Array], tuple[Array, Tree]], table: Array
) -> tuple[Array, Tree]:
    """Maps `update(number, row) -> (row, result)` over `table` in place, a block at a time."""
    rows = len(table)

    def update_block(table: Array, numbers: Array) -> tuple[Array, Tree]:
        inside = jnp.minimum(numbers, rows - 1)
        new, results = jax.vmap(update)(inside, fusion_barrier(take(table, inside)))
        # Unless it knows them to be distinct, a GPU writes narrow integers by compare-and-swap.
        return table.at[numbers].set(new, mode="drop", unique_indices=True), results

    def in_blocks(most: int) -> tuple[Array, Tree]:
        blocks = -(-rows // most)
        numbers = jnp.arange(rows + -rows % blocks).reshape(blocks, -1)
        new, results = jax.lax.scan(update_block, table, numbers)
        return new, jax.tree.map(lambda part: jax.lax.collapse(part, 0, 2)[:rows], results)

    return by_platform(
        cpu=lambda: in_blocks(_CACHED_ROWS), accelerator=lambda: in_blocks(_PARALLEL_ROWS)
    )


def map_rows(function: Callable[[Any], Tree], rows: Any, block: int | None = _CACHED_ROWS) -> Tree:
    """Computes `vmap(function)(rows)`. A CPU takes `block` rows at a time, or one if None."""
    return by_platform(
        cpu=lambda: jax.lax.map(function, rows, batch_size=block),
        accelerator=lambda: jax.vmap(function)(rows),
    )


@jax.jit
def fusion_barrier(tree: Tree) -> Tree:
    """Returns `tree` unchanged, but makes a CPU compute it once, not again inside each use.

    XLA's CPU backend fuses across `optimization_barrier`. It does not fuse across a scatter.
    """

    def scattered(array: Array) -> Array:
        return array.at[(jnp.zeros(2, jnp.int32),) * array.ndim].add(0) if array.size else array

    return by_platform(cpu=lambda: jax.tree.map(scattered, tree), accelerator=lambda: tree)
