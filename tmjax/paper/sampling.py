"""Algorithm 1's examples: the union of random contexts with the target word, or without it."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Bool, Int, Integer, PRNGKeyArray

from tmjax.machine import Example
from tmjax.paper.boolean import WORD_BITS
from wordbase.arrays import by_platform, fusion_barrier, pad_to_multiple, take
from wordbase.arrays.randomness import hashed_randint
from wordbase.text import spooling
from wordbase.text.corpus import Corpus
from wordbase.training.learner import Place

_PIECE = 8  # Rows of one width can be gathered at once, and waste little on a short context.


class ContextIndex(NamedTuple):
    """A corpus as `sample` reads it.

    Attributes:
      postings: the contexts that hold each word, in order, one word after another.
      posting_starts: where each word's contexts start.
      posting_counts: how many they are.
      pieces: each context's literals, padded with the number of literals to whole rows.
      piece_starts: each context's first row.
      piece_numbers: a number for each row of the longest context.
      literal_of_word: each word's literal, or the number of literals if it is not one.
      literal_words: each literal's word.
    """

    postings: Int[Array, "occurrences"]
    posting_starts: Int[Array, "word_bounds"]
    posting_counts: Int[Array, "words"]
    pieces: Integer[Array, "pieces 8"]
    piece_starts: Int[Array, "context_bounds"]
    piece_numbers: Int[Array, "longest"]
    literal_of_word: Int[Array, "words"]
    literal_words: Int[Array, "literals"]


def build_index(
    corpus: Corpus, literal_words: Int[np.ndarray, "literals"], place: Place = jax.device_put
) -> ContextIndex:
    """Indexes a corpus by word and by context.

    Args:
      corpus: from `wordbase.text.preparing.prepare`.
      literal_words: the word id of each literal. Steps are fastest if they are in rising order.
      place: puts the arrays on devices.

    Returns:
      The index that `sample` takes.
    """
    words, literals = len(corpus.vocabulary), len(literal_words)
    corpus.require_indexable(len(corpus.tokens))
    pieces, sizes = spooling.Spool(np.min_scalar_type(literals)), []

    def cut(by_word: scipy.sparse.csc_array) -> scipy.sparse.csc_array:
        rows, lengths = _cut_into_pieces(by_word[:, literal_words].tocsr())
        pieces.append(rows)
        sizes.append(lengths)
        return by_word

    room = np.array(corpus.vocabulary.counts)
    postings = spooling.rows_by_column(map(cut, corpus.contexts_by_word()), room)
    pieces.append([literals] * _PIECE)
    corpus.require_indexable(len(pieces))
    lengths = np.concatenate([[0], *sizes], dtype=np.int32)
    literal_of_word = np.full(words, literals, np.int32)
    literal_of_word[literal_words] = np.arange(literals)
    by_context = (pieces.finish().reshape(-1, _PIECE), lengths.cumsum(), np.arange(lengths.max()))
    return place(ContextIndex._make((*postings, *by_context, literal_of_word, literal_words)))


def shuffled_targets(key: PRNGKeyArray, words: int, batch_size: int) -> Int[Array, "batches size"]:
    """Deals out one round's targets: every word once, in the fewest equal batches.

    Args:
      key: decides the order.
      words: the size of the vocabulary.
      batch_size: the most targets in a batch.

    Returns:
      A row of word ids for each batch. The end is padded with `words`.
    """
    batches = -(-words // batch_size)
    size = min(-(-words // (batches * WORD_BITS)) * WORD_BITS, batch_size)  # Packs without a copy.
    order = jnp.argsort(jax.random.bits(key, (words,)))
    return jnp.pad(order, (0, batches * size - words), constant_values=words).reshape(batches, size)


def sample(
    key: PRNGKeyArray, index: ContextIndex, targets: Int[Array, "batch"], accumulation: int
) -> Example:
    """Draws one example for each target (Algorithm 1).

    A coin decides the label. The example is then the union of random contexts that hold the target,
    or of contexts that do not, drawn with replacement.

    Args:
      key: decides the labels and the contexts.
      index: from `build_index`.
      targets: word ids.
      accumulation: u, how many contexts are joined.

    Returns:
      A batch. A word that is in every context has no negative example, so that draw is padding.
    """
    label_key, context_key = jax.random.split(key)
    words, contexts = len(index.literal_of_word), len(index.piece_starts) - 1
    word = jnp.minimum(targets, words - 1)
    start, holding = index.posting_starts[word], index.posting_counts[word]
    label = jax.random.bits(label_key, targets.shape) >> 31 == 0
    choices = jnp.where(label, holding, contexts - holding)
    rank = hashed_randint(context_key, choices[:, None], (len(targets), accumulation))
    with_word = take(index.postings, start[:, None] + rank * label[:, None])
    skipped = (holding * ~label)[:, None]
    missing = functools.partial(_nth_missing, index.postings, start[:, None], skipped, rank)
    without_word = by_platform(
        cpu=lambda: missing(32 - jax.lax.clz(skipped.max())),
        accelerator=lambda: missing(contexts.bit_length()),
    )
    drawn = jnp.where(label[:, None], with_word, without_word)
    no_literal = len(index.literal_words)
    return Example(
        target=jnp.where(choices > 0, targets, words),
        masked=index.literal_of_word.at[targets].get(mode="fill", fill_value=no_literal),
        present=by_platform(
            cpu=lambda: _packed_union(index, drawn), accelerator=lambda: _padded_union(index, drawn)
        ),
        label=label,
    )


def presence_rates(index: ContextIndex, accumulation: int) -> np.ndarray:
    """For each literal, the chance that a union of `accumulation` random contexts holds it."""
    holding = np.asarray(index.posting_counts)[np.asarray(index.literal_words)]
    return 1 - (1 - holding / (len(index.piece_starts) - 1)) ** accumulation


def _cut_into_pieces(by_context: scipy.sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The contexts' pieces end to end, and how many each context has."""
    literals, lengths = by_context.shape[1], np.diff(by_context.indptr)
    sizes = -(-lengths // _PIECE)
    pieces = np.full(sizes.sum() * _PIECE, literals, np.min_scalar_type(literals))
    slots = np.repeat((sizes.cumsum() - sizes) * _PIECE - by_context.indptr[:-1], lengths)
    pieces[slots + np.arange(by_context.nnz)] = by_context.indices
    return pieces, sizes


def _nth_missing(
    postings: Array, start: Array, length: Array, rank: Array, steps: Array | int
) -> Array:
    """Bisects for the context of that rank among those not in `postings[start:][:length]`."""

    def narrow(step: Array, skipped: Array) -> Array:
        trial = jnp.minimum(skipped + (1 << (steps - 1 - step)), length)
        missing_before = take(postings, start + jnp.maximum(trial - 1, 0)) - (trial - 1)
        return jnp.where(missing_before <= rank, trial, skipped)

    # On a GPU, each turn of a loop costs three launches.
    unroll = isinstance(steps, int)
    return rank + jax.lax.fori_loop(0, steps, narrow, jnp.zeros_like(rank), unroll=unroll)


def _padded_union(
    index: ContextIndex, drawn: Int[Array, "batch accumulation"]
) -> Bool[Array, "batch literals"]:
    """Marks a few pieces of every context in each pass, up to the end of the longest."""
    first, after = (take(index.piece_starts, at)[..., None] for at in (drawn, drawn + 1))
    rows, padding = jnp.arange(len(drawn))[:, None, None, None], len(index.pieces) - 1

    def mark(present: Array, numbers: Array) -> tuple[Array, None]:
        found = take(index.pieces, jnp.where(first + numbers < after, first + numbers, padding))
        return present.at[rows, found].set(1, mode="drop"), None

    # A GPU would write a narrower type by compare-and-swap.
    empty = jnp.zeros((len(drawn), len(index.literal_words)), jnp.int32)
    return jax.lax.scan(mark, empty, pad_to_multiple(index.piece_numbers, 8).reshape(-1, 8))[0] > 0


def _packed_union(
    index: ContextIndex, drawn: Int[Array, "batch accumulation"]
) -> Bool[Array, "batch literals"]:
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
        found, row = fusion_barrier((take(index.pieces, piece), owner // accumulation * literals))
        cell = fusion_barrier(jnp.where(found < literals, row[:, None] + found, size * literals))
        return present.at[cell].set(True, mode="drop", wrap_negative_indices=False)

    empty = jnp.zeros(size * literals, bool)
    return jax.lax.fori_loop(0, -(-ends[-1] // per_pass), mark, empty).reshape(size, literals)
