"""Makes single tokens of the phrases in a scanned corpus."""

import dataclasses
import itertools
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy
from jaxtyping import Bool, Int, Integer

from wordbase.text import collocations, spooling
from wordbase.text.numbering import Numbering
from wordbase.text.phrases import Matcher, Matches
from wordbase.text.scanning import Scan
from wordbase.text.settings import TextSettings
from wordbase.text.splitting import Tokens
from wordbase.text.stop_words import StopWords
from wordbase.text.tokenizer import Tokenizer
from wordbase.threads import in_threads

_BLOCK = 1 << 19
_SAMPLE_BLOCKS = 16  # Phrases are looked for in 8M tokens, and then counted in all.


class Joined(NamedTuple):
    """A corpus in which each token is a chunk of its own, and the phrases that it holds."""

    scanned: Scan
    tokens: Tokens
    phrases: list[str]


def join(
    scanned: Scan,
    tokens: Tokens,
    tokenizer: Tokenizer,
    settings: TextSettings,
    required: Collection[str],
) -> Joined:
    """Joins the phrases among `required`, and those of `settings` that are frequent enough.

    A phrase that the vocabulary would have no room for is not joined, so its words still count.
    """
    spool, counts = spooling.Spool(np.int32), scanned.counts @ tokens.of_chunks
    bounds = [0]
    for block in in_threads(lambda chunks: tokens.of_chunks[chunks].indices, scanned.blocks()):
        spool.append(block)
        bounds.append(len(spool))
    text, numbering = spool.finish(), Numbering()
    spelling_of, spellings = numbering.ids(tokens.spellings).astype(np.int32), numbering.strings()
    is_word = (tokens.words != "").to_numpy()
    word_counts = np.bincount(spelling_of, counts * is_word, len(spellings))

    if settings.phrases is True:
        least = _cut(word_counts, settings.vocab_size, settings.min_count)
        can_join = _can_join(spellings, word_counts >= least, settings)
        offered = _discover(text, spelling_of, spellings, can_join, least)
    else:
        offered = [tokenizer.normalize(phrase) for phrase in settings.given_phrases]
    kept = {word for word in required if " " in word}
    phrases = sorted({word for word in offered if " " in word} | kept)
    matcher = Matcher(phrases, tokenizer, [word for word in required if " " not in word])
    parts = spellings.replace_strict(matcher.parts, default=0, return_dtype=pl.Int32).to_numpy()
    is_kept = np.array([phrase in kept for phrase in phrases], bool)
    found = _frequent(_find(matcher, parts[spelling_of], text), is_kept, word_counts, settings)

    later, blank = found.later_places(), len(counts) + len(phrases)
    totals = np.bincount(found.phrases, minlength=len(phrases))
    counts = counts - np.bincount(text[np.r_[found.starts, later]], minlength=len(counts))
    text[found.starts], text[later] = len(counts) + found.phrases, blank
    notes = dict(scanned.notes)
    if settings.phrases is not True and (rare := np.count_nonzero(~is_kept & (totals == 0))):
        notes["phrases too rare to keep"] = int(rare)
    spans = np.array(list(itertools.pairwise(bounds)))
    return Joined(
        dataclasses.replace(
            scanned, ids=text, spans=spans, counts=np.r_[counts, totals, 0], notes=notes
        ),
        _with_more(tokens, [*phrases, ""]),
        list(itertools.compress(phrases, totals)),
    )


def _cut(counts: np.ndarray, size: int, min_count: int) -> float:
    """The count that it takes to be among the `size` most frequent."""
    return max(np.sort(counts)[-size - 1] + 1 if len(counts) > size else 0, min_count)


def _can_join(
    spellings: pl.Series, is_frequent: Bool[np.ndarray, "spellings"], settings: TextSettings
) -> Bool[np.ndarray, "spellings"]:
    stopped = StopWords(settings.stop_words, settings.lowercase)
    frequent = np.flatnonzero(is_frequent)
    can_join = np.zeros(len(spellings), bool)
    can_join[frequent] = [
        word[0].isalnum()
        and " " not in word
        and word.lower() not in collocations.FUNCTION_WORDS
        and not (word in stopped or stopped.has_token(word))
        for word in spellings[frequent].to_list()
    ]
    return can_join


def _discover(
    text: Integer[np.ndarray, "tokens"],
    spelling_of: Integer[np.ndarray, "distinct"],
    spellings: pl.Series,
    can_join: Bool[np.ndarray, "spellings"],
    least_count: float,
) -> list[str]:
    """Evenly spaced blocks stand for a long text."""
    words = ["", *spellings.filter(can_join).to_list()]
    word_of = (np.cumsum(can_join) * can_join).astype(np.int32)[spelling_of]
    stride = max(len(text) // _SAMPLE_BLOCKS, _BLOCK)
    blocks = (text[first : first + _BLOCK] for first in range(0, len(text), stride))
    sample = np.concatenate(list(in_threads(word_of.take, blocks)))
    # A sample can fall short of a phrase's share by chance, and the whole text decides later.
    share = len(sample) / len(text)
    least = least_count * (share / 2 if share < 1 else 1)
    return collocations.find(sample, words, least)


def _find(
    matcher: Matcher, part_of: Int[np.ndarray, "distinct"], text: Integer[np.ndarray, "tokens"]
) -> Matches:
    def in_block(first: int) -> np.ndarray:
        found = matcher.find(part_of.take(text[first : first + _BLOCK + matcher.longest]))
        return np.stack(found._replace(starts=found.starts + first).where(found.starts < _BLOCK))

    return Matches(*np.hstack(list(in_threads(in_block, range(0, len(text), _BLOCK)))))


def _frequent(
    matches: Matches,
    is_kept: Bool[np.ndarray, "phrases"],
    word_counts: np.ndarray,
    settings: TextSettings,
) -> Matches:
    """Drops rare phrases until none is left. Each that goes frees its words for others.

    A phrase that was found must be as frequent as the vocabulary's words. Those that were given
    need only `min_count`, and can fill half of the vocabulary.
    """
    word_counts = word_counts[word_counts >= settings.min_count]
    while True:
        found = matches.without_overlaps()
        counts = np.bincount(found.phrases, minlength=len(is_kept))
        if settings.phrases is True:
            least = _cut(np.r_[word_counts, counts], settings.vocab_size, settings.min_count)
        else:
            least = _cut(counts, settings.vocab_size // 2, settings.min_count)
        is_allowed = is_kept | (counts >= least)
        if is_allowed[found.phrases].all():
            return found
        matches = matches.where(is_allowed[matches.phrases])


def _with_more(tokens: Tokens, words: list[str]) -> Tokens:
    added, total = pl.Series(words, dtype=pl.String), len(tokens.words) + len(words)
    kinds = (tokens.is_ready, tokens.is_initial, tokens.ends_sentence, tokens.ends_document)
    return Tokens(
        scipy.sparse.eye_array(total, dtype=bool, format="csr"),
        pl.concat([tokens.spellings, added]),
        pl.concat([tokens.words, added]),
        *(np.pad(kind, (0, len(words))) for kind in kinds),
    )
