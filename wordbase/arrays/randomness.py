"""Cheap random bits in bulk."""

import math

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Integer, Key, PRNGKeyArray, UInt32


def hashed_at(key: PRNGKeyArray, positions: Integer[Array, "..."]) -> UInt32[Array, "..."]:
    """Like `jax.random.bits`, for noise that is needed by the million.

    Each element is a hash of the key and of its position. That fuses into the code that uses it,
    where threefry would cost more than the rest of a training step.
    """
    seed = jax.random.key_data(key)
    # Two rounds of multiply and shift, with the constants of MurmurHash3's finaliser.
    bits = evenly_spread(positions) + seed[0]
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x85EBCA6B) + seed[-1]
    bits = (bits ^ (bits >> 13)) * jnp.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)


def hashed_bits(key: PRNGKeyArray, shape: tuple[int, ...], first: int = 0) -> UInt32[Array, "..."]:
    """`hashed_at` each flat position of `shape`, counted from `first`."""
    return hashed_at(key, jnp.arange(math.prod(shape), dtype=jnp.uint32).reshape(shape) + first)


def hashed_randint(
    key: PRNGKeyArray, limit: ArrayLike, shape: tuple[int, ...], first: int = 0
) -> Integer[Array, "..."]:
    """Like `jax.random.randint` from 0, from `hashed_bits`. A limit of 0 gives 0."""
    return below(hashed_bits(key, shape, first), limit)


def hashed_keys(key: PRNGKeyArray, positions: ArrayLike) -> Key[Array, "..."]:
    """A key for each position, like `jax.random.fold_in`, but with far less code to compile."""
    halves = 2 * jnp.uint32(positions)[..., None] + jnp.arange(2, dtype=jnp.uint32)
    return jax.random.wrap_key_data(hashed_at(key, halves), impl="threefry2x32")


def evenly_spread(positions: Integer[Array, "..."]) -> UInt32[Array, "..."]:
    """The golden-ratio sequence. Any run of positions covers the 32-bit numbers almost evenly."""
    return positions.astype(jnp.uint32) * jnp.uint32(0x9E3779B9)


def below(bits: UInt32[Array, "..."], limit: ArrayLike) -> Integer[Array, "..."]:
    """Scales 32-bit numbers down to those from 0 to under `limit`."""
    # The high half of their 64-bit product. XLA cannot compile `lax.mulhi` for several devices.
    (high, low), (upper, lower) = (
        (each >> 16, each & 0xFFFF) for each in (bits, jnp.uint32(limit))
    )
    middle = high * lower + (low * lower >> 16)
    carried = low * upper + (middle & 0xFFFF)
    return (high * upper + (middle >> 16) + (carried >> 16)).astype(jnp.int32)


def hashed_bernoulli(
    key: PRNGKeyArray, probability: ArrayLike, shape: tuple[int, ...]
) -> Bool[Array, "..."]:
    """Like `jax.random.bernoulli`, from `hashed_bits`, to 24 bits of probability."""
    return hashed_bits(key, shape) >> 8 < jnp.uint32(jnp.float32(probability) * 2**24)
