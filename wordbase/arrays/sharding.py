"""How a training state, and the work on it, are divided among devices."""

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Int

AXIS = "devices"  # The one axis of every mesh.
REPLICATED, BY_ROW, BY_COLUMN = PartitionSpec(), PartitionSpec(AXIS), PartitionSpec(None, AXIS)


@dataclasses.dataclass(frozen=True)
class Shard:
    """One device's part of some items, for use inside a `jax.shard_map` over `AXIS`.

    The items are padded so that they divide equally. With one device the shard is all of them, and
    no mesh is needed.

    Attributes:
      total: how many items there are on all devices together, without the padding.
      devices: how many devices they are divided among.
    """

    total: int
    devices: int = 1

    @property
    def size(self) -> int:
        """How many items each device has, padding included."""
        return -(-self.total // self.devices)

    @property
    def indices(self) -> Int[Array, "size"]:
        """The global index of each local item. Those from `total` up are padding.

        Random bits are derived from these, so the result is the same on any number of devices.
        """
        first = jax.lax.axis_index(AXIS) * self.size if self.devices > 1 else 0
        return first + jnp.arange(self.size)

    def local(self, replicated: Array, fill: int = 0) -> Array:
        """Returns this device's rows of an array that every device has."""
        return replicated.at[self.indices].get(mode="fill", fill_value=fill)

    def psum[Tree](self, tree: Tree) -> Tree:
        """Returns the sum of `tree` over all devices."""
        return jax.lax.psum(tree, AXIS) if self.devices > 1 else tree

    def all_gather[Tree](self, tree: Tree) -> Tree:
        """Returns the rows of all devices, without the padding."""
        if self.devices == 1:
            return tree
        gathered = jax.lax.all_gather(tree, AXIS, tiled=True)
        return jax.tree.map(lambda rows: rows[: self.total], gathered)


@dataclasses.dataclass(frozen=True)
class Layout:
    """Where a state lives.

    Attributes:
      mesh: the devices.
      specs: `REPLICATED`, `BY_ROW` or `BY_COLUMN`, for the whole state or for each of its fields.
    """

    mesh: Mesh
    specs: Any = REPLICATED

    def place[Tree](self, state: Tree) -> Tree:
        """Puts a state that every process has onto the mesh, padded with zeros."""
        return jax.tree.map(self._place, jax.tree.broadcast(self.specs, state), state)

    def replicate[Tree](self, tree: Tree) -> Tree:
        """Gives every device all of `tree`. A CPU reads a memory-mapped array without a copy."""
        return Layout(self.mesh).place(tree)

    def gather[Tree](self, state: Tree, like: Tree) -> Tree:
        """Undoes `place`, given the shapes before padding. Every process must call it."""
        padded = multihost_utils.process_allgather(state, tiled=True)
        return jax.tree.map(lambda array, old: array[*map(slice, old.shape), ...], padded, like)

    def _place(self, spec: PartitionSpec, leaf: Any) -> Array:
        sharding = NamedSharding(self.mesh, spec)
        if self.mesh.size == 1 and isinstance(leaf, jax.Array):
            return jax.device_put(leaf, sharding)  # Through NumPy, it would be copied.
        array = np.asarray(leaf)
        missing = [0] * array.ndim
        if AXIS in spec:
            missing[len(spec) - 1] = -array.shape[len(spec) - 1] % self.mesh.size
        if any(missing):
            array = np.pad(array, [(0, count) for count in missing])
        return jax.make_array_from_callback(array.shape, sharding, array.__getitem__)
