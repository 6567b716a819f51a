"""Skip-gram's pairs: words near one another in the text, and as many with noise words."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, Integer, PRNGKeyArray, UInt8

from firejax.sampling.batches import Batch
from firejax.settings import FireSettings
from wordbase.arrays import fusion_barrier, map_rows, take
from wordbase.arrays.randomness import hashed_bernoulli
from wordbase.arrays.sharding import Shard
from wordbase.text.corpus import Corpus

_SPAN_WORDS = 64  # About how many kept words are read from each random place.
_LABEL_SLOPE, _LABEL_MIDPOINT = 6.0, 0.2
_NOISE_SLOTS = 128  # For each word, on average.


class SkipGramIndex(NamedTuple):
    """A corpus as `sample` reads it.

    Attributes:
      tokens: the text. A span that passes its end goes on from its start.
      starts_context: one bit for each token, set if it is the first of a context.
      keep: each word's chance of passing the subsampling.
      noise: word ids, each as often as its count to the power 0.75 asks.
      teacher: unit vectors from which labels are smoothed.
      span: the offsets of the tokens that are read from one place.
    """

    tokens: Integer[Array, "tokens"]
    starts_context: UInt8[Array, "bytes"]
    keep: Float[Array, "words"]
    noise: Integer[Array, "slots"]
    teacher: Float[Array, "words rank"]
    span: Int[Array, "span"]


def build_index(
    corpus: Corpus,
    keep: Float[np.ndarray, "words"],
    teacher: Float[np.ndarray, "words rank"],
    window: int,
) -> SkipGramIndex:
    counts = np.array(corpus.vocabulary.counts, float)
    span = round(max(_SPAN_WORDS, 4 * window) * counts.sum() / (keep @ counts))
    corpus.require_indexable(len(corpus.tokens) + span)
    starts, starts_context = corpus.offsets[:-1], np.zeros(len(corpus.tokens) // 8 + 1, np.uint8)
    np.bitwise_or.at(starts_context, starts // 8, np.uint8(1 << starts % 8))
    cumulative = np.cumsum(counts**0.75)
    slots = np.diff(np.round(cumulative / cumulative[-1] * _NOISE_SLOTS * len(counts)), prepend=0)
    noise = np.repeat(np.arange(len(counts), dtype=corpus.tokens.dtype), slots.astype(int))
    arrays = (corpus.tokens, starts_context, keep, noise, teacher, np.arange(span))
    return SkipGramIndex._make(arrays)


def sample(key: PRNGKeyArray, index: SkipGramIndex, settings: FireSettings, shard: Shard) -> Batch:
    """Draws spans of text from random places, and one negative pair for each observed pair.

    A micro-batch has a row of text and a row of noise words. Each word of the text is paired with
    the next `window` words of both rows. Pairs that wrap around the end of the text have weight 0.
    """
    text_key, noise_key = jax.random.split(key)
    _, micro_batches, _, size = settings.plan(len(index.keep))
    window, smoothing = settings.window, settings.method.smoothing
    drawn = _subsampled(text_key, index, micro_batches * size)
    text, context, position = (part.reshape(micro_batches, size) for part in fusion_barrier(drawn))
    noise = take(index.noise, jax.random.randint(noise_key, text.shape, 0, len(index.noise)))
    text, noise, position = map(shard.local, (text, noise, position))
    context = shard.local(context, fill=-1)

    def weight(gap: int) -> Float[Array, "micro_batches columns"]:
        together = (jnp.roll(context, -gap, 1) == context) & (context >= 0)
        together &= jnp.arange(size) + gap < size
        if settings.window_kind == "fixed":
            return 1.0 * (together & (jnp.roll(position, -gap, 1) - position <= window))
        return together * (1 - (gap - 1) / window)

    observed = fusion_barrier([weight(gap) for gap in range(1, window + 1)])
    # Similarity is symmetric, so a pair is drawn once, and its two words share its negative.
    in_pairs = sum(row + jnp.roll(row, gap, 1) for gap, row in enumerate(observed, start=1))
    weights = jnp.array([observed, [in_pairs / (2 * window)] * window])
    weights = jnp.moveaxis(weights, 2, 0)
    text, noise = text.astype(jnp.int32), noise.astype(jnp.int32)
    labels = jnp.zeros_like(weights).at[:, 0].set(1)
    if smoothing:
        labels += smoothing * (_expected_labels(index, text, noise, window) - labels)
    gaps = range(1, window + 1)
    second = jnp.stack([jnp.roll(ids, -gap, 1) for ids in (text, noise) for gap in gaps], axis=1)
    return Batch(text[:, None], second, weights.reshape(second.shape), labels.reshape(second.shape))


def _expected_labels(
    index: SkipGramIndex,
    text: Int[Array, "micro_batches columns"],
    noise: Int[Array, "micro_batches columns"],
    window: int,
) -> Float[Array, "micro_batches 2 window columns"]:
    """What the whole corpus says of each pair. A label of 0 or 1 carries far less."""

    def cosines(ids: Int[Array, "2 columns"]) -> Float[Array, "2 window columns"]:
        size, rows = ids.shape[1], take(index.teacher, jnp.hstack([ids, ids[:, :window]]))
        partners = [
            row[gap : gap + size] for row in fusion_barrier(rows) for gap in range(1, window + 1)
        ]
        products = [jnp.sum(rows[0, :size] * partner, axis=-1) for partner in partners]
        return jnp.stack(products).reshape(2, window, size)

    found = map_rows(cosines, jnp.stack([text, noise], axis=1), block=None)
    return jax.nn.sigmoid(_LABEL_SLOPE * (found - _LABEL_MIDPOINT))


def _subsampled(key: PRNGKeyArray, index: SkipGramIndex, size: int) -> tuple[Array, Array, Array]:
    """`size` kept tokens, with their contexts and positions. Context -1 marks padding."""
    place_key, keep_key = jax.random.split(key)
    spans, length = -(-size // _SPAN_WORDS) + 2, len(index.tokens)
    places = (jax.random.randint(place_key, (spans, 1), 0, length) + index.span) % length
    tokens = fusion_barrier(take(index.tokens, places).ravel())
    starts = (
        (take(index.starts_context, places >> 3) >> (places & 7)) & 1 | (index.span == 0)
    ).ravel()
    kept = hashed_bernoulli(keep_key, take(index.keep, tokens), tokens.shape)
    slots = jnp.where(kept, jnp.cumsum(kept) - 1, size)
    position = jnp.full(size, -1).at[slots].set(jnp.arange(len(tokens)), mode="drop")
    return tokens[position], jnp.where(position < 0, -1, jnp.cumsum(starts)[position]), position
