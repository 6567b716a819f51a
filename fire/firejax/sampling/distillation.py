"""Pairs that the teacher labels. Half share a topic, because few random pairs are related."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from firejax.sampling.batches import Batch
from firejax.sampling.topics import Map, Places
from firejax.settings import FireSettings
from wordbase.arrays import map_rows, take
from wordbase.arrays.sharding import Shard
from wordbase.queries.ranking import top_k

_NEAREST_SHARE, _FEWEST_NEAREST = 0.01, 8  # Of the vocabulary.
_LABEL_POWER = 0.7  # Weak relations count for more than their cosines would give them.
_REPEATED = 0.5
_OWN_WEIGHT = 0.5


class TeacherIndex(NamedTuple):
    """The teacher as `sample` reads it.

    Attributes:
      teacher: a unit vector for each word.
      members: each word once for each of its places, in the order of the places' topics.
      topics: the topic of each of those.
      topic_starts: where each topic's members start.
      nearest: the words nearest to each topic.
    """

    teacher: Float[Array, "words rank"]
    members: Int[Array, "places"]
    topics: Int[Array, "places"]
    topic_starts: Int[Array, "topic_bounds"]
    nearest: Int[Array, "topics nearest"]


def build_index(
    teacher: Float[np.ndarray, "words rank"], layout: Map, places: Places
) -> TeacherIndex:
    order = np.argsort(places.topics, axis=None, kind="stable")
    topics = places.topics.ravel()[order]
    starts = np.searchsorted(topics, np.arange(len(layout.vectors) + 1))
    count = max(round(_NEAREST_SHARE * len(teacher)), _FEWEST_NEAREST)
    blocks = np.array_split(layout.vectors, len(layout.vectors) // 128 + 1)
    nearest = [top_k(cosines, count) for block in blocks for cosines in block @ teacher.T]
    ids = (order // places.topics.shape[1], topics, starts, nearest)
    return TeacherIndex._make([teacher, *(np.asarray(each, np.int32) for each in ids)])


def sample(key: PRNGKeyArray, index: TeacherIndex, settings: FireSettings, shard: Shard) -> Batch:
    """Draws micro-batches that pair the members of two topics with words near those topics."""
    _, blocks, side, _ = settings.plan(len(index.teacher))
    topic_key, member_key, near_key = jax.random.split(key, 3)
    two = take(index.topics, jax.random.randint(topic_key, (blocks, 2), 0, len(index.topics)))
    topics = two[:, np.arange(side) % 2]
    bounds = index.topic_starts[topics], index.topic_starts[topics + 1]
    first = take(index.members, jax.random.randint(member_key, topics.shape, *bounds))
    ranks = jax.random.randint(near_key, topics.shape, 0, index.nearest.shape[1])
    # Some members are on both sides, so that they meet one another and themselves.
    second = jnp.where(np.arange(side) < _REPEATED * side, first, index.nearest[topics, ranks])
    first, second = shard.local(first), shard.local(second)

    def cosines(ids: tuple[Array, Array]) -> Float[Array, "side side"]:
        return jnp.inner(*(take(index.teacher, each) for each in ids), precision="highest")

    labels = jnp.maximum(map_rows(cosines, (first, second), block=None), 0) ** _LABEL_POWER
    first, second = first[:, :, None], second[:, None, :]
    weights = jnp.where(first == second, _OWN_WEIGHT, 1) * (shard.indices < blocks)[:, None, None]
    return Batch(first, second, weights, labels)
