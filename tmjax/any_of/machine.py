"""The state of a machine whose clauses are true of a text that holds any of their words."""

import dataclasses
import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Int, Int16, PRNGKeyArray

from tmjax.any_of import clauses, neighbors
from tmjax.forms import Form


class AnyOfState(NamedTuple):
    """The default machine.

    Attributes:
      memory: the clauses, and the automata that decide them.
      weights: how strongly each column of `clauses.Columns` votes for or against each word.
      rivals: each word's hard negatives, as word ids. `neighbors.NO_WORD` marks an empty slot.
    """

    memory: clauses.Memory
    weights: Int16[Array, "words clauses"]
    rivals: Int[Array, "words negatives"]

    def included(self) -> dict[Form, scipy.sparse.csr_array]:
        """Clauses by literals for each form, in the order of the weights' columns."""
        clause, (near, ordered) = np.asarray(self.memory.clause), self.memory.columns
        cells = (np.ones(len(clause), bool), (clause, np.arange(len(clause))))
        held = scipy.sparse.csr_array(cells, (len(clause), len(clause)))
        return {Form.ANY: held[:near], Form.AFTER: held[:ordered], Form.BEFORE: held[:ordered]}


# Jitted so that XLA builds the state in place, without a copy for each operation.
@functools.partial(jax.jit, static_argnums=(1, 2, 3))
def init(key: PRNGKeyArray, words: int, width: int, literals: int) -> AnyOfState:
    """Makes a machine of one-word clauses, with weights of zero and no hard negatives yet.

    Args:
      key: unused, because the start is the same for every seed.
      words: the size of the vocabulary.
      width: the most clauses. There are fewer if the literals cannot fill them.
      literals: how many words clauses can be made of.

    Returns:
      The untrained state.
    """
    return _untrained(clauses.init(literals, width), words)


@functools.partial(jax.jit, static_argnums=1)
def with_clauses(clause: Int[Array, "words"], columns: clauses.Columns) -> AnyOfState:
    """Makes a machine with given clauses, and weights of zero. Every word is a literal.

    Args:
      clause: the clause that holds each word. From `columns.near` on, a number means none.
      columns: which clauses have weights.

    Returns:
      The untrained state.
    """
    memory = clauses.init(len(clause), columns.width)
    return _untrained(dataclasses.replace(memory, clause=clause, columns=columns), len(clause))


def _untrained(memory: clauses.Memory, words: int) -> AnyOfState:
    weights = jnp.zeros((words, memory.columns.width), jnp.int16)
    return AnyOfState(
        memory, weights, jnp.full((words, neighbors.HARD_NEGATIVES), neighbors.NO_WORD, jnp.int32)
    )
