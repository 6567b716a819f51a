"""Turns blocks of text into arrays of token ids, in native code and on several cores."""

import collections
import dataclasses
import functools
import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from jaxtyping import Int
from tqdm import tqdm

from wordbase.errors import InputError
from wordbase.runs import storage
from wordbase.text import prepared, spooling
from wordbase.text import tokenizer as patterns
from wordbase.text.corpus import Source
from wordbase.text.settings import TextSettings
from wordbase.text.sources import Block, read_blocks
from wordbase.text.tokenizer import Tokenizer

# Ready tokens carry this prefix, so that "123" or ". " among them is never taken for markup.
_READY = "\0"
_WORKERS = min(os.cpu_count() or 1, 8)


@dataclasses.dataclass(frozen=True)
class Scan:
    """A corpus as ids of its distinct raw tokens. Its text is the `spans` of `ids`, in turn.

    Ids depend on the timing of threads. Nothing that is made from a scan may keep their order.
    """

    ids: Int[np.ndarray, "tokens"]
    spans: Int[np.ndarray, "blocks 2"]
    counts: Int[np.ndarray, "raw"]
    raw: pl.Series
    pretokenized: bool

    def blocks(self) -> Iterator[Int[np.ndarray, "_"]]:
        return (self.ids[start:stop] for start, stop in self.spans.tolist())

    @functools.cached_property
    def kinds(self) -> pl.DataFrame:
        """What each raw token is."""
        raw = self.raw
        ends_document = raw == patterns.DOCUMENT_END
        ends_sentence = ends_document | raw.str.contains(patterns.SENTENCE_END_PATTERN)
        is_raw_word = ~(ends_sentence | raw.str.starts_with(_READY) | self.pretokenized)
        return pl.DataFrame(
            {
                "ends_document": ends_document,
                "ends_sentence": ends_sentence,
                "is_raw_word": is_raw_word,
                "is_initial": is_raw_word & raw.str.contains(patterns.INITIAL_PATTERN),
                "is_number": is_raw_word & raw.str.contains(patterns.NUMBER_PATTERN),
            }
        )

    def words(self, tokenizer: Tokenizer) -> pl.Series:
        """Each raw token's normal spelling, or "" for what is not a word."""
        kinds = self.kinds
        is_dropped = kinds["ends_sentence"] | (kinds["is_number"] & (not tokenizer.numbers))
        spelt = self.raw.str.strip_prefix(_READY).set(is_dropped, "")
        return pl.Series([tokenizer.normalize(token) for token in spelt.to_list()], dtype=pl.String)

    def to_bundle(self) -> storage.Bundle:
        raw = np.frombuffer(json.dumps(self.raw.to_list()).encode(), np.uint8)
        arrays = {"ids": self.ids, "spans": self.spans, "counts": self.counts, "raw": raw}
        return storage.Bundle({"pretokenized": self.pretokenized}, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts, arrays = storage.load(folder, prepared.KIND)
        with storage.damage_reported(folder):
            raw = pl.Series(json.loads(arrays.pop("raw").tobytes()), dtype=pl.String)
            return cls(**arrays, raw=raw, pretokenized=facts["pretokenized"])


def scan(source: Source, settings: TextSettings, *, skip: Path | None, progress: bool) -> Scan:
    """Tokenises `source`, unless it is a prepared folder."""
    alone: Any = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if prepared.is_prepared(alone if isinstance(alone, os.PathLike) else source):
        scanned = Scan.load(Path(alone).expanduser())
        if scanned.pretokenized != settings.pretokenized:
            raise InputError(
                f"{alone} was prepared with pretokenized={scanned.pretokenized}. "
                "Give the same setting, or prepare the text again."
            )
        return scanned
    blocks = read_blocks(
        source, encoding=settings.encoding, text_column=settings.text_column, skip=skip
    )
    dtype = pl.Categorical(pl.Categories.random())
    # Categories last only as long as some series has them.
    in_use: Any = pl.Series([], dtype=dtype)
    spool, spans = spooling.Spool(np.uint32), []
    with tqdm(
        desc="Reading", unit=" tokens", unit_scale=True, leave=False, disable=not progress
    ) as bar:
        for place, encoded in _encode_all(blocks, settings.tokenizer, dtype):
            spans.append((place, len(spool), len(spool) + len(encoded)))
            spool.append(encoded.to_physical().to_numpy())
            bar.update(len(encoded))
    raw, ids = in_use.dtype.categories.to_series().fill_null(""), spool.finish()
    in_order = np.array([span[1:] for span in sorted(spans)], np.int64)
    scanned = Scan(ids, in_order, spooling.counts(ids, len(raw)), raw, settings.pretokenized)
    _refuse_wordless(scanned)
    return scanned


def _encode_all(
    blocks: Iterable[Block], tokenizer: Tokenizer, dtype: pl.Categorical
) -> Iterator[tuple[Any, pl.Series]]:
    running = collections.deque[tuple[Any, Future[pl.Series]]]()
    with ThreadPoolExecutor(_WORKERS) as pool:
        for place, content in blocks:
            running.append((place, pool.submit(_encode, content, tokenizer, dtype)))
            if len(running) > 2 * _WORKERS:  # Bounds the text that waits in memory.
                place, job = running.popleft()
                yield place, job.result()
    yield from ((place, job.result()) for place, job in running)


def _encode(content: str | list[str], tokenizer: Tokenizer, dtype: pl.Categorical) -> pl.Series:
    with patterns.valid_unicode():
        tokens = pl.Series([content] if isinstance(content, str) else content, dtype=pl.String)
    if isinstance(content, str):
        tokens = tokens.str.extract_all(tokenizer.pattern).explode().drop_nulls()
    else:
        tokens = tokens.zip_with(tokens == patterns.DOCUMENT_END, _READY + tokens)
    return tokens.cast(dtype)


def _refuse_wordless(scanned: Scan) -> None:
    raw, counts, kinds = scanned.raw, scanned.counts, scanned.kinds
    if not counts[~kinds["ends_sentence"].to_numpy()].any():
        raise InputError("The corpus is empty: it holds no words. Check its content.")
    unspaced = (raw.str.count_matches(patterns.UNSPACED_PATTERN) * kinds["is_raw_word"]).to_numpy()
    if 2 * (unspaced @ counts) > raw.str.len_chars().to_numpy() @ counts:
        raise InputError(
            "Most of the text is in a script written without spaces, such as Chinese, Japanese or "
            "Thai. Split it into words first: pass token lists, or text with spaces between the "
            "words and `pretokenized=True`."
        )
