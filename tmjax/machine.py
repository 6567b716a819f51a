"""The Tsetlin Machine autoencoder as its paper defines it: state, examples and prediction.

`tmjax.paper` learns this machine. `tmjax.any_of` has a state of its own, and shares `Info`.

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


class PaperState(NamedTuple):
    """The paper's machine.

    Attributes:
      memory: the position of one automaton for each literal and clause. From `MEMORIZED` up, the
        clause holds the literal.
      weights: how strongly each clause votes for or against each word.
    """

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
    """The numbers that steer feedback. All can be traced, so `vmap` can sweep them.

    Attributes:
      margin: T, the vote sum at which an example gives no more feedback.
      specificity: s. An absent literal is forgotten a step with probability 1/s.
      literal_budget: a clause with more literals gets Type Ib in place of Ia, as in tmu. The paper
        has no budget, which is 0 here.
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


def example_metrics(info: Info, label: Bool[Array, "*batch"]) -> Float[Array, "3 *batch"]:
    """Returns for each example: whether it was predicted right, its true clauses and |votes|."""
    return jnp.stack([(info.votes >= 0) == label, info.fired, abs(info.votes)], dtype=jnp.float32)


def named_metrics(means: Float[Array, "3"], clauses: int) -> dict[str, Float[Array, ""]]:
    """Names the means of `example_metrics`, as a run's log has them."""
    accuracy, fired, votes = means
    return {"accuracy": accuracy, "firing_rate": fired / clauses, "absolute_votes": votes}


def init(
    key: PRNGKeyArray,
    words: int,
    clauses: int,
    literals: int,
    seeds: Int[ArrayLike, "seeds"] | None = None,
) -> PaperState:
    """Makes a machine with weights of +1 or -1, and every literal just Forgotten.

    Args:
      key: decides the weights.
      words: the size of the vocabulary.
      clauses: n, the number of clauses.
      literals: how many words clauses can be made of.
      seeds: if given, clause j starts as literal `seeds[j]` alone, firmly Memorized. They repeat if
        there are more clauses than seeds. This departs from the paper, because clauses that start
        alike see the same counts in a batch, and collapse onto the same words.

    Returns:
      The untrained state.
    """
    memory = jnp.full((literals, clauses), MEMORIZED - 1, jnp.uint8)
    if seeds is not None:
        memory = memory.at[jnp.resize(seeds, (clauses,)), jnp.arange(clauses)].set(TOP)
    return PaperState(memory, jax.random.rademacher(key, (words, clauses), jnp.int32))


def clause_outputs(
    memory: UInt8[Array, "literals clauses"], example: Example
) -> Bool[Array, "clauses"]:
    """Evaluates every clause on one example (equation 1).

    Args:
      memory: the automata.
      example: its target's own literal counts as present, so that no clause can depend on it.

    Returns:
      Whether the example holds all of each clause's literals. An empty clause is true.
    """
    present = example.present.at[example.masked].set(True, mode="drop")
    return jnp.all(present[:, None] | (memory < MEMORIZED), axis=0)


def predict(state: PaperState, example: Example) -> Bool[Array, ""]:
    """Predicts whether an example holds its target (equations 4 to 6).

    Args:
      state: the machine.
      example: one example. Its label is not read.

    Returns:
      Whether the target's weights on the true clauses add up to 0 or more.
    """
    return jnp.sum(state.weights[example.target] * clause_outputs(state.memory, example)) >= 0
