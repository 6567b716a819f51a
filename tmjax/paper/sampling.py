"""Algorithm 1's examples: the union of random contexts with the target word, or without it."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Bool, Int, PRNGKeyArray

from tmjax.machine import Example
from tmjax.paper.boolean import WORD_BITS
from wordbase.arrays import settled, take
from wordbase.errors import InputError
from wordbase.randomness import hashed_below
from wordbase.runs.settings import INT32_MAX
from wordbase.text.corpus import Corpus

_PIECE = 8  # Rows of one width can be gathered at once, and waste little on a short context.


class Index(NamedTuple):
    """A corpus as `sample` reads it.

    Attributes:
      postings: the contexts that hold each word, in order, one word after another.
      posting_starts: where each word's contexts start.
      pieces: each context's literals, padded with the number of literals to whole rows.
      piece_starts: each context's first row.
      literal_of_word: each word's literal, or the number of literals if it is not one.
      literal_words: each literal's word.
    """

    postings: Int[Array, "occurrences"]
    posting_starts: Int[Array, "words+1"]
    pieces: Int[Array, "pieces 8"]
    piece_starts: Int[Array, "contexts+1"]
    literal_of_word: Int[Array, "words"]
    literal_words: Int[Array, "literals"]


def build_index(corpus: Corpus, literal_words: Int[np.ndarray, "literals"]) -> Index:
    """Indexes `corpus`. Steps are fastest with `literal_words` in the vocabulary's order."""
    words, literals = len(corpus.vocabulary), len(literal_words)
    if len(corpus.tokens) + _PIECE * (corpus.contexts + 1) > INT32_MAX:
        raise InputError(f"The corpus is too large to index: {corpus}. Train on a part of it.")
    by_word = corpus.contexts_by_word()
    pieces, piece_starts = _cut_into_pieces(by_word[:, literal_words].tocsr())
    literal_of_word = np.full(words, literals, np.int32)
    literal_of_word[literal_words] = np.arange(literals)
    arrays = (by_word.indices, by_word.indptr, pieces, piece_starts, literal_of_word, literal_words)
    return Index(*map(jnp.asarray, arrays))


def shuffled_targets(key: PRNGKeyArray, words: int, batch_size: int) -> Int[Array, "batches size"]:
    """One round: every word once, in the fewest equal batches, with padding at the end."""
    batches = -(-words // batch_size)
    size = min(-(-words // (batches * WORD_BITS)) * WORD_BITS, batch_size)  # Packs without a copy.
    order = jnp.argsort(jax.random.bits(key, (words,)))
    return jnp.pad(order, (0, batches * size - words), constant_values=words).reshape(batches, size)


def sample(
    key: PRNGKeyArray, index: Index, targets: Int[Array, "batch"], accumulation: int
) -> Example:
    """Draws one example for each target, from `accumulation` contexts, with replacement.

    A word that is in every context has no negative example: that draw becomes padding.
    """
    label_key, context_key = jax.random.split(key)
    words, contexts = len(index.literal_of_word), len(index.piece_starts) - 1
    word = jnp.minimum(targets, words - 1)
    start = index.posting_starts[word]
    holding = index.posting_starts[word + 1] - start
    label = jax.random.bernoulli(label_key, shape=targets.shape)
    choices = jnp.where(label, holding, contexts - holding)
    rank = hashed_below(context_key, choices[:, None], (len(targets), accumulation))
    with_word = take(index.postings, start[:, None] + rank * label[:, None])
    without_word = _nth_missing(index.postings, start[:, None], (holding * ~label)[:, None], rank)
    no_literal = len(index.literal_words)
    return Example(
        target=jnp.where(choices > 0, targets, words),
        masked=index.literal_of_word.at[targets].get(mode="fill", fill_value=no_literal),
        present=_union(index, jnp.where(label[:, None], with_word, without_word)),
        label=label,
    )


def presence_rates(index: Index, accumulation: int) -> np.ndarray:
    """For each literal, the chance that a union of `accumulation` random contexts holds it."""
    holding = np.diff(index.posting_starts)[np.asarray(index.literal_words)]
    return 1 - (1 - holding / (len(index.piece_starts) - 1)) ** accumulation


def _cut_into_pieces(by_context: scipy.sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    literals, lengths = by_context.shape[1], np.diff(by_context.indptr)
    starts = np.concatenate([[0], np.cumsum(-(-lengths // _PIECE))]).astype(np.int32)
    pieces = np.full((starts[-1] + 1) * _PIECE, literals, np.min_scalar_type(literals))
    slots = np.repeat(starts[:-1] * _PIECE - by_context.indptr[:-1], lengths)
    slots += np.arange(by_context.nnz, dtype=np.int32)
    pieces[slots] = by_context.indices
    return pieces.reshape(-1, _PIECE), starts


def _nth_missing(postings: Array, start: Array, length: Array, rank: Array) -> Array:
    """The context of that rank among those not in `postings[start:start + length]`."""
    steps = 32 - jax.lax.clz(length.max())

    def narrow(step: Array, skipped: Array) -> Array:
        trial = jnp.minimum(skipped + (1 << (steps - 1 - step)), length)
        missing_before = take(postings, start + jnp.maximum(trial - 1, 0)) - (trial - 1)
        return jnp.where(missing_before <= rank, trial, skipped)

    return rank + jax.lax.fori_loop(0, steps, narrow, jnp.zeros_like(rank))


def _union(index: Index, drawn: Int[Array, "batch accumulation"]) -> Bool[Array, "batch literals"]:
    """Lays the pieces of all the contexts end to end, and marks a fixed number in each pass."""
    size, accumulation = drawn.shape
    contexts, literals = drawn.ravel(), len(index.literal_words)
    after = take(index.piece_starts, contexts + 1)
    ends = jnp.cumsum(after - take(index.piece_starts, contexts))
    per_pass = -(-len(contexts) // 2)

    def mark(number: Array, present: Array) -> Array:
        first = number * per_pass
        begins = jnp.zeros(per_pass, jnp.int32).at[jnp.maximum(ends - first, 0)].add(1, mode="drop")
        owner = jnp.cumsum(begins)  # Past the last context, it names a row that is dropped.
        piece = take(after - ends, owner) + first + jnp.arange(per_pass)
        found, row = settled((take(index.pieces, piece), owner // accumulation * literals))
        cell = settled(jnp.where(found < literals, row[:, None] + found, size * literals))
        return present.at[cell].set(True, mode="drop", wrap_negative_indices=False)

    empty = jnp.zeros(size * literals, bool)
    return jax.lax.fori_loop(0, -(-ends[-1] // per_pass), mark, empty).reshape(size, literals)
