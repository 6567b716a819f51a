"""The state of a machine whose clauses are true of a text that holds any of their words."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int, Int16, PRNGKeyArray, UInt8

from tmjax.any_of import clauses, rivals


class State(NamedTuple):
    """An automaton for each clause and literal, and each word's weights and rivals."""

    memory: UInt8[Array, "literals clauses"]
    weights: Int16[Array, "words clauses"]
    rivals: Int[Array, "words rivals"]

    @property
    def operator(self) -> str:
        return "OR"


@functools.partial(jax.jit, static_argnums=(1, 2, 3))  # Or each step is a copy of its own.
def init(key: PRNGKeyArray, words: int, width: int, literals: int) -> State:
    """Returns `width` one-word clauses, or one for each literal if those are fewer."""
    width = min(width, literals)
    zeros = jnp.zeros((words, width), jnp.int16)
    return State(clauses.init(literals, width), zeros, rivals.init(key, words))
