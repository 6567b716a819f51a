"""The least time that a step could take on a device, from its bandwidth and its arithmetic."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from firejax import FireSettings


class Cost(NamedTuple):
    """Bytes moved and operations done, for one item or in one second."""

    bytes: float
    operations: float


def least_cost(settings: Any, words: int, literals: int) -> Cost:
    """For one example or pair. Every pass over the state reads and writes it once."""
    if isinstance(settings, FireSettings):
        dim, (field, layers, locations, *_) = settings.dim, settings.method
        # An update passes over the parameters and their moments. A pair evaluates two fields at K
        # points, and its gradient costs twice that again.
        a_layer = 3 * dim + 5 if field == "radial" else 6 * dim + 2
        state = 16 * words * settings.parameters / settings.plan(words).batch_pairs
        return Cost(state, 3 * 2 * locations * layers * a_layer)
    if settings.step == "any_of":
        # A window costs a cache line for its place and one for its text; a batch, its word's row.
        row = 4 * min(settings.clauses, literals) / (2 * settings.examples_per_label)
        return Cost(128 * settings.accumulation + row, 4 * settings.window * settings.accumulation)
    # An example reads and writes its weights, and a batch the automata. Each context costs two
    # cache lines. No clause can get feedback without a vote and a draw.
    state = settings.clauses * (8 + 2 * literals / min(settings.batch_size, words))
    return Cost(state + 128 * settings.accumulation, 4 * settings.clauses)


def device_rates() -> Cost:
    """What one device does in a second: a pass over 512 MB, and a product of float matrices."""
    side = 2048 if jax.default_backend() == "cpu" else 8192
    large, square = jnp.ones(1 << 27), jnp.full((side, side), 1 / side)
    streaming = _fastest(lambda array: array + 1, large)
    multiplying = _fastest(lambda array: jnp.dot(array, array, precision="highest"), square)
    return Cost(8 * (1 << 27) / streaming, 2 * side**3 / multiplying)


def _fastest(function: Callable[[jax.Array], jax.Array], array: jax.Array) -> float:
    compiled, times = jax.jit(function, donate_argnums=0), []
    for _ in range(6):
        began = time.perf_counter()
        array = compiled(array).block_until_ready()
        times.append(time.perf_counter() - began)
    return min(times)
