"""Turns blocks of text into arrays of token ids, in native code and on several cores."""

import collections
import dataclasses
import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import polars as pl
from jaxtyping import Bool, Int
from tqdm import tqdm

from wordbase.errors import InputError
from wordbase.text import tokenizer as patterns
from wordbase.text.sources import Block
from wordbase.text.tokenizer import Tokenizer

# Ready tokens carry this prefix, so that "123" or ". " among them is never taken for markup.
_READY = "\0"
_WORKERS = min(os.cpu_count() or 1, 8)


@dataclasses.dataclass(frozen=True)
class Scan:
    """A corpus as ids of its distinct raw tokens, with what each of those stands for.

    Ids depend on the timing of threads. Nothing that outlives the scan may keep their order.
    """

    blocks: list[Int[np.ndarray, "_"]]
    counts: Int[np.ndarray, "raw"]
    words: pl.Series  # The normal spelling, or "" for what is not a word.
    ends_document: Bool[np.ndarray, "raw"]
    ends_sentence: Bool[np.ndarray, "raw"]
    is_initial: Bool[np.ndarray, "raw"]


def scan(blocks: Iterable[Block], tokenizer: Tokenizer, *, progress: bool) -> Scan:
    """Tokenises `blocks`. Each distinct token is normalised once, not once an occurrence."""
    dtype = pl.Categorical(pl.Categories.random())
    encoded = _encode_all(blocks, tokenizer, dtype, progress)
    raw = dtype.categories.to_series().fill_null("")  # Lasts only as long as `encoded` does.
    ids = [block.to_physical().to_numpy() for block in encoded]
    counts = np.zeros(len(raw), np.int64)
    for block in ids:
        counts += np.bincount(block, minlength=len(raw))

    ends_document = raw == patterns.DOCUMENT_END
    ends_sentence = ends_document | raw.str.contains(patterns.SENTENCE_END_PATTERN)
    is_raw_word = ~(ends_sentence | raw.str.starts_with(_READY) | tokenizer.pretokenized)
    is_dropped = is_raw_word & raw.str.contains(patterns.NUMBER_PATTERN) & (not tokenizer.numbers)
    _refuse_unspaced_script(raw, counts, is_raw_word)

    spelt = raw.str.strip_prefix(_READY).set(ends_sentence | is_dropped, "")
    return Scan(
        blocks=ids,
        counts=counts,
        words=pl.Series([tokenizer.normalize(token) for token in spelt.to_list()], dtype=pl.String),
        ends_document=ends_document.to_numpy(),
        ends_sentence=ends_sentence.to_numpy(),
        is_initial=(is_raw_word & raw.str.contains(patterns.INITIAL_PATTERN)).to_numpy(),
    )


def _encode_all(
    blocks: Iterable[Block], tokenizer: Tokenizer, dtype: pl.Categorical, progress: bool
) -> list[pl.Series]:
    jobs, running = [], collections.deque[Future[pl.Series]]()
    bar = tqdm(desc="Reading", unit=" tokens", unit_scale=True, leave=False, disable=not progress)
    with bar, ThreadPoolExecutor(_WORKERS) as pool:
        for place, content in blocks:
            running.append(pool.submit(_encode, content, tokenizer, dtype))
            jobs.append((place, running[-1]))
            if len(running) > 2 * _WORKERS:  # Bounds the text that waits in memory.
                bar.update(len(running.popleft().result()))
    return [job.result() for _, job in sorted(jobs, key=lambda job: job[0])]


def _encode(content: str | list[str], tokenizer: Tokenizer, dtype: pl.Categorical) -> pl.Series:
    try:
        tokens = pl.Series([content] if isinstance(content, str) else content, dtype=pl.String)
    except UnicodeError as error:
        raise InputError(
            f"The corpus holds text that is not valid Unicode ({error}). "
            "Decode it again with the right encoding."
        ) from error
    if isinstance(content, str):
        tokens = tokens.str.extract_all(tokenizer.pattern).explode().drop_nulls()
    else:
        tokens = tokens.zip_with(tokens == patterns.DOCUMENT_END, _READY + tokens)
    return tokens.cast(dtype)


def _refuse_unspaced_script(
    raw: pl.Series, counts: Int[np.ndarray, "raw"], is_raw_word: pl.Series
) -> None:
    unspaced = raw.str.count_matches(patterns.UNSPACED_PATTERN).to_numpy() * is_raw_word.to_numpy()
    if 2 * (unspaced @ counts) > raw.str.len_chars().to_numpy() @ counts:
        raise InputError(
            "Most of the text is in a script written without spaces, such as Chinese, Japanese or "
            "Thai. Split it into words first: pass token lists, or text with spaces between the "
            "words and `pretokenized=True`."
        )
