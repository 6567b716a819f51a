"""Texts as counts of a vocabulary's words."""

import itertools
from collections.abc import Iterable, Mapping

import numpy as np
import scipy

from wordbase.errors import InputError, as_list
from wordbase.text.tokenizer import Tokenizer, valid_unicode
from wordbase.text.vocabulary import Vocabulary

Text = str | Iterable[str]  # A string, or its tokens.


def as_texts(texts: Iterable[Text]) -> list[Text]:
    """Refuses a table, which as a list would be its headings."""
    if hasattr(texts, "columns") or isinstance(texts, Mapping):
        raise InputError("The texts are a table. Pass its text column, such as table['text'].")
    return as_list(texts, "texts")


def checked(number: int, text: object) -> str | list[str]:
    """A string, or a list of tokens. `number` is its place among the texts."""
    if isinstance(text, str):
        return text
    if isinstance(text, Mapping | bytes) or not isinstance(text, Iterable):
        raise InputError(
            f"Item {number} of the texts is {text!r:.60}. Each must be a string or a list of "
            "tokens: drop missing values, and take the text out of records."
        )
    tokens = list(text)
    for token in tokens:
        if not isinstance(token, str):
            raise InputError(f"Item {number} of the texts holds {token!r:.60}. Pass strings.")
    return tokens


def tokenized(texts: Iterable[Text], tokenizer: Tokenizer) -> list[list[str]]:
    """Each text's raw tokens. Those of a string include its sentence ends."""
    items = [checked(number, text) for number, text in enumerate(as_texts(texts))]
    found: list[list[str]] = []
    if strings := [text for text in items if isinstance(text, str)]:
        import polars as pl  # Slow to import, and most queries are single words.

        with valid_unicode():
            found = pl.Series(strings).str.extract_all(tokenizer.pattern).to_list()[::-1]
    return [found.pop() if isinstance(text, str) else text for text in items]


def sequences(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """Texts by words, with an entry for each token, in order.

    A string is tokenised as the corpus was, and unknown words are left out.
    """
    tokens = tokenized(texts, vocabulary.tokenizer)
    ids = vocabulary.ids_or(itertools.chain.from_iterable(tokens), default=-1)
    is_known = np.flatnonzero(ids >= 0)
    starts = np.searchsorted(is_known, [0, *itertools.accumulate(map(len, tokens))])
    layout = (np.ones(len(is_known)), np.int32(ids[is_known]), np.int32(starts))
    return scipy.sparse.csr_array(layout, (len(tokens), len(vocabulary)))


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


def as_pairs(firsts: Iterable[Text], seconds: Iterable[Text]) -> list[Text]:
    """The first texts, and then as many second ones."""
    firsts, seconds = as_texts(firsts), as_texts(seconds)
    if len(firsts) != len(seconds):
        raise InputError(f"Cannot pair {len(firsts):,} texts with {len(seconds):,}.")
    return firsts + seconds
