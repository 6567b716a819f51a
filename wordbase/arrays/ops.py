"""Small JAX helpers for code that must be fast on a CPU and on an accelerator."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool

# For an outermost `jit`. XLA keeps to 256-bit vectors otherwise, even on a CPU with wider ones.
COMPILER_OPTIONS = {"xla_cpu_prefer_vector_width": 512}
_CACHED_ROWS = 64
_PARALLEL_ELEMENTS = 1 << 28  # Of one array, in a block of rows on an accelerator.


def by_platform[Tree](*, cpu: Callable[[], Tree], accelerator: Callable[[], Tree]) -> Tree:
    """Chooses between two ways of computing one result, when the code is compiled.

    A CPU gains from small blocks and from loops that stop early. An accelerator needs wide
    operations, and a loop whose length is not known would make it wait for the host.

    Args:
      cpu: computes the result on a CPU.
      accelerator: computes the same on a GPU or a TPU.

    Returns:
      The result.
    """
    # Inside a `shard_map` the platform is known, which saves tracing both.
    if device := jax.sharding.get_abstract_mesh().abstract_device:
        return cpu() if device.platform == "cpu" else accelerator()
    return jax.lax.platform_dependent(cpu=cpu, default=accelerator)


def take(table: Array, rows: Array) -> Array:
    """`table[rows]` without the checks, for rows that are known to be in range."""
    return table.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def pad_to_multiple(array: Array, multiple: int, axis: int = 0) -> Array:
    widths = [(0, 0)] * array.ndim
    widths[axis] = (0, -array.shape[axis] % multiple)
    return jnp.pad(array, widths)


@jax.jit
def isqrt(numbers: Array) -> Array:
    """`math.isqrt` of 32-bit integers. Devices round the root of a float differently."""
    root = jnp.zeros_like(numbers, jnp.uint32)
    for bit in reversed(range(16)):
        trial = root + (1 << bit)
        root = jnp.where(trial * trial <= jnp.uint32(numbers), trial, root)
    return root.astype(jnp.int32)


def largest(values: Array, count: int) -> Array:
    """The positions of the few largest along a short last axis, the earlier of equals first.

    It compares every pair, where `jax.lax.top_k` would sort.
    """
    at = jnp.arange(values.shape[-1])
    own, other = values[..., :, None], values[..., None, :]
    ranks = jnp.sum((other > own) | ((other == own) & (at < at[:, None])), axis=-1)
    return jnp.sum(
        at * (fusion_barrier(ranks)[..., None, :] == jnp.arange(count)[:, None]), axis=-1
    )


def count_both(first: Array, second: Array) -> Array:
    """The product of two Boolean matrices, as counts, for an accelerator's matrix units."""
    return jnp.dot(
        first.astype(jnp.int8), second.astype(jnp.int8), preferred_element_type=jnp.int32
    )


def update_rows[Tree](
    update: Callable[[Array, Tree], Tree],
    tables: Tree,
    wanted: Bool[Array, "rows"] | None = None,
    row_size: int = 0,
) -> Tree:
    """Replaces rows of some tables in place, a block at a time.

    Args:
      update: takes a block's row numbers and its rows of each table, and returns the new rows.
      tables: a pytree of arrays that have equally many rows.
      wanted: which rows to replace. By default, all.
      row_size: how many elements `update` holds for a row, if that is more than a table has.

    Returns:
      The new tables.
    """
    rows = len(jax.tree.leaves(tables)[0])
    row_size = max(row_size, *(table.size // rows for table in jax.tree.leaves(tables)))

    def in_blocks(most: int, stops_early: bool) -> Tree:
        blocks = -(-rows // most)
        size = -(-rows // blocks)
        order = jnp.arange(blocks * size)
        if wanted is not None:
            order = jnp.flatnonzero(wanted, size=blocks * size, fill_value=rows)
            blocks = -(-wanted.sum() // size) if stops_early else blocks  # type: ignore[assignment]

        def update_block(block: Array, tables: Tree) -> Tree:
            numbers = jax.lax.dynamic_slice_in_dim(order, block * size, size)
            inside = jnp.minimum(numbers, rows - 1)
            new = update(
                inside, fusion_barrier(jax.tree.map(lambda old: take(old, inside), tables))
            )
            # Unless it knows them to be distinct, a GPU writes narrow integers by compare-and-swap.
            return jax.tree.map(
                lambda old, new: old.at[numbers].set(new, mode="drop", unique_indices=True),
                tables,
                new,
            )

        return jax.lax.fori_loop(0, blocks, update_block, tables)

    return by_platform(
        cpu=lambda: in_blocks(_CACHED_ROWS, stops_early=True),
        accelerator=lambda: in_blocks(max(_PARALLEL_ELEMENTS // row_size, 1), stops_early=False),
    )


def map_rows[Tree](
    function: Callable[[Any], Tree], rows: Any, block: int | None = _CACHED_ROWS
) -> Tree:
    """Computes `vmap(function)(rows)`. A CPU takes `block` rows at a time, or one if None."""
    count = len(jax.tree.leaves(rows)[0])

    def in_blocks() -> Tree:
        # With padding, a last short block needs no code of its own.
        size = block and min(block, count)
        padded = jax.tree.map(lambda part: pad_to_multiple(part, size or 1), rows)
        return jax.tree.map(
            lambda part: part[:count], jax.lax.map(function, padded, batch_size=size)
        )

    return by_platform(cpu=in_blocks, accelerator=lambda: jax.vmap(function)(rows))


@jax.jit
def fusion_barrier[Tree](tree: Tree) -> Tree:
    """Returns `tree` unchanged, but makes a CPU compute it once, not again inside each use.

    XLA's CPU backend fuses across `optimization_barrier`. It does not fuse across a scatter.
    """

    def scattered(array: Array) -> Array:
        return array.at[(jnp.zeros(2, jnp.int32),) * array.ndim].add(0) if array.size else array

    return by_platform(cpu=lambda: jax.tree.map(scattered, tree), accelerator=lambda: tree)
