"""The state of a machine whose clauses are true of a text that holds any of their words."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Int, Int16, PRNGKeyArray

from tmjax.any_of import clauses, neighbors
from tmjax.forms import Form


class State(NamedTuple):
    """The clauses with their automata, and each word's weights and rivals."""

    memory: clauses.Memory
    weights: Int16[Array, "words clauses"]
    rivals: Int[Array, "words rivals"]

    def included(self) -> dict[Form, scipy.sparse.csr_array]:
        """Clauses by literals for each form, in the order of the weights' columns."""
        clause, (near, ordered) = np.asarray(self.memory.clause), self.memory.columns
        cells = (np.ones(len(clause), bool), (clause, np.arange(len(clause))))
        held = scipy.sparse.csr_array(cells, (len(clause), len(clause)))
        return {Form.ANY: held[:near], Form.AFTER: held[:ordered], Form.BEFORE: held[:ordered]}


@functools.partial(jax.jit, static_argnums=(1, 2, 3))  # So that XLA builds the state in place.
def init(key: PRNGKeyArray, words: int, width: int, literals: int) -> State:
    """Returns a machine of one-word clauses, with weights of zero and no rivals yet.

    Args:
      key: unused, since the start is the same for every seed.
      words: the size of the vocabulary.
      width: the most clauses. There are fewer if the literals cannot fill them.
      literals: how many words clauses can be made of.
    """
    memory = clauses.init(literals, width)
    weights = jnp.zeros((words, memory.columns.width), jnp.int16)
    return State(memory, weights, jnp.full((words, neighbors.RIVALS), neighbors.NOBODY, jnp.int32))
