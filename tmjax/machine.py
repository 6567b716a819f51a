"""The Tsetlin Machine autoencoder: its state, its examples and its prediction.

Equation and section numbers are those of Bhattarai et al., "Tsetlin Machine Embedding:
Representing Words Using Logical Expressions" (arXiv 2301.00709).
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, UInt8

from tmjax.forms import Form
from tmjax.positions import MEMORIZED, TOP


class State(NamedTuple):
    """One automaton for each clause and literal, and one weight for each word and clause."""

    memory: UInt8[Array, "literals clauses"]
    weights: Int[Array, "words clauses"]

    def included(self) -> dict[Form, Bool[np.ndarray, "clauses literals"]]:
        """Which literals each clause holds. All are conjunctions."""
        return {Form.ALL: np.asarray(self.memory).T >= MEMORIZED}


class Example(NamedTuple):
    """The paper's [k, x, q]. A batch is an `Example` whose fields have a leading axis.

    Attributes:
      target: the word to predict. A target past the last word marks padding, which teaches nothing.
      masked: the target's own literal, or the number of literals if it is not one.
      present: which literals the text holds.
      label: whether the text holds the target.
    """

    target: Int[Array, "*batch"]
    masked: Int[Array, "*batch"]
    present: Bool[Array, "*batch literals"]
    label: Bool[Array, "*batch"]


class Hyperparameters(NamedTuple):
    """All can be traced, so `vmap` can sweep them.

    Attributes:
      margin: T, the vote sum at which an example stops teaching.
      specificity: s. An absent literal is forgotten a step with probability 1/s.
      literal_budget: a clause with more literals gets Type Ib in place of Ia, as in tmu.
        The paper has no budget, which is 0 here.
    """

    margin: ArrayLike
    specificity: ArrayLike
    literal_budget: ArrayLike = 0


class Info(NamedTuple):
    """How the machine did on each example, before it learned from it.

    Attributes:
      votes: the weighted clause sum. The prediction is `votes >= 0`.
      fired: how many clauses were true.
    """

    votes: Int[Array, "*batch"]
    fired: Int[Array, "*batch"]


def figures(info: Info, label: Bool[Array, "batch"]) -> Float[Array, "3 batch"]:
    """For each example, the values whose means `metrics` names."""
    return jnp.stack([(info.votes >= 0) == label, info.fired, abs(info.votes)], dtype=jnp.float32)


def metrics(means: list[float], clauses: int) -> dict[str, float]:
    accuracy, fired, votes = means
    named = {"accuracy": accuracy, "firing_rate": fired / clauses, "absolute_votes": votes}
    return {name: round(value, 4) for name, value in named.items()}


def init(
    key: PRNGKeyArray,
    words: int,
    clauses: int,
    literals: int,
    seeds: Int[ArrayLike, "seeds"] | None = None,
) -> State:
    """Returns a machine with weights of +1 or -1, and every literal just Forgotten.

    `seeds` departs from the paper: clause j starts as literal `seeds[j]` alone, firmly Memorized,
    going round again if there are more clauses than seeds. Clauses that start alike see the same
    counts in a batch, and collapse onto the same words.
    """
    memory = jnp.full((literals, clauses), MEMORIZED - 1, jnp.uint8)
    if seeds is not None:
        memory = memory.at[jnp.resize(seeds, (clauses,)), jnp.arange(clauses)].set(TOP)
    return State(memory, jax.random.rademacher(key, (words, clauses), jnp.int32))


def clause_outputs(
    memory: UInt8[Array, "literals clauses"], example: Example
) -> Bool[Array, "clauses"]:
    """Equation 1, with the target's own literal masked to 1. An empty clause is true."""
    present = example.present.at[example.masked].set(True, mode="drop")
    return jnp.all(present[:, None] | (memory < MEMORIZED), axis=0)


def predict(state: State, example: Example) -> Bool[Array, ""]:
    """Equations 4 to 6: whether the clauses that fire vote for the target. The label is unused."""
    return jnp.sum(state.weights[example.target] * clause_outputs(state.memory, example)) >= 0
