"""word2vec's subsampling: frequent words are dropped at random, so windows reach content words."""

from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Float, Integer

from wordbase.errors import InputError
from wordbase.text.corpus import Corpus
from wordbase.text.spooling import Spool

_WANTED_TOKENS = 24_000_000
_MAX_PASSES = 8
_CHUNK, _CACHED = 1 << 22, 1 << 15  # Tokens.


def keep_probabilities(
    counts: Sequence[int], tokens: int, threshold: float
) -> Float[np.ndarray, "words"]:
    """Each word's chance of being kept. `threshold` is word2vec's t, and 0 keeps every token."""
    if not threshold:
        return np.ones(len(counts))
    # In a small vocabulary every word is frequent, and most of the text would go.
    rarity = max(threshold, 0.1 / len(counts)) * tokens / np.array(counts)
    return np.minimum(np.sqrt(rarity) + rarity, 1)


def passes_wanted(corpus: Corpus, keep: Float[np.ndarray, "words"]) -> float:
    """A small corpus is subsampled several times, so that less of it goes unused."""
    return min(_WANTED_TOKENS / (keep @ corpus.vocabulary.counts), _MAX_PASSES)


def subsample(
    random: np.random.Generator,
    corpus: Corpus,
    keep: Float[np.ndarray, "words"],
    passes: float,
    gap: int,
) -> Integer[np.ndarray, "kept"]:
    """Drops tokens at random, each word's with the probability 1 - `keep`.

    The corpus is read a whole number of `passes`, or only that share of it if `passes` is under 1.
    Contexts are separated by `gap` blanks, whose id is the number of words.
    """
    text = Spool(np.min_scalar_type(len(keep)))
    for places in kept_places(random, corpus, keep, passes, gap):
        text.append(tokens_at(corpus, places))
    return text.finish()


def kept_places(
    random: np.random.Generator,
    corpus: Corpus,
    keep: Float[np.ndarray, "words"],
    passes: float,
    gap: int,
) -> Iterator[Integer[np.ndarray, "kept"]]:
    """Yields the corpus positions of what `subsample` keeps, a chunk at a time. A blank is -1."""
    yield np.full(gap, -1)
    for first in list(range(0, len(corpus.tokens), _CHUNK)) * max(int(passes), 1):
        chunk = corpus.tokens[first : first + round(_CHUNK * min(passes, 1))]
        parts = np.split(chunk, range(_CACHED, len(chunk), _CACHED))
        kept = np.flatnonzero(np.hstack([random.random(len(part)) < keep[part] for part in parts]))
        kept += first
        inside = slice(*np.searchsorted(corpus.offsets, [first, first + len(chunk)]))
        starts = np.searchsorted(kept, corpus.offsets[inside])
        starts = starts[(np.diff(starts, prepend=0) > 0) & (starts < len(kept))]
        yield np.insert(kept, np.r_[starts, len(kept)].repeat(gap), -1)


def tokens_at(
    corpus: Corpus, places: Integer[np.ndarray, "*shape"]
) -> Integer[np.ndarray, "*shape"]:
    """The corpus's tokens, with a blank for each place of -1."""
    blank = len(corpus.vocabulary)
    tokens = corpus.tokens.take(places).astype(np.min_scalar_type(blank), copy=False)
    return np.where(places < 0, blank, tokens)


def require_neighbors(corpus: Corpus) -> None:
    if corpus.contexts == len(corpus.tokens):
        raise InputError(
            "No two words of the vocabulary share a context. Put whole sentences on each line."
        )
