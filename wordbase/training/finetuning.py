"""Fine-tuning a trained model on more text: which words learn from it, and their examples."""

import dataclasses
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, Real
from tqdm import tqdm

from wordbase import forking, memory
from wordbase.arrays import take
from wordbase.arrays.randomness import hashed_randint
from wordbase.errors import InputError
from wordbase.text import subsampling
from wordbase.text.corpus import Corpus, Source
from wordbase.text.preparing import prepare
from wordbase.text.stop_words import StopWords
from wordbase.text.vocabulary import Vocabulary
from wordbase.training import windows

_BACKGROUND = 1 << 20
_PLACES_TRIED = 32
_CHUNK = 512
_LENGTHS = (1 << 16, 1 << 20)


class FinetuneIndex(NamedTuple):
    """The new text, as `examples` reads it.

    Attributes:
      places: its windows, under its own word ids.
      known_id: the model's id for each of those, or else the number of words that the model had.
      background: the model's words, each about as often as a window of its old corpus held it.
      unigrams: the same without subsampling, for the words that touch a window's centre.
      blank: the number of words that the model had.
    """

    places: windows.WindowIndex
    known_id: Int[Array, "words_and_blank"]
    background: Int[Array, "draws"]
    unigrams: Int[Array, "draws"]
    blank: Int[Array, ""]


class FinetuneData(NamedTuple):
    """What a model needs to learn from a new text.

    Attributes:
      vocabulary: the model's, with the new words added at its end.
      text: the new text, in arrays that are still on the host.
      word_ids: the words that learn, by their ids in `vocabulary`. New words come last.
      in_text: the same words, by their ids in `text`.
      shares: the share of each one's occurrences that is in the new text. It is 1 for a new word.
    """

    vocabulary: Vocabulary
    text: FinetuneIndex
    word_ids: Int[np.ndarray, "word_ids"]
    in_text: Int[np.ndarray, "word_ids"]
    shares: Float[np.ndarray, "word_ids"]


def plan(
    source: Source | Corpus, old: Vocabulary, settings: Any, *, old_words_learn: bool
) -> FinetuneData:
    """Reads the new text, and chooses the words that will learn from it.

    The new words are the `keep_words` if there are any, and otherwise those that training would
    keep.
    """
    forking.claim_thread_pools()
    if (limit := memory.tightest()).free < memory.JAX_BYTES:
        needed = memory.gigabytes(memory.JAX_BYTES)
        raise InputError(f"Learning needs at least {needed} of memory, and {limit}. Allow it more.")
    wanted = set(map(old.tokenizer.normalize, settings.keep_words))
    corpus = source
    if not isinstance(corpus, Corpus):
        size = len(old) + len(wanted) if wanted else len(old) + settings.vocab_size
        reading = dataclasses.replace(
            settings, vocab_size=size, pretokenized=old.tokenizer.pretokenized, phrases=None
        )
        corpus = prepare(corpus, reading, tokenizer=old.tokenizer, known=old.words)
    found, counts = corpus.vocabulary, np.array(corpus.vocabulary.counts)
    ids = old.ids_or(found.words, default=len(old))
    is_old, stopped = ids < len(old), StopWords(settings.stop_words, old.tokenizer.lowercase)
    is_new = ~is_old & [
        word in wanted if wanted else count >= settings.min_count and not stopped.has_token(word)
        for word, count in zip(found.words, found.counts, strict=True)
    ]
    if not is_old.any():
        raise InputError("The text holds no word that the model knows, so it can teach nothing.")
    # A short text says little of how frequent a word is, so the model's own counts are used.
    keep = subsampling.keep_probabilities(old.counts, old.total, settings.subsampling)
    index = windows.build_index(corpus, np.r_[keep, 1][ids], settings.window, settings.seed)
    is_new[is_new] = _has_known_neighbor(index, np.flatnonzero(is_new), is_old, settings.window)
    if missing := sorted(wanted - {*old.words, *itertools.compress(found.words, is_new)}):
        raise InputError(
            f"The text does not hold {missing!r:.200} near any word that the model knows. "
            "Add text that does."
        )
    if not (is_new.any() or old_words_learn):
        raise InputError(
            f"No word that the model lacks occurs min_count={settings.min_count} times in the "
            "text. Lower `min_count`, or name the new `words`."
        )
    new, trained = np.flatnonzero(is_new), np.flatnonzero(is_old & old_words_learn)
    in_text, word_ids = np.r_[trained, new], np.r_[ids[trained], len(old) + np.arange(len(new))]
    totals = np.r_[old.counts, 0 * new]
    totals[word_ids] += counts[in_text]
    vocabulary = Vocabulary(
        words=(*old.words, *(found.words[at] for at in new)),
        counts=tuple(totals.tolist()),
        tokenizer=old.tokenizer,
        total=old.total + int(counts[in_text].sum()) * old_words_learn,
    )
    draws = (_evenly_drawn(keep * old.counts), _evenly_drawn(np.array(old.counts)))
    arrays = (np.int32(array) for array in (np.r_[ids, len(old)], *draws, len(old)))
    text = FinetuneIndex(*jax.tree.map(padded, (index, *arrays)))
    return FinetuneData(vocabulary, text, word_ids, in_text, counts[in_text] / totals[word_ids])


def padded(array: np.ndarray) -> np.ndarray:
    """Repeats the last entry up to one of a few lengths, so that most texts share compiled code."""
    if array.ndim and (length := next((size for size in _LENGTHS if size >= len(array)), 0)):
        widths = [(0, length - len(array))] + [(0, 0)] * (array.ndim - 1)
        array = np.pad(np.asarray(array, np.int32), widths, mode="edge")
    return array


def examples(
    key: PRNGKeyArray, text: FinetuneIndex, word: Int[ArrayLike, ""], count: int, reach: int
) -> tuple[windows.Windows, windows.Windows]:
    """The known words of windows around `word`, and as many from the background.

    The new text's other windows would not do as negatives: they may all be on the same subject.
    """
    found = windows.around(key, text.places, jnp.full(count, word), reach)
    own = windows.Windows(*(take(text.known_id, part) for part in found))
    draws = hashed_randint(key, _BACKGROUND, (2 * reach + 2, count), first=2 * count)
    far = windows.Windows(take(text.background, draws[:-2]), *take(text.unigrams, draws[-2:]))
    return own, jax.tree.map(lambda own, far: jnp.where(own < text.blank, far, own), own, far)


def finetune(
    data: FinetuneData, learn: Callable[[np.ndarray, np.ndarray, np.ndarray], Any], progress: bool
) -> Any:
    """Calls `learn(word_ids, in_text, shares)` on chunks of the words, and joins the rows.

    All chunks have one size, so `learn` is compiled once.
    """
    count = len(data.word_ids)
    size = min(_CHUNK, 1 << (count - 1).bit_length())
    chunks = np.minimum(np.arange(count + -count % size), count - 1).reshape(-1, size)
    parts = [
        jax.device_get(learn(data.word_ids[at], data.in_text[at], data.shares[at]))
        for at in tqdm(chunks, desc="Learning", leave=False, disable=not progress)
    ]
    return jax.tree.map(lambda *rows: np.concatenate(rows)[:count], *parts)


def _evenly_drawn(counts: Real[np.ndarray, "words"]) -> Int[np.ndarray, "draws"]:
    """Word ids, each about as often as its share of the counts."""
    return np.searchsorted(np.cumsum(counts) / counts.sum(), np.arange(_BACKGROUND) / _BACKGROUND)


def _has_known_neighbor(
    index: Any,
    words: Int[np.ndarray, "new"],
    is_old: Bool[np.ndarray, "words"],
    reach: int,
) -> Bool[np.ndarray, "new"]:
    """Whether each new word is ever near an old one. If not, it has nothing to learn from."""
    text, _, places, starts = index
    spread = np.diff(starts)[words, None] * np.arange(_PLACES_TRIED) // _PLACES_TRIED
    tried = places[starts[words, None] + spread]
    return np.r_[is_old, False][text[tried[..., None] + np.arange(-reach, reach + 1)]].any(
        axis=(1, 2)
    )
