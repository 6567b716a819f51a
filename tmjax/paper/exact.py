"""The paper's learning rule, one example at a time."""

import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray

from tmjax.feedback import FeedbackRule, Observation, forgets, paper_feedback
from tmjax.machine import Example, Hyperparameters, Info, PaperState, clause_outputs
from tmjax.positions import MEMORIZED, TOP
from wordbase.arrays.randomness import hashed_at
from wordbase.arrays.sharding import Shard


def update(
    key: PRNGKeyArray,
    state: PaperState,
    example: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
    shard: Shard | None = None,
) -> tuple[PaperState, Info]:
    """Learns from one example. This is the paper's TMUpdate (section 3.3).

    Args:
      key: decides the feedback and the forgetting.
      state: the machine.
      example: one example, without a batch axis.
      hyper: T, s and the literal budget.
      rule: decides each clause's feedback.
      shard: inside a `jax.shard_map`, which clauses `state` holds. The devices add up their votes.

    Returns:
      The next state, and the old state's votes on the example.
    """
    shard = shard or Shard(state.memory.shape[1])
    is_real = shard.indices < shard.total
    feedback_key, forgetting_key = jax.random.split(key)
    memorized = state.memory >= MEMORIZED
    outputs = clause_outputs(state.memory, example) & is_real
    weights = state.weights[example.target]
    info = shard.psum(Info(jnp.sum(weights * outputs), outputs.sum()))
    seen = Observation(
        shard.indices, outputs, memorized.sum(axis=0), weights, info.votes, example.label
    )
    recognize, erase, reject, weight_change = rule(feedback_key, seen, hyper)

    present, literals = example.present[:, None], jnp.arange(len(state.memory))[:, None]
    unlucky = forgets(
        hashed_at(forgetting_key, literals * shard.total + shard.indices), hyper.specificity
    )
    up = (recognize & present) | (reject & ~present & ~memorized)
    down = unlucky & ((recognize & ~present) | erase)
    is_padding = example.target >= len(state.weights)
    frozen = (literals == example.masked) | is_padding
    moved = jnp.clip(state.memory.astype(jnp.int32) + up - down, 0, TOP).astype(jnp.uint8)
    state = PaperState(
        memory=jnp.where(frozen, state.memory, moved),
        weights=state.weights.at[example.target].add(weight_change, mode="drop"),
    )
    return state, info


def step(
    key: PRNGKeyArray,
    state: PaperState,
    batch: Example,
    hyper: Hyperparameters,
    rule: FeedbackRule = paper_feedback,
    shard: Shard | None = None,
) -> tuple[PaperState, Info]:
    """Applies `update` (section 3.3) to each example of a batch in turn.

    Args:
      key: decides the feedback and the forgetting.
      state: the machine.
      batch: from `sampling.sample`.
      hyper: T, s and the literal budget.
      rule: decides each clause's feedback from one example.
      shard: inside a `jax.shard_map`, which clauses `state` holds. The devices add up their votes.

    Returns:
      The next state, and the votes on each example just before it was learned.
    """

    def learn(state: PaperState, keyed: tuple[PRNGKeyArray, Example]) -> tuple[PaperState, Info]:
        return update(keyed[0], state, keyed[1], hyper, rule, shard)

    return jax.lax.scan(learn, state, (jax.random.split(key, len(batch.target)), batch))
