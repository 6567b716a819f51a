"""FIRE as a Flax module: one row of each table for each word, and nothing shared."""

import math

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from firejax import words
from firejax.settings import FireSettings
from firejax.words import Words

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_JITTER = 0.1


class Fire(nn.Module):
    """`apply(variables, i, j)` is sim(i, j) for two arrays of word ids."""

    vocab_size: int
    settings: FireSettings

    def setup(self) -> None:
        settings = self.settings
        dim, layers = settings.dim, settings.layers
        shapes: dict[str, tuple[int, ...]] = {"v": (layers, dim), "b": (layers,)}
        shapes |= (
            {"u": (layers, dim)} if settings.field == "planar" else {"w": (layers,), "bias": ()}
        )
        shapes["x"] = (settings.locations, dim)
        if settings.learn_masses:
            shapes["m"] = (settings.locations,)
        self.tables = {
            name: self.param(name, _first_table, name, (self.vocab_size, *shape), settings)
            for name, shape in shapes.items()
        }

    def lookup(self, ids: Int[Array, "words"]) -> Words:
        rows = {name: jnp.asarray(table)[ids] for name, table in self.tables.items()}
        return words.from_tables(rows, self.settings.form)

    def __call__(
        self, first: Int[Array, "pairs"], second: Int[Array, "pairs"]
    ) -> Float[Array, "pairs"]:
        return words.sim(self.lookup(first), self.lookup(second))


def _first_table(
    key: PRNGKeyArray, name: str, shape: tuple[int, ...], settings: FireSettings
) -> Float[Array, "words ..."]:
    """The reference's random start, or one in which all words have nearly the same layout.

    From the same layout, a step that helps one pair helps all pairs of similar words. From a
    random one, much of training goes into agreeing on a layout.
    """
    if name in ("m", "bias"):
        return jnp.full(shape, float(name == "m"), jnp.float32)
    noise = jax.random.normal(key, shape, jnp.float32)
    if name in ("x", "v") and settings.start == "spectral":
        order = np.arange(shape[1])
        if name == "x":  # Spread evenly over a disc, like the seeds of a sunflower.
            radius, angle = 1.5 * np.sqrt((order + 0.5) / len(order)), order * _GOLDEN_ANGLE
        else:  # Ridges through the centre, at even angles.
            radius, angle = np.ones(len(order)), order * math.pi / len(order)
        phase = np.arange(settings.dim) * math.pi / max(settings.dim, 2)
        return jnp.float32(radius[:, None] * np.cos(angle[:, None] - phase)) + _JITTER * noise
    if name != "x":
        return noise * _JITTER / math.sqrt(settings.dim)
    bound = settings.bound
    return jax.random.uniform(key, shape, jnp.float32, -bound, bound) if bound else noise
