"""The automata that decide which words a clause holds.

Every literal is in exactly one clause, at first its own. It has an automaton for staying in that
clause, and one for joining the clause of each of a few candidate words. `swaps` gives the feedback.
"""

import dataclasses
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Int, Integer, PRNGKeyArray, UInt8

from tmjax.positions import MEMORIZED, TOP
from wordbase.arrays import largest
from wordbase.arrays.randomness import hashed_randint

CANDIDATES = 8
START = MEMORIZED - 24  # It takes a few rounds of steady evidence to reach the boundary.


class Columns(NamedTuple):
    """Which clauses have a column in a row of weights.

    Clauses are numbered by how many tokens they cover, the most first. A row has three blocks of
    columns, for three ways in which a clause can be true of a hidden word.

    Attributes:
      near: the first block. Each of the first `near` clauses is true if it has a word in the
        window.
      ordered: the size of the other two. They are for the first `ordered` clauses, when the hidden
        word comes right after one of their words, and when it comes right before.
    """

    near: int
    ordered: int

    @property
    def width(self) -> int:
        return self.near + 2 * self.ordered

    def of(self, clause: Int[Array, "items"]) -> Int[Array, "3 items"]:
        """Each clause's near, after and before column, or `width` where it has none."""
        first = jnp.array([[0], [self.near], [self.near + self.ordered]])
        count = jnp.array([[self.near], [self.ordered], [self.ordered]])
        return jnp.where(clause < count, first + clause, self.width)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Memory:
    """The pool of clauses. Literals are numbered by frequency, most frequent first.

    Attributes:
      clause: the clause that holds each literal.
      candidates: the literals whose clauses each literal might join.
      positions: each literal's automaton for its own clause, then one for each candidate's.
      columns: which clauses have weights.
    """

    clause: Int[Array, "literals"]
    candidates: Int[Array, "literals candidates"]
    positions: UInt8[Array, "literals automata"]
    columns: Columns = dataclasses.field(metadata={"static": True})


def init(literals: int, width: int) -> Memory:
    """Makes a pool in which every literal is alone in its clause.

    Args:
      literals: how many words clauses can be made of.
      width: the most columns. A tenth goes to `after:` clauses, and a tenth to `before:` ones.

    Returns:
      The pool.
    """
    ordered = min(width // 10, literals)
    own = jnp.arange(literals)
    return Memory(
        clause=own,
        candidates=jnp.tile(own[:, None], CANDIDATES),
        positions=jnp.full((literals, 1 + CANDIDATES), START, jnp.uint8),
        columns=Columns(min(width - 2 * ordered, literals), ordered),
    )


def clause_of_word(
    memory: Memory, literal_words: Int[Array, "literals"], words: int
) -> Integer[Array, "entries"]:
    """Makes the table in which `weights.step` looks up the entries of a `sampling.Batch`.

    Args:
      memory: the pool.
      literal_words: the word id of each literal.
      words: the size of the vocabulary.

    Returns:
      For each possible entry, the column that it makes true, or the width if there is none.
    """
    none = jnp.full((3, words + 1), memory.columns.width)
    return none.at[:, literal_words].set(memory.columns.of(memory.clause)).ravel()


def choose_tests(memory: Memory, count: int, budget: ArrayLike) -> Int[Array, "literals count"]:
    """Picks the automata of each literal that are worth a swap test.

    Args:
      memory: the pool.
      count: how many to pick.
      budget: the most literals in a clause.

    Returns:
      Columns of `memory.positions`: the automaton for staying unless the literal is alone, and then
        the highest of those for other clauses with room. Ties go to the nearer candidate.
    """
    sizes, theirs = _sizes(memory.clause), memory.clause[memory.candidates]
    is_open = (theirs != memory.clause[:, None]) & (sizes[theirs] < budget)
    staying = jnp.where(sizes[memory.clause] > 1, TOP + 1, -1)
    joining = jnp.where(is_open, jnp.int32(memory.positions[:, 1:]), -1)
    return largest(jnp.column_stack([staying, joining]), count)


def draw_members(key: PRNGKeyArray, memory: Memory) -> Int[Array, "literals automata"]:
    """Picks the literal that each automaton's swap test is against.

    Args:
      key: decides the picks.
      memory: the pool.

    Returns:
      For each automaton, a random literal of the clause that it is about. For a literal's own
        clause that is another member, or the literal itself if it is alone.
    """
    count, clause = len(memory.clause), memory.clause
    literal = jnp.arange(count)
    # A random ticket for each literal, from which the literal can be read back.
    tickets = hashed_randint(key, 2**30 // count, (count,)) * count + literal
    first = jax.ops.segment_max(tickets, clause, count)[clause]
    second = jax.ops.segment_max(jnp.where(tickets == first, -1, tickets), clause, count)[clause]
    mate = jnp.where((tickets == first) & (second >= 0), second, first)
    return jnp.column_stack([mate, first[memory.candidates]]) % count


def step(memory: Memory, feedback: Int[Array, "literals automata"]) -> Memory:
    """Moves every automaton by its feedback, within 0 and `TOP`.

    Two kinds of automaton are held still, because their tests mean nothing: a lone literal's
    automaton for staying, and one for a candidate that is already in the literal's clause.

    Args:
      memory: the pool.
      feedback: from `swaps.feedback`.

    Returns:
      The pool with new positions. No literal changes its clause until `regroup`.
    """
    moved = jnp.clip(memory.positions + feedback, 0, TOP)
    staying = jnp.where(_is_alone(memory.clause), MEMORIZED - 1, moved[:, 0])
    is_own = memory.clause[memory.candidates] == memory.clause[:, None]
    positions = jnp.column_stack([staying, jnp.where(is_own, START, moved[:, 1:])])
    return dataclasses.replace(memory, positions=positions.astype(jnp.uint8))


def regroup(memory: Memory, budget: ArrayLike) -> Memory:
    """Moves literals between clauses as their automata say.

    A literal whose own automaton is Forgotten leaves its clause. A literal asks to join the clause
    of its highest Memorized automaton, if that is above its own. Each clause with room admits the
    highest that asks, and only that one, because two newcomers have not been tested together.

    Args:
      memory: the pool after `step`.
      budget: the most literals in a clause.

    Returns:
      The new pool. Until `renumber`, a clause has the number of its most frequent literal.
    """
    count, clause = len(memory.clause), memory.clause
    literal, own = jnp.arange(count), jnp.int32(memory.positions[:, 0])
    theirs = clause[memory.candidates]
    offers = jnp.where(_sizes(clause)[theirs] < budget, jnp.int32(memory.positions[:, 1:]), 0)
    offer, wanted = offers.max(axis=1), theirs[literal, offers.argmax(axis=1)]
    asks = (offer >= MEMORIZED) & (offer > own)
    highest = jnp.zeros(count, jnp.int32).at[wanted].max(offer * asks)
    leads = asks & (offer == highest[wanted])
    admitted = leads & (literal == _first(jnp.where(leads, wanted, count))[wanted])
    # When a lone literal gets a newcomer, its own automaton starts at the newcomer's position.
    own = jnp.where(admitted, offer, jnp.where(_is_alone(clause), highest[clause], own))
    leaves = ~_is_alone(clause) & (own < MEMORIZED)
    label = jnp.where(admitted, wanted, jnp.where(leaves, count + literal, clause))
    positions = memory.positions.at[:, 0].set(own.astype(jnp.uint8))
    return dataclasses.replace(memory, clause=_first(label)[label], positions=positions)


def renumber(
    memory: Memory, label: Int[Array, "literals"], counts: Int[Array, "literals"]
) -> tuple[Memory, Int[Array, "width"]]:
    """Groups the literals by `label`, and numbers the groups by the tokens that they cover.

    Args:
      memory: the old pool.
      label: literals with equal labels share a clause. Each is under twice their number.
      counts: how often each literal occurs. Their sum must fit in 32 bits.

    Returns:
      The new pool, and for each of its columns the old column whose weights it takes over, or the
        width if it starts from zero. Weights stay with a clause's most frequent literal.
    """
    count, columns = len(label), memory.columns
    literal, leader = jnp.arange(count), _first(label)[label]
    tokens = jax.ops.segment_sum(counts, leader, count)
    number = jnp.zeros_like(label).at[jnp.argsort(-tokens, stable=True)].set(literal)
    clause = number[leader]
    inherits = (leader == literal) & (_first(memory.clause)[memory.clause] == literal)
    targets = jnp.where(inherits, columns.of(clause), columns.width)
    sources = jnp.full(columns.width, columns.width).at[targets]
    return (
        dataclasses.replace(memory, clause=clause),
        sources.set(columns.of(memory.clause), mode="drop"),
    )


def _first(label: Int[Array, "literals"]) -> Int[Array, "2*literals"]:
    """The most frequent literal with each label."""
    return jax.ops.segment_min(jnp.arange(len(label)), label, 2 * len(label))


def _is_alone(clause: Int[Array, "literals"]) -> Bool[Array, "literals"]:
    return _sizes(clause)[clause] == 1


def _sizes(clause: Int[Array, "literals"]) -> Int[Array, "literals"]:
    return jnp.bincount(clause, length=len(clause))
