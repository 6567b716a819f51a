"""Texts as counts of a vocabulary's words."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Int, Integer

from wordbase.errors import InputError, as_list
from wordbase.text.formats import markup
from wordbase.text.tokenizer import INITIAL_PATTERN, SENTENCE_END_PATTERN, compiled
from wordbase.text.vocabulary import Vocabulary

Text = str | Iterable[str]  # A string, or its tokens.


class Encoded(NamedTuple):
    """Some texts' known words in order, and where each sentence and each text ends among them."""

    ids: Integer[np.ndarray, "tokens"]
    sentence_ends: Int[np.ndarray, "sentences"]
    ends: Int[np.ndarray, "texts"]


def as_texts(texts: Iterable[Text]) -> list[Text]:
    """A table of one column stands for its texts. Any other would be read as its headings."""
    if getattr(texts, "shape", ())[1:] == (1,):
        return np.asarray(texts)[:, 0].tolist()
    if hasattr(texts, "columns") or isinstance(texts, Mapping):
        raise InputError("The texts are a table. Pass its text column, such as table['text'].")
    return as_list(texts, "texts")


def checked(name: str, text: object) -> str | list[str]:
    """A string, or a list of tokens. A missing value is an empty string."""
    if isinstance(text, str):
        return text
    is_nan = isinstance(text, float | np.floating) and np.isnan(text)
    if text is None or is_nan or type(text).__name__ == "NAType":  # The last is pandas.NA.
        return ""
    if isinstance(text, Mapping | bytes) or not isinstance(text, Iterable):
        raise InputError(
            f"{name} is {text!r:.60}, which is not text. Each must be a string or a list of tokens."
        )
    tokens = list(text)
    for token in tokens:
        if not isinstance(token, str):
            raise InputError(f"{name} holds {token!r:.60}, which is not text. Pass strings.")
    return tokens


def sequences(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """Texts by words, with an entry for each token, in order.

    A string is split into the vocabulary's words, and unknown words are left out.
    """
    tokens, bounds = _all_tokens(texts, vocabulary)
    ids = vocabulary.ids_or(tokens, default=-1)
    is_known = np.flatnonzero(ids >= 0)
    starts = np.searchsorted(is_known, bounds)
    layout = (np.ones(len(is_known)), np.int32(ids[is_known]), np.int32(starts))
    return scipy.sparse.csr_array(layout, (len(bounds) - 1, len(vocabulary)))


def encode(texts: Iterable[Text], vocabulary: Vocabulary) -> Encoded:
    """The ids of `sequences`, with the ends of the sentences too."""
    tokens, bounds = _all_tokens(texts, vocabulary)
    ids = vocabulary.ids_or(tokens, default=-1)
    is_end, is_initial = compiled(SENTENCE_END_PATTERN).match, compiled(INITIAL_PATTERN).match
    stops = [
        at
        for at in np.flatnonzero(ids < 0).tolist()
        if tokens[at] == "\n" or (is_end(tokens[at]) and not (at and is_initial(tokens[at - 1])))
    ]
    is_known = np.flatnonzero(ids >= 0)
    ends = (np.searchsorted(is_known, each) for each in (sorted(stops + bounds[1:]), bounds[1:]))
    return Encoded(ids[is_known], *ends)


def unknown(text: Text, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The distinct words of a text that `sequences` leaves out, as they are written."""
    tokens = dict.fromkeys(_all_tokens([text], vocabulary)[0])
    return tuple(each for each in tokens if each not in vocabulary and any(map(str.isalnum, each)))


def _all_tokens(texts: Iterable[Text], vocabulary: Vocabulary) -> tuple[list[str], list[int]]:
    """The tokens of one text after another, and where each text starts and the last ends."""
    gap = [""] * vocabulary.tokenizer.phrases  # So that no phrase spans two texts.
    each = [_tokens(number, text, vocabulary) + gap for number, text in enumerate(as_texts(texts))]
    tokens = vocabulary.with_phrases(list(itertools.chain.from_iterable(each)))
    return tokens, [0, *itertools.accumulate(map(len, each))]


def _tokens(number: int, item: object, vocabulary: Vocabulary) -> list[str]:
    text = item if isinstance(item, str) else checked(f"Item {number} of the texts", item)
    if not isinstance(text, str):
        if len(text) != 1 or " " not in text[0] or text[0] in vocabulary:
            return text
        [text] = text  # A row of a table with one column.
    return vocabulary.splitter.split(
        markup.prose(text) if vocabulary.tokenizer.version > 1 else text
    )


def count(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """Texts by words: how often each text holds each known word."""
    counts = sequences(texts, vocabulary)
    counts.sum_duplicates()
    return counts


def weighted(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """`count`, times each word's SIF weight."""
    weights = count(texts, vocabulary)
    weights.data *= vocabulary.sif_weights[weights.indices]
    return weights


def in_pairs(
    firsts: Iterable[Text], seconds: Iterable[Text], size: int = 1024
) -> Iterator[list[Text]]:
    """Yields the pairs a block at a time: some first texts, and then as many second ones."""
    firsts, seconds = as_texts(firsts), as_texts(seconds)
    if len(firsts) != len(seconds):
        raise InputError(f"Cannot pair {len(firsts):,} texts with {len(seconds):,}.")
    for start in range(0, len(firsts) or 1, size):
        yield firsts[start : start + size] + seconds[start : start + size]
