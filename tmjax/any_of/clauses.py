"""The automata that decide which words a clause holds.

`a OR b` is the complement of the paper's `NOT a AND NOT b`, so a word's link to the first is a
negative weight on the second. The paper's feedback then moves `NOT c` up when `c` is in a
positive example of a linked word (Type II), and down when it is in a negative one (Type I).
Windows are symmetric, so each literal finds those linked words in its own batch.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int, Int16, PRNGKeyArray, UInt8

from tmjax.any_of.sampling import Batch
from tmjax.feedback import forgets
from tmjax.positions import MEMORIZED, TOP
from wordbase.arrays import pad_to_multiple, settled, take
from wordbase.randomness import hashed_bits
from wordbase.sharding import Share

_LINKS = 4  # Feedback through weak links would send most literals to a few broad clauses.
_ADMITTED = MEMORIZED + 32  # Clear of the boundary, so that one unlucky batch does not undo it.


def init(literals: int, clauses: int) -> UInt8[Array, "literals clauses"]:
    """Clause j starts as literal j alone, and every other literal is fully Forgotten."""
    return jnp.eye(literals, clauses, dtype=jnp.uint8) * jnp.uint8(TOP)


def clause_of_word(
    memory: UInt8[Array, "literals clauses"],
    literal_words: Int[Array, "literals"],
    words: int,
    share: Share | None = None,
) -> Int[Array, "words+1"]:
    """The one clause that holds each word, or the number of clauses if none does."""
    clauses = memory.shape[1]
    own = jnp.where(memory.max(axis=1) >= MEMORIZED, (memory >= MEMORIZED).argmax(axis=1), clauses)
    return jnp.full(words + 1, clauses).at[literal_words].set(share.join(own) if share else own)


def strongest_links(weights: Int16[Array, "clauses"]) -> Int[Array, "links"]:
    """The heaviest clause in each of a few interleaved groups, or the number of clauses if none."""
    grouped = pad_to_multiple(weights, _LINKS).reshape(-1, _LINKS)
    heaviest = grouped.argmax(axis=0) * _LINKS + jnp.arange(_LINKS)
    return jnp.where(grouped.max(axis=0) > 0, heaviest, len(weights))


def step(
    key: PRNGKeyArray,
    positions: UInt8[Array, "clauses"],
    batch: Batch,
    links: Int[Array, "words+1 links"],
    specificity: ArrayLike,
) -> tuple[UInt8[Array, "clauses"], Int[Array, ""]]:
    """Moves one literal's automata by the feedback of its batch, and says which clause it wants.

    It wants one if it is in none and has crossed the boundary. The number of clauses means none.

    The clauses compete for the literal: all its automata are shifted down by the overshoot of
    the leading Forgotten one, which can push it out of the clause that holds it. A literal that
    has reached the top of a clause stays there, so no clause becomes empty.
    """
    change = jnp.where(
        batch.label, 1, -1 * forgets(hashed_bits(key, batch.label.shape), specificity)
    )
    linked = settled(take(links, batch.present))
    moved = (
        jnp.pad(positions.astype(jnp.int32), (0, 1))
        .at[linked.ravel()]
        .add(jnp.broadcast_to(change[:, None], linked.shape).ravel(), wrap_negative_indices=False)
    )[:-1]
    held = positions >= MEMORIZED
    contenders = jnp.where(held, 0, moved)
    overshoot = jnp.maximum(contenders.max() - (MEMORIZED - 1), 0)
    shifted = jnp.clip(moved - overshoot, 0, jnp.where(held, TOP, MEMORIZED - 1)).astype(jnp.uint8)
    new = jnp.where(positions.max() == TOP, positions, shifted)
    is_ready = (overshoot > 0) & (new.max() < MEMORIZED)
    return new, jnp.where(is_ready, contenders.argmax(), len(positions))


def admit(
    memory: UInt8[Array, "literals clauses"],
    wanted: Int[Array, "literals"],
    has_room: Bool[Array, "clauses"],
    share: Share | None = None,
) -> UInt8[Array, "literals clauses"]:
    """Each clause with room Memorizes the first, most frequent, of the literals that want it.

    The rest do not settle for another clause, where they would be noise.
    """
    share, clauses = share or Share(len(memory)), memory.shape[1]
    first = jax.ops.segment_min(jnp.arange(share.total), share.join(wanted), clauses)
    admitted = jnp.where(has_room, first - share.first, -1)
    cells = memory.at[admitted, jnp.arange(clauses)]
    return cells.set(_ADMITTED, mode="drop", wrap_negative_indices=False)
