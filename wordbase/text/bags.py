"""Texts as counts of a vocabulary's words."""

from collections.abc import Iterable, Mapping

import numpy as np
import scipy

from wordbase.errors import InputError, as_list
from wordbase.text.vocabulary import Vocabulary

Text = str | Iterable[str]  # A string, or its tokens.


def as_texts(texts: Iterable[Text]) -> list[Text]:
    """Refuses a table, which as a list would be its headings."""
    if hasattr(texts, "columns") or isinstance(texts, Mapping):
        raise InputError("The texts are a table. Pass its text column, such as table['text'].")
    return as_list(texts, "texts")


def count(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """Texts by words. A string is tokenised as the corpus was, and unknown words are left out."""
    import polars as pl  # Slow to import, and most queries are single words.

    items = [_checked(number, text) for number, text in enumerate(as_texts(texts))]
    strings = pl.Series([text if isinstance(text, str) else "" for text in items], dtype=pl.String)
    split = strings.str.extract_all(vocabulary.tokenizer.pattern)
    lists = [text if isinstance(text, list) else () for text in items]
    ready = pl.Series([token for tokens in lists for token in tokens], dtype=pl.String)
    tokens = pl.concat([split.explode().drop_nulls(), ready])
    lengths = np.r_[split.list.len().to_numpy(), list(map(len, lists))].astype(np.int64)
    rows = np.tile(np.arange(len(items)), 2).repeat(lengths)
    distinct = tokens.unique()
    found = vocabulary.ids_or(distinct.to_list(), default=-1)
    ids = tokens.replace_strict(distinct, found, return_dtype=pl.Int64).to_numpy()
    cells = (np.int32(rows[ids >= 0]), np.int32(ids[ids >= 0]))
    ones = np.ones(np.count_nonzero(ids >= 0), np.int32)
    return scipy.sparse.csr_array((ones, cells), (len(items), len(vocabulary)))


def weighted(texts: Iterable[Text], vocabulary: Vocabulary) -> "scipy.sparse.csr_array":
    """`count`, times each word's SIF weight."""
    weights = count(texts, vocabulary).astype(np.float64)
    weights.data *= vocabulary.sif_weights[weights.indices]
    return weights


def as_pairs(firsts: Iterable[Text], seconds: Iterable[Text]) -> list[Text]:
    """The first texts, and then as many second ones."""
    firsts, seconds = as_texts(firsts), as_texts(seconds)
    if len(firsts) != len(seconds):
        raise InputError(f"Cannot pair {len(firsts):,} texts with {len(seconds):,}.")
    return firsts + seconds


def _checked(number: int, text: object) -> str | list[str]:
    if isinstance(text, str):
        return text
    if isinstance(text, Iterable) and not isinstance(text, Mapping):
        tokens = list(text)
        if all(isinstance(token, str) for token in tokens):
            return tokens
    raise InputError(f"Text {number} is {text!r:.60}. Expected a string or a list of tokens.")
