"""The paper's learning rule, one example at a time."""

import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray

from tmjax.feedback import FeedbackRule, Observation, paper_feedback
from tmjax.machine import Example, Hyperparameters, Info, State, clause_outputs
from tmjax.positions import MEMORIZED, TOP
from wordbase.randomness import hashed_chance


def update(
    key: PRNGKeyArray,
    state: State,
    example: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
) -> tuple[State, Info]:
    """The paper's TMUpdate (section 3.3): learns from one example."""
    feedback_key, forgetting_key = jax.random.split(key)
    memorized = state.memory >= MEMORIZED
    outputs = clause_outputs(state.memory, example)
    weights = state.weights[example.target]
    votes = jnp.sum(weights * outputs)
    seen = Observation(outputs, memorized.sum(axis=0), weights, votes, example.label)
    recognize, erase, reject, weight_change = rule(feedback_key, seen, hyper)

    present = example.present[:, None]
    unlucky = hashed_chance(forgetting_key, 1 / hyper.specificity, state.memory.shape)
    up = (recognize & present) | (reject & ~present & ~memorized)
    down = unlucky & ((recognize & ~present) | erase)
    is_padding = example.target >= len(state.weights)
    frozen = (jnp.arange(len(present))[:, None] == example.masked) | is_padding
    moved = jnp.clip(state.memory.astype(jnp.int32) + up - down, 0, TOP).astype(jnp.uint8)
    state = State(
        memory=jnp.where(frozen, state.memory, moved),
        weights=state.weights.at[example.target].add(weight_change, mode="drop"),
    )
    return state, Info(votes, outputs.sum())


def step(
    key: PRNGKeyArray,
    state: State,
    batch: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
) -> tuple[State, Info]:
    """Applies `update` to each example of `batch` in turn."""

    def learn(state: State, keyed: tuple[PRNGKeyArray, Example]) -> tuple[State, Info]:
        return update(keyed[0], state, keyed[1], hyper, rule)

    return jax.lax.scan(learn, state, (jax.random.split(key, len(batch.target)), batch))
