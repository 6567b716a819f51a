"""How often each word gets a batch, and how far an example then moves its weights.

A rare word's few passages teach all that they can in a few batches. So it sits out most rounds,
and takes larger steps in the others.
"""

import math
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Int

from tmjax.settings import MAX_WEIGHT, TMSettings

EVERY_ROUND = 1024  # A rate is a word's batches in so many rounds.
_FREQUENT_WORDS, _FREQUENT_COUNT = 1500, 5000  # Either is enough for a batch in every round.
_POWER = 0.75
_LEAST_RATE = EVERY_ROUND // 16
_MICRO_BATCH = 32
_STEP, _LARGEST_STEP = 4, 10
_LARGE_STEP_ROUNDS = 31


def rates(counts: Sequence[int], settings: TMSettings) -> Int[np.ndarray, "words"]:
    """Each word's rate, from how often it occurs."""
    frequent = min(np.sort(counts)[-_FREQUENT_WORDS:][0], _FREQUENT_COUNT)
    shares = np.array(counts) / (1 if settings.equal_batches else max(frequent, 1))
    return np.clip(EVERY_ROUND * shares**_POWER, _LEAST_RATE, EVERY_ROUND).astype(np.int32)


def batches_before(round_number: Any, rates: Any) -> Any:
    """How many batches words of those rates have had. Every word has one in round 0."""
    return (round_number * rates + EVERY_ROUND - 1) // EVERY_ROUND


def micro_batch(settings: TMSettings) -> int:
    """After how many of a batch's examples the weights move. Large steps need short ones."""
    return math.gcd(2 * settings.examples_per_label, _MICRO_BATCH)


def step_sizes(
    round_number: Int[ArrayLike, "..."], rates: Int[Array, "..."], settings: TMSettings
) -> Int[Array, "..."]:
    """The most steps by which an example moves a weight. Late rounds halve them, for less noise."""
    slots = settings.accumulation * (2 * settings.window + 2)
    # Larger steps would carry an example's vote past the margin, or a weight past 16 bits.
    stable = min(
        8 * settings.margin // (3 * slots), (MAX_WEIGHT - 1) // settings.windows_in_batch * 2
    )
    sizes = jnp.minimum(_STEP * EVERY_ROUND // rates, min(max(stable, 1), _LARGEST_STEP))
    return jnp.where(jnp.less(round_number, _LARGE_STEP_ROUNDS), sizes, (sizes + 1) // 2)
