"""Splits a corpus's distinct chunks into tokens, and tells what each token is."""

import dataclasses
from collections.abc import Collection

import numpy as np
import polars as pl
import scipy
from jaxtyping import Bool

from wordbase.text import tokenizer as patterns
from wordbase.text.numbering import Numbering
from wordbase.text.scanning import READY
from wordbase.text.tokenizer import Splitter, Tokenizer
from wordbase.threads import in_threads

_BLOCK_CHUNKS = 1 << 16


@dataclasses.dataclass(frozen=True)
class Tokens:
    """The distinct tokens of some chunks, as they are written.

    Attributes:
      of_chunks: chunks by tokens, where each row lists the chunk's tokens in order.
      spellings: each token's normal spelling.
      words: the same, but "" for what is not a word.
      is_ready: whether it came as a token, and not in raw text.
      is_initial: whether it is one capital, so that a stop after it ends no sentence.
    """

    of_chunks: "scipy.sparse.csr_array"
    spellings: pl.Series
    words: pl.Series
    is_ready: Bool[np.ndarray, "tokens"]
    is_initial: Bool[np.ndarray, "tokens"]
    ends_sentence: Bool[np.ndarray, "tokens"]
    ends_document: Bool[np.ndarray, "tokens"]


def split(chunks: pl.Series, tokenizer: Tokenizer, whole: Collection[str]) -> Tokens:
    """The words of `whole` are not split, and count as words even if they are numbers."""
    splitter = Splitter(tokenizer, () if tokenizer.pretokenized else whole)
    parts = (chunks.slice(first, _BLOCK_CHUNKS) for first in range(0, len(chunks), _BLOCK_CHUNKS))
    lists = pl.concat(in_threads(lambda part: _token_lists(part, tokenizer, splitter), parts))
    numbering = Numbering()
    ids, raw = numbering.ids(lists.explode().drop_nulls()).astype(np.int32), numbering.strings()
    starts = np.r_[0, np.cumsum(lists.list.len().to_numpy())].astype(np.int32)
    layout = (np.ones(len(ids), bool), ids, starts)

    ends_document = raw == patterns.DOCUMENT_END
    ends_sentence = ends_document | raw.str.contains(patterns.SENTENCE_END_PATTERN)
    is_ready = raw.str.starts_with(READY) | tokenizer.pretokenized
    written = raw.str.strip_prefix(READY)
    spellings = written.str.to_lowercase() if tokenizer.lowercase else written.clone()
    unusual = written.str.contains("[^A-Za-z0-9]").arg_true()
    spellings.scatter(unusual, list(map(tokenizer.normalize, written[unusual].to_list())))
    is_dropped = raw.str.contains(patterns.NUMBER_PATTERN) & (not tokenizer.numbers)
    if tokenizer.phrases:
        is_dropped |= ~raw.str.contains(f"^(?:{tokenizer.word_pattern})")
    is_dropped &= ~is_ready & ~spellings.is_in(list(map(tokenizer.normalize, whole)))
    words = spellings.set(ends_sentence | is_dropped, "")
    is_initial = ~is_ready & raw.str.contains(patterns.INITIAL_PATTERN)
    kinds = (kind.to_numpy() for kind in (is_ready, is_initial, ends_sentence, ends_document))
    return Tokens(scipy.sparse.csr_array(layout, (len(chunks), len(raw))), spellings, words, *kinds)


def _token_lists(chunks: pl.Series, tokenizer: Tokenizer, splitter: Splitter) -> pl.Series:
    """polars splits the plain chunks, which are nearly all, and Python the rest."""
    is_ready = chunks.str.starts_with(READY)
    text = chunks + " "  # A stop needs the space that followed it.
    irregular = (~is_ready & text.str.contains(patterns.IRREGULAR_PATTERN)).arg_true()
    if len(irregular):  # One call for them all, between marks that no chunk holds.
        text.scatter(irregular, tokenizer.clean(READY.join(text[irregular].to_list())).split(READY))
    lists = text.str.extract_all(tokenizer.pattern)
    if is_ready.any():
        lists = lists.zip_with(~is_ready, pl.select(pl.concat_list(chunks)).to_series())
    if not splitter.compounds:
        return lists
    lower = text.str.to_lowercase().str.replace_all("\u0307", "")
    wanted = [word.lower().replace("\u0307", "") for word in splitter.compounds]
    holding = (~is_ready & lower.str.contains_any(wanted)).arg_true()
    found = [splitter.split_clean(each) for each in text[holding].to_list()]
    order = np.arange(len(lists))
    order[holding.to_numpy()] = len(lists) + np.arange(len(found))
    return lists.append(pl.Series(found, dtype=lists.dtype)).gather(order)
