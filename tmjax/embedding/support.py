"""Which words of a clause earned each weight: those that training saw near the weight's word.

The answer is a bit for each word of the clause, in the model's array `seen`. A bit is set if the
literal is in the word's windows more often than chance would have it, and that excess is not
dwarfed by another literal's. So a set bit always rests on real text.
"""

from typing import Any

import numpy as np
import scipy
from jaxtyping import Float, Int, Integer, UInt

from tmjax.embedding.pool import Pool
from tmjax.forms import Form
from tmjax.settings import TMSettings
from wordbase.text import subsampling
from wordbase.threads import in_threads
lazy from wordbase.training.windows import WindowIndex

_WINDOWS = 512  # Of each word, evenly spread over the corpus.
_LEAST_EXCESS = 0.05  # As a share of the largest in the clause.
_MOST_LITERALS = 64  # Any later ones of a clause are the rarest, and are never marked.
_BLOCK = 32
_FORMS = (Form.ANY, Form.AFTER, Form.BEFORE)


def measure(
    rows: "scipy.sparse.csr_array",
    pool: Pool,
    windows: WindowIndex,
    settings: TMSettings,
    centers: Int[np.ndarray, "rows"] | None = None,
    known_id: Any = None,
) -> UInt[np.ndarray, "weights"]:
    """Returns the bits of each entry of `rows.data`.

    Args:
      rows: some words' rows of the embedding.
      pool: the clauses.
      windows: the text that the rows were trained on.
      settings: give `window` and `subsampling`.
      centers: each row's word id in `windows`, if that is not the row's number.
      known_id: the pool's id for each word of `windows`, if it has another vocabulary.
    """
    text, adjacent, places, place_starts = map(np.asarray, windows)
    centers = np.arange(rows.shape[0]) if centers is None else centers
    width = min(int(np.diff(pool.starts).max(initial=1)), _MOST_LITERALS)
    slot_of, chance = _slots(pool, width, settings)
    slot_of = slot_of if known_id is None else slot_of[:, known_id]
    reach, blank = settings.window, len(pool.vocabulary)
    is_word = (np.arange(blank + 1) if known_id is None else known_id) < blank
    around = np.lib.stride_tricks.sliding_window_view(text, 2 * reach + 1)
    bits = (1 << np.arange(width, dtype=np.uint64)).astype(np.min_scalar_type(2**width - 1))
    is_ordered, size = pool.is_ordered, chance.size + 2 * width  # Other words, and then blanks.
    count_type = np.min_scalar_type(_WINDOWS * (2 * reach + 2))
    slot_of[0, ~is_word] = size - 1

    def block(first: int) -> np.ndarray:
        words, own = centers[first : first + _BLOCK], rows[first : first + _BLOCK]
        totals = place_starts[words + 1] - place_starts[words]
        drawn = np.minimum(totals, _WINDOWS).astype(np.int64)
        bounds = np.r_[0, np.cumsum(drawn)]
        rank = (np.arange(bounds[-1]) - bounds[:-1].repeat(drawn)) * totals.repeat(drawn)
        at = places[place_starts[words].repeat(drawn) + rank // drawn.repeat(drawn)]
        slots = np.empty((len(at), 2 * reach + 2), np.int32)
        slots[:, :-1] = slot_of[0].take(around[at - reach])
        slots[:, reach], slots[:, -1] = slot_of[1][adjacent[at, 0]], slot_of[2][adjacent[at, 1]]
        # `toarray` adds up a row's repeated columns.
        layout = (np.ones(slots.size, count_type), slots.ravel(), np.int32(bounds * slots.shape[1]))
        counts = scipy.sparse.csr_array(layout, (len(words), size)).toarray()

        row, clause = np.arange(len(words)).repeat(np.diff(own.indptr)), own.indices
        near = 2 * reach * drawn - counts[:, -1]
        chances = np.where(is_ordered[clause], drawn[row], near[row]).astype(np.float32)
        by_literal = counts.reshape(-1, width).take(row * (size // width) + clause, axis=0)
        excess = (by_literal - chance.take(clause, axis=0) * chances[:, None]).T.copy()
        is_seen = excess > np.maximum(_LEAST_EXCESS * excess.max(axis=0), 0)
        return (is_seen * bits[:, None]).sum(axis=0, dtype=bits.dtype)

    return np.concatenate(list(in_threads(block, range(0, len(centers), _BLOCK))))


def merged(
    old: "scipy.sparse.csr_array",
    rows: "scipy.sparse.csr_array",
    bits: UInt[np.ndarray, "weights"],
    word_ids: Int[np.ndarray, "rows"],
) -> "scipy.sparse.csr_array":
    """The `old` bits, and under them those of retrained `rows`, which keep what they had seen."""
    words = word_ids.repeat(np.diff(rows.indptr))
    if (is_old := words < old.shape[0]).any():
        bits[is_old] |= old[words[is_old], rows.indices[is_old]]
    new = scipy.sparse.csr_array((bits, rows.indices, rows.indptr), rows.shape)
    return scipy.sparse.vstack([old, new], format="csr")


def _slots(
    pool: Pool, width: int, settings: TMSettings
) -> tuple[Integer[np.ndarray, "3 words_and_blank"], Float[np.ndarray, "clauses width"]]:
    """Numbers each clause's literals, and gives each one's share of the text.

    The first result has each word's number when it is near, right before and right after a centre.
    """
    vocabulary, sizes = pool.vocabulary, np.diff(pool.starts)
    clause = np.arange(len(pool)).repeat(sizes)
    rank = np.arange(len(clause)) - pool.starts[clause]
    counts = np.array(vocabulary.counts, np.float64)
    kept = counts * subsampling.keep_probabilities(
        vocabulary.counts, vocabulary.total, settings.subsampling
    )
    slot_of = np.full((3, len(vocabulary) + 1), len(pool) * width, np.int32)
    chance = np.zeros((len(pool), width), np.float32)
    is_counted = (rank < width) & (pool.word_ids < len(vocabulary))
    for row, form, each in zip(slot_of, _FORMS, (kept, counts, counts), strict=True):
        at = np.flatnonzero(is_counted & np.isin(clause, pool.forms.get(form, [])))
        row[pool.word_ids[at]] = clause[at] * width + rank[at]
        chance[clause[at], rank[at]] = each[pool.word_ids[at]] / each.sum()
    return slot_of, chance
