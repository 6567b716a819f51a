"""The paper's learning rule, one example at a time."""

import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray

from tmjax.feedback import FeedbackRule, Observation, forgets, paper_feedback
from tmjax.machine import Example, Hyperparameters, Info, State, clause_outputs
from tmjax.positions import MEMORIZED, TOP
from wordbase.randomness import hashed_at
from wordbase.sharding import Share


def update(
    key: PRNGKeyArray,
    state: State,
    example: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
    share: Share | None = None,
) -> tuple[State, Info]:
    """The paper's TMUpdate (section 3.3): learns from one example.

    With a `share`, the state holds those clauses only, and the devices add up their votes.
    """
    share = share or Share(state.memory.shape[1])
    is_real = share.numbers < share.total
    feedback_key, forgetting_key = jax.random.split(key)
    memorized = state.memory >= MEMORIZED
    outputs = clause_outputs(state.memory, example) & is_real
    weights = state.weights[example.target]
    info = share.sum(Info(jnp.sum(weights * outputs), outputs.sum()))
    seen = Observation(
        share.numbers, outputs, memorized.sum(axis=0), weights, info.votes, example.label
    )
    recognize, erase, reject, weight_change = rule(feedback_key, seen, hyper)

    present, literals = example.present[:, None], jnp.arange(len(state.memory))[:, None]
    unlucky = forgets(
        hashed_at(forgetting_key, literals * share.total + share.numbers), hyper.specificity
    )
    up = (recognize & present) | (reject & ~present & ~memorized)
    down = unlucky & ((recognize & ~present) | erase)
    is_padding = example.target >= len(state.weights)
    frozen = (literals == example.masked) | is_padding
    moved = jnp.clip(state.memory.astype(jnp.int32) + up - down, 0, TOP).astype(jnp.uint8)
    state = State(
        memory=jnp.where(frozen, state.memory, moved),
        weights=state.weights.at[example.target].add(weight_change, mode="drop"),
    )
    return state, info


def step(
    key: PRNGKeyArray,
    state: State,
    batch: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
    share: Share | None = None,
) -> tuple[State, Info]:
    """Applies `update` to each example of `batch` in turn."""

    def learn(state: State, keyed: tuple[PRNGKeyArray, Example]) -> tuple[State, Info]:
        return update(keyed[0], state, keyed[1], hyper, rule, share)

    return jax.lax.scan(learn, state, (jax.random.split(key, len(batch.target)), batch))
