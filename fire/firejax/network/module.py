"""FIRE as a Flax module: one row of each table for each word, and nothing shared."""

import math

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from firejax import words
from firejax.network import gradients
from firejax.settings import FireSettings
from firejax.words import Words
from wordbase.arrays import fusion_barrier

_RANDOM_HEIGHT, _RANDOM_LOG_WIDTH = 0.05, -1.0


class Fire(nn.Module):
    """FIRE's parameters, and their similarity. `apply(variables, i, j)` gives sim(i, j).

    Training reaches the parameters only through `apply`, so a subclass decides what is learned.

    Attributes:
      vocab_size: the number of words.
      settings: give the kind of field, and D, L and K.
    """

    vocab_size: int
    settings: FireSettings

    def setup(self) -> None:
        settings, (field, layers, locations, *_) = self.settings, self.settings.method
        vectors, numbers = (layers, settings.dim), (layers,)
        by_field: dict[str, dict[str, tuple[int, ...]]] = {
            "radial": {"c": vectors, "a": numbers, "r": numbers},
            "planar": {"v": vectors, "b": numbers, "u": vectors},
            "mlp": {"v": vectors, "b": numbers, "w": numbers, "bias": ()},
        }
        shapes = by_field[field] | {"x": (locations, settings.dim)}
        if settings.learn_masses:
            shapes["m"] = (locations,)
        self.tables = {
            name: self.param(name, _random_table, name, (self.vocab_size, *shape), settings)
            for name, shape in shapes.items()
        }

    def lookup(self, ids: Int[Array, "*words"]) -> Words:
        """Reads some words' parameters.

        Args:
          ids: word ids, in an array of any shape.

        Returns:
          Their fields and measures, with the shape of `ids` as the last axes.
        """
        rows = {name: jnp.asarray(table)[ids] for name, table in self.tables.items()}
        return _unfused(words.from_tables(_unfused(rows), self.settings.form))

    def __call__(
        self, first: Int[Array, "*#pairs"], second: Int[Array, "*#pairs"]
    ) -> Float[Array, "*pairs"]:
        """Computes sim(i, j) = sum_k m[j,k] f_i(s[j,k]) + sum_k m[i,k] f_j(s[i,k]).

        Args:
          first: the word ids i.
          second: the word ids j. The two broadcast against each other.

        Returns:
          The sim of each pair.
        """
        axes = max(jnp.ndim(first), jnp.ndim(second))
        one, other = (self.lookup(jnp.array(ids, ndmin=axes)) for ids in (first, second))
        return words.sim(one, other, gradients.integral)


@jax.custom_vjp
def _unfused[Tree](tree: Tree) -> Tree:
    """A `fusion_barrier` for the gradient too. XLA cannot vectorise a field fused with a lookup."""
    return fusion_barrier(tree)


_unfused.defvjp(
    lambda tree: (fusion_barrier(tree), None), lambda _, gradient: (fusion_barrier(gradient),)
)


def _random_table(
    key: PRNGKeyArray, name: str, shape: tuple[int, ...], settings: FireSettings
) -> Float[Array, "words ..."]:
    """The reference's start, and low, wide bumps that are scattered like its locations."""
    constants = {"m": 1.0, "bias": 0.0, "a": _RANDOM_HEIGHT, "r": _RANDOM_LOG_WIDTH}
    if name in constants:
        return jnp.full(shape, constants[name], jnp.float32)
    noise = jax.random.normal(key, shape, jnp.float32)
    if name not in ("x", "c"):
        return noise * 0.1 / math.sqrt(settings.dim)
    bound = settings.bound
    return jax.random.uniform(key, shape, jnp.float32, -bound, bound) if bound else noise
