"""Evaluates the clauses on a batch, and sums its feedback for each automaton.

Both are products of Boolean matrices. A CPU follows their true bits, and an accelerator
multiplies them whole.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int, UInt8, UInt32

from tmjax.feedback import Feedback
from tmjax.machine import Example
from tmjax.paper import boolean
from wordbase.arrays import by_platform, count_both, fusion_barrier, take

_RECOGNIZE, _ERASE, _REJECT = 1, 2, 16  # Types Ia and II lie in the two halves of a byte.


class Counts(NamedTuple):
    """What a batch asks of each automaton. An example never counts for its target's literal.

    Attributes:
      memorize: Type Ia events in which the literal was present.
      forget: the other Type I events. Each is a step down with probability 1/s.
      invalidate: Type II events in which it was absent. Each is a step up if it is Forgotten.
    """

    memorize: Int[Array, "literals clauses"]
    forget: Int[Array, "literals clauses"]
    invalidate: Int[Array, "literals clauses"]


class Presence(NamedTuple):
    """The literals as the clauses see them, each target's own masked to 1."""

    plain: Bool[Array, "batch literals"]
    packed: UInt32[Array, "words literals"]


class Events(NamedTuple):
    """A batch's feedback, arranged for `count`. The last row of each table is no example."""

    kinds: UInt8[Array, "padded_batch clauses"]
    firing_kinds: UInt8[Array, "padded_batch clauses"]
    type_i: Int[Array, "clauses"]
    type_ii: Int[Array, "clauses"]
    present: Presence
    present_through: Int[Array, "words literals"]
    masked_in: Int[Array, "literals"]


def presence(batch: Example) -> Presence:
    examples = jnp.arange(len(batch.target))
    plain = batch.present.at[examples, batch.masked].set(True, mode="drop", unique_indices=True)
    return Presence(plain, boolean.pack(plain))


def outputs(
    included: Bool[Array, "literals clauses"], present: Presence
) -> tuple[Bool[Array, "batch clauses"], Int[Array, "clauses"]]:
    """Which clauses each example makes true, and how many literals each has."""

    def by_bits() -> tuple[Array, Array]:
        packed, sizes = boolean.conjunctions(included, present.packed)
        return boolean.unpack(packed, len(present.plain)), sizes

    def by_product() -> tuple[Array, Array]:
        sizes = included.sum(axis=0, dtype=jnp.int32)
        return count_both(present.plain, included) == sizes, sizes

    return by_platform(cpu=by_bits, accelerator=by_product)


def index_events(feedback: Feedback, present: Presence, masked: Int[Array, "batch"]) -> Events:
    kinds = (
        feedback.recognize * jnp.uint8(_RECOGNIZE)
        + feedback.erase * jnp.uint8(_ERASE)
        + feedback.reject * jnp.uint8(_REJECT)
    )
    kinds = fusion_barrier(jnp.pad(kinds, ((0, 1), (0, 0))))
    examples = jnp.arange(len(masked))
    return Events(
        kinds=kinds,
        firing_kinds=fusion_barrier(kinds & (_RECOGNIZE | _REJECT)),
        type_i=fusion_barrier(jnp.sum(kinds & (_RECOGNIZE | _ERASE) != 0, axis=0, dtype=jnp.int32)),
        type_ii=fusion_barrier(jnp.sum(kinds == _REJECT, axis=0, dtype=jnp.int32)),
        present=present,
        present_through=boolean.running_counts(present.packed),
        masked_in=jnp.full(present.plain.shape[1], len(masked))
        .at[masked]
        .set(examples, mode="drop"),
    )


def count(events: Events, first: ArrayLike, literals: int) -> Counts:
    """Returns the counts of `literals` literals, from number `first` on."""
    plain, packed, through, masked_in = (
        jax.lax.dynamic_slice_in_dim(array, first, literals, axis=-1)
        for array in (*events.present, events.present_through, events.masked_in)
    )
    recognized, rejected = by_platform(
        cpu=lambda: boolean.sum_rows(packed, through, events.firing_kinds),
        accelerator=lambda: (
            count_both(plain.T, events.kinds[:-1] == _RECOGNIZE),
            count_both(plain.T, events.kinds[:-1] == _REJECT),
        ),
    )
    # A masked literal was present, so its example has counted for Type Ia or Ib, and not for II.
    own = fusion_barrier(take(events.kinds, masked_in))
    return Counts(
        memorize=recognized - (own == _RECOGNIZE),
        forget=events.type_i - recognized - (own == _ERASE),
        invalidate=events.type_ii - rejected,
    )
