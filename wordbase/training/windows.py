"""Random windows of text around chosen words."""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jaxtyping import Array, Float, Int, Integer, PRNGKeyArray, UInt32

from wordbase.arrays import fusion_barrier, take
from wordbase.arrays.randomness import below, hashed_bits
from wordbase.text import spooling, subsampling
from wordbase.text.corpus import Corpus
from wordbase.threads import in_threads

_FEWEST_KEPT = 32  # So that no word loses all its occurrences to the subsampling.
_LEAST_LENGTH = 1 << 16


class WindowIndex(NamedTuple):
    """A corpus as `around` reads it.

    Attributes:
      text: the subsampled tokens, with blanks between contexts. A blank is the number of words.
      adjacent: the words right before and after each of those in its context, before subsampling.
      places: where each word is in `text`, one word after another.
      place_starts: where each word's places start.
    """

    text: Integer[Array, "tokens"]
    adjacent: Integer[Array, "tokens 2"]
    places: Int[Array, "places"]
    place_starts: Int[Array, "word_bounds"]


class Windows(NamedTuple):
    """The kept words on both sides of some centres, and the words that touch each in the text."""

    near: Int[Array, "slots *shape"]
    previous: Integer[Array, "*shape"]
    next: Integer[Array, "*shape"]


def build_index(
    corpus: Corpus, keep: Float[np.ndarray, "words"], reach: int, seed: int
) -> WindowIndex:
    """Keeps each word's tokens with its probability in `keep`. The arrays stay on the host."""
    subsampling.require_neighbors(corpus)
    keep = np.clip(_FEWEST_KEPT / np.array(corpus.vocabulary.counts), keep, 1)
    passes = max(subsampling.passes_wanted(corpus, keep), 1)
    corpus.require_indexable(keep @ corpus.vocabulary.counts)  # Before the work, roughly.
    kept = subsampling.kept_places(np.random.default_rng(seed), corpus, keep, passes, gap=reach)
    spools = [spooling.Spool(np.min_scalar_type(len(keep))) for _ in range(2)]
    for parts in in_threads(functools.partial(_read, corpus), kept):
        for spool, part in zip(spools, parts, strict=True):
            spool.append(part)
    blanks = np.full(_padding(len(spools[0])), len(keep))
    spools[0].append(blanks)
    spools[1].append(blanks.repeat(2))
    text, adjacent = spools[0].finish(), spools[1].finish().reshape(-1, 2)
    corpus.require_indexable(len(text))

    def by_word(chunk: np.ndarray) -> scipy.sparse.csc_array:
        # Transposing a matrix with one entry a row is a counting sort.
        one_each = (np.ones(len(chunk), bool), chunk, np.arange(len(chunk) + 1, dtype=np.int32))
        found = scipy.sparse.csr_array(one_each, (len(chunk), len(keep) + 1)).tocsc()[:, :-1]
        found.resize(len(chunk), len(keep) + 1)  # The blanks' column stays, empty, for the padding.
        return found

    room = spooling.counts(text, len(keep) + 1)
    room[-1] = _padding(int(room[:-1].sum()))
    places, starts, _ = spooling.rows_by_column(in_threads(by_word, spooling.chunks(text)), room)
    return WindowIndex(text, adjacent, places, starts[:-1])  # type: ignore[arg-type]


def around(
    key: PRNGKeyArray, index: WindowIndex, centers: Integer[Array, "*shape"], reach: int
) -> Windows:
    """Draws a window of `reach` words on each side of a random occurrence of each centre.

    This uses the key's hashed draws from number `centers.size` to twice that. The caller can use
    the others, which is much cheaper than splitting the key.
    """
    return chosen(index, centers, hashed_bits(key, centers.shape, first=centers.size), reach)


def chosen(
    index: WindowIndex, centers: Integer[Array, "*shape"], bits: UInt32[Array, "*shape"], reach: int
) -> Windows:
    """Reads each centre's window at the occurrence that lies `bits` / 2^32 of the way through."""
    start, stop = take(index.place_starts, centers), take(index.place_starts, centers + 1)
    place = fusion_barrier(take(index.places, fusion_barrier(start + below(bits, stop - start))))
    offsets = np.r_[-reach:0, 1 : reach + 1].reshape(-1, *[1] * centers.ndim)
    near, adjacent = fusion_barrier(
        (take(index.text, place + offsets), take(index.adjacent, place))
    )
    return Windows(*map(jnp.int32, (near, adjacent[..., 0], adjacent[..., 1])))


def _padding(length: int) -> int:
    """Rounds a length up, so that other seeds seldom give new shapes to compile for."""
    return -length % max(1 << max(length.bit_length() - 6, 0), _LEAST_LENGTH)


def _read(corpus: Corpus, places: Integer[np.ndarray, "kept"]) -> tuple[np.ndarray, np.ndarray]:
    """The token at each place, and the two beside it, or a blank at the edge of its context."""
    blank, last = len(corpus.vocabulary), places.max()
    first = places[0] if places[0] >= 0 else last + 1  # A chunk with any token starts with one.
    tokens = corpus.tokens[first : last + 1]
    own, before, after = np.full((3, len(tokens) + 1), blank, np.min_scalar_type(blank))
    own[:-1], before[1:-1], after[: len(tokens) - 1] = tokens, tokens[:-1], tokens[1:]
    before[0], after[-2:-1] = corpus.tokens.take([first - 1, last + 1], mode="clip")
    edges = corpus.offsets[slice(*np.searchsorted(corpus.offsets, [first, last + 2]))] - first
    before[edges] = after[edges - 1] = before[-1] = blank
    at = np.maximum(places - first, -1)  # The last entry is for blanks.
    return own.take(at), np.column_stack([before.take(at), after.take(at)])
