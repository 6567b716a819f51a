"""How a training state and its work are divided among devices."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Int

from wordbase.arrays import COMPILER_OPTIONS, Tree

AXIS = "shares"
WHOLE, BY_ROW, BY_COLUMN = PartitionSpec(), PartitionSpec(AXIS), PartitionSpec(None, AXIS)


@dataclasses.dataclass(frozen=True)
class Share:
    """One device's part of `total` items, which are padded to divide equally.

    With one device it is all of them, and needs no mesh.
    """

    total: int
    devices: int = 1

    @property
    def size(self) -> int:
        return -(-self.total // self.devices)

    @property
    def first(self) -> Array | int:
        return jax.lax.axis_index(AXIS) * self.size if self.devices > 1 else 0

    @property
    def numbers(self) -> Int[Array, "size"]:
        """Each item's place among all. Random bits follow it, so the devices do not matter."""
        return self.first + jnp.arange(self.size)

    def own(self, whole: Array, fill: int = 0) -> Array:
        """This device's rows of an array that every device has."""
        return whole.at[self.numbers].get(mode="fill", fill_value=fill)

    def sum(self, tree: Tree) -> Tree:
        return jax.lax.psum(tree, AXIS) if self.devices > 1 else tree

    def join(self, tree: Tree) -> Tree:
        """Every device's rows, less the padding."""
        if self.devices == 1:
            return tree
        joined = jax.lax.all_gather(tree, AXIS, tiled=True)
        return jax.tree.map(lambda rows: rows[: self.total], joined)


@dataclasses.dataclass(frozen=True)
class Layout:
    """A mesh, and for a state or each of its fields `WHOLE`, `BY_ROW` or `BY_COLUMN`."""

    mesh: Mesh
    specs: Any = WHOLE

    def share(self, total: int) -> Share:
        return Share(total, self.mesh.size)

    def spread(self, state: Tree) -> Tree:
        """Puts a state that every process has onto the mesh, padded with zeros."""
        return jax.tree.map(self._spread, jax.tree.broadcast(self.specs, state), state)

    def replicate(self, tree: Tree) -> Tree:
        """Gives every device all of `tree`. A CPU reads a mapped array where it lies."""
        return Layout(self.mesh).spread(tree)

    def gather(self, state: Tree, like: Tree) -> Tree:
        """Undoes `spread`, given the shapes that it had. Every process must call it."""
        padded = multihost_utils.process_allgather(state, tiled=True)
        return jax.tree.map(lambda array, old: array[*map(slice, old.shape), ...], padded, like)

    def _spread(self, spec: PartitionSpec, leaf: Any) -> Array:
        array = np.asarray(leaf)
        missing = [0] * array.ndim
        if AXIS in spec:
            missing[len(spec) - 1] = -array.shape[len(spec) - 1] % self.mesh.size
        if any(missing):
            array = np.pad(array, [(0, count) for count in missing])
        sharding = NamedSharding(self.mesh, spec)
        return jax.make_array_from_callback(array.shape, sharding, array.__getitem__)


def on_mesh(step: Callable[..., tuple[Any, Any]]) -> Any:
    """Compiles `step(job, state, *shared) -> (state, result)` to run on each device's share.

    `job` is static, and has a `layout`. `shared` and `result` are the same on every device.
    """

    @functools.wraps(step)
    def mapped(job: Any, state: Any, *shared: Any) -> tuple[Any, Any]:
        specs = (job.layout.specs, WHOLE)
        return jax.shard_map(
            lambda state, shared: step(job, state, *shared),
            mesh=job.layout.mesh,
            in_specs=specs,
            out_specs=specs,
            check_vma=False,
        )(state, shared)

    return jax.jit(mapped, static_argnums=0, donate_argnums=1, compiler_options=COMPILER_OPTIONS)
