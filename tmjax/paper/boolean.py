"""Products of sparse Boolean matrices, at a cost that follows the number of true entries.

The shapes of this code are what XLA vectorises on a CPU: unrolled sums of whole rows, and
reductions over a leading axis. Read a profile after any change.
"""

import functools
import operator

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int, UInt8, UInt16, UInt32

from wordbase.arrays import fusion_barrier, pad_to_multiple, take

WORD_BITS = 32
_NIBBLE_MAX = 15
_GROUPS = 17  # Sums of 15 rows fill a nibble, and 17 of those fill a byte.


def pack(matrix: Bool[Array, "rows columns"]) -> UInt32[Array, "words columns"]:
    """Packs each 32 rows into one."""
    grouped = pad_to_multiple(matrix, WORD_BITS).reshape(-1, WORD_BITS, matrix.shape[1])
    bits = (grouped[:, bit].astype(jnp.uint32) << bit for bit in range(WORD_BITS))
    return functools.reduce(operator.or_, bits)


def unpack(words: UInt32[Array, "words columns"], rows: int) -> Bool[Array, "rows columns"]:
    bits = (words[:, None] >> jnp.arange(WORD_BITS, dtype=jnp.uint32)[:, None]) & 1
    return bits.reshape(-1, words.shape[1])[:rows] == 1


def conjunctions(
    included: Bool[Array, "literals clauses"], present: UInt32[Array, "words literals"]
) -> tuple[UInt32[Array, "words clauses"], Int[Array, "clauses"]]:
    """For each clause, the AND of its literals' packed columns, and how many literals it has."""
    remaining = fusion_barrier(pack(included))
    sizes = jax.lax.population_count(remaining).sum(axis=0, dtype=jnp.int32)
    clause = jnp.arange(len(sizes))

    def undecided(carry: tuple[Array, Array, Array]) -> Array:
        done, _, outputs = carry
        return jnp.any((done < sizes) & (outputs != 0))

    def and_last_literal(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        # The last literals are the rarest, so a long clause is soon false on the whole batch.
        done, remaining, outputs = carry
        at = jnp.max(jnp.where(remaining != 0, jnp.arange(len(remaining))[:, None], 0), axis=0)
        word = remaining[at, clause]
        bit = WORD_BITS - 1 - jax.lax.clz(word)
        column = present.at[:, at * WORD_BITS + bit.astype(jnp.int32)].get(mode="clip")
        remaining = remaining.at[at, clause].set(word & ~(jnp.uint32(1) << bit))
        return done + 1, remaining, jnp.where(done < sizes, outputs & column, outputs)

    all_true = jnp.full((len(present), len(sizes)), 2**WORD_BITS - 1, jnp.uint32)
    start = (jnp.int32(0), remaining, all_true)
    return jax.lax.while_loop(undecided, and_last_literal, start)[2], sizes


def running_counts(words: UInt32[Array, "words columns"]) -> Int[Array, "words columns"]:
    """How many bits of each column are set, up to and including each word."""
    counts = jax.lax.population_count(words).astype(jnp.int16)
    return jax.lax.scan(lambda total, row: (total + row,) * 2, 0 * counts[0], counts)[1]


def sum_rows(
    chosen: UInt32[Array, "words sums"],
    through: Int[Array, "words sums"],
    table: UInt8[Array, "rows columns"],
) -> tuple[Int[Array, "sums columns"], Int[Array, "sums columns"]]:
    """For each packed column of `chosen`, adds up those rows of two Boolean matrices.

    The matrices are bits 0 and 4 of `table`, whose last row is zeros. `through` is
    `running_counts(chosen)`.
    """
    shape = (chosen.shape[1], table.shape[1])
    groups = -(-through[-1].max().astype(jnp.int32) // _NIBBLE_MAX)

    def add_group(group: Array, sums: UInt16[Array, "sums columns"]) -> Array:
        ranks = group * _NIBBLE_MAX + jnp.arange(_NIBBLE_MAX)
        rows = fusion_barrier(_true_rows(chosen, through, ranks, fill=len(table) - 1))
        nibbles = functools.reduce(operator.add, (take(table, row) for row in rows))
        wide = nibbles.astype(jnp.uint16)
        return sums + ((wide | (wide << 4)) & 0x0F0F)

    def add_groups(number: Array, sums: UInt32[Array, "sums columns"]) -> Array:
        first, last = number * _GROUPS, jnp.minimum((number + 1) * _GROUPS, groups)
        narrow = jax.lax.fori_loop(first, last, add_group, jnp.zeros(shape, jnp.uint16))
        wide = narrow.astype(jnp.uint32)
        return sums + ((wide | (wide << 8)) & 0x00FF00FF)

    both = jax.lax.fori_loop(0, -(-groups // _GROUPS), add_groups, jnp.zeros(shape, jnp.uint32))
    return (both & 0xFFFF).astype(jnp.int32), (both >> 16).astype(jnp.int32)


def _true_rows(
    words: UInt32[Array, "words columns"],
    through: Int[Array, "words columns"],
    ranks: Int[Array, "ranks"],
    fill: int,
) -> Int[Array, "ranks columns"]:
    """Each column's true rows of the given ranks (0 is its first), or `fill` past its last."""
    ranks = ranks[:, None].astype(through.dtype)
    passed = ((counts <= ranks).astype(through.dtype) for counts in through)
    at = fusion_barrier(jnp.minimum(functools.reduce(operator.add, passed), len(words) - 1))
    at = at.astype(jnp.int32)
    flat = at * words.shape[1] + jnp.arange(words.shape[1])
    word, count = fusion_barrier((take(words.ravel(), flat), take(through.ravel(), flat)))
    wanted_and_higher = (count - ranks).astype(jnp.uint32)
    bit = jnp.zeros_like(word)
    for stride in (16, 8, 4, 2, 1):
        is_higher = jax.lax.population_count(word >> (bit + stride)) >= wanted_and_higher
        bit = jnp.where(is_higher, bit + stride, bit)
    return jnp.where(ranks < count, at * WORD_BITS + bit.astype(jnp.int32), fill)
