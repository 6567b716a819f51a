"""Turns a corpus into an array of ids of its chunks, in native code and on several cores.

A chunk is what lies between spaces, such as `(COVID-19),`. A corpus has far fewer distinct chunks
than tokens, and each is split into words later and only once, under any settings.
"""

import collections
import dataclasses
import functools
import itertools
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from jaxtyping import Int, Integer
from tqdm import tqdm

from wordbase import forking, memory
from wordbase.errors import InputError
from wordbase.files import storage
from wordbase.text import sources, spooling
from wordbase.text.corpus import Source
from wordbase.text.numbering import Numbering
from wordbase.text.settings import TextSettings
from wordbase.text.sources import Piece
from wordbase.text.tokenizer import DOCUMENT_END, UNSPACED_PATTERN
from wordbase.threads import in_threads

KIND = "prepared text"  # What a saved scan is called.
# Ready tokens carry this prefix, so that they are never split, or taken for a number or a stop.
READY = "\0"
_BLOCK_CHUNKS = 1 << 18


@dataclasses.dataclass(frozen=True)
class Scan:
    """A corpus as ids of its distinct `chunks`. Its text is the `spans` of `ids`, in turn.

    Ids depend on the timing of threads. Nothing that is made from a scan may keep their order.

    Attributes:
      counts: how often each chunk occurs.
      notes: what reading skipped or changed, and how often.
      is_split: whether the chunks are words already, as the first tokeniser split them in format 1.
    """

    ids: Integer[np.ndarray, "occurrences"]
    spans: Int[np.ndarray, "pieces 2"]
    counts: Integer[np.ndarray, "chunks"]
    chunks: pl.Series
    pretokenized: bool
    notes: dict[str, int]
    is_split: bool = False

    def blocks(self) -> Iterator[Int[np.ndarray, "_"]]:
        spans = (self.ids[start:stop] for start, stop in self.spans.tolist())
        return map(np.concatenate, sources.batches(spans, _BLOCK_CHUNKS))

    def to_bundle(self) -> storage.Bundle:
        raw = np.frombuffer(json.dumps(self.chunks.to_list()).encode(), np.uint8)
        arrays = {"ids": self.ids, "spans": self.spans, "counts": self.counts, "raw": raw}
        return storage.Bundle({"pretokenized": self.pretokenized, "notes": self.notes}, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        metadata, arrays = storage.load(folder, KIND)
        with storage.damage_reported(folder):
            chunks = pl.Series(json.loads(arrays.pop("raw").tobytes()), dtype=pl.String)
            read = (
                metadata["pretokenized"],
                metadata.get("notes", {}),
                storage.format_of(folder) == 1,
            )
            return cls(arrays["ids"], arrays["spans"], arrays["counts"], chunks, *read)


def scan(source: Source, settings: TextSettings, *, skip: Path | None, progress: bool) -> Scan:
    """Reads `source`, unless it is a prepared folder."""
    forking.claim_thread_pools()
    memory.reuse_large_blocks()
    alone: Any = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if _is_prepared(alone if isinstance(alone, os.PathLike) else source):
        scanned = Scan.load(Path(alone).expanduser())
        if scanned.pretokenized != settings.pretokenized:
            raise InputError(
                f"{alone} was prepared with pretokenized={scanned.pretokenized}. "
                "Give the same setting, or prepare the text again."
            )
        return scanned
    if settings.pretokenized:
        settings = dataclasses.replace(settings, document=settings.document or "line")
    notes = collections.Counter[str]()
    pieces = sources.read(source, settings, notes, skip)
    numbering = Numbering()
    encode, spool = functools.partial(_encode, numbering), spooling.Spool(np.uint32)
    spans: list[tuple[Any, tuple[int, int]]] = []
    with tqdm(
        desc="Reading", unit=" tokens", unit_scale=True, leave=False, disable=not progress
    ) as bar:
        for places, lengths, encoded in in_threads(encode, _batched(pieces)):
            ends = itertools.pairwise(itertools.accumulate(lengths, initial=len(spool)))
            spans += zip(places, ends, strict=True)
            spool.append(encoded)
            bar.update(len(encoded))
    ids, chunks = spool.finish(), numbering.strings()
    in_order = np.array([span for _, span in sorted(spans)], np.int64).reshape(-1, 2)
    counts = spooling.counts(ids, len(chunks))
    scanned = Scan(ids, in_order, counts, chunks, settings.pretokenized, dict(notes))
    _refuse_wordless(scanned)
    return scanned


def _is_prepared(path: object) -> bool:
    """It goes by the files, so that a damaged manifest is reported as such."""
    names = (storage.MANIFEST, "ids.npy", "spans.npy")
    return isinstance(path, str | os.PathLike) and all(
        os.path.isfile(Path(path, name).expanduser())  # noqa: PTH113  # Takes a name of any length.
        for name in names
    )


def _batched(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Small files share a batch, because each call of polars takes as long as reading many."""
    for is_text, alike in itertools.groupby(pieces, lambda each: isinstance(each.content, str)):
        size = sources.BLOCK_CHARACTERS // 4 if is_text else 1
        yield from sources.batches(alike, size, lambda piece: len(piece.content))


def _encode(numbering: Numbering, batch: list[Piece]) -> tuple[list[Any], list[int], np.ndarray]:
    """Each piece's place and length, and the ids of all their chunks. Ready tokens come singly."""
    places, contents = map(list, zip(*batch, strict=True))
    is_text = isinstance(contents[0], str)
    if is_text:
        contents = [_spaced(text) for text in contents]
    try:
        series = pl.Series(contents if is_text else contents[0], dtype=pl.String)
    except UnicodeError as error:
        raise InputError(
            f"The text is not valid Unicode ({error}). Decode it again with the right encoding."
        ) from error
    if not is_text:
        tokens = series.zip_with(series == DOCUMENT_END, READY + series)
        return places, [len(tokens)], numbering.cached_ids(tokens)
    chunks = series.str.split(" ")
    return places, chunks.list.len().to_list(), numbering.cached_ids(chunks.explode())


def _spaced(text: str) -> str:
    return text.replace(DOCUMENT_END, f" {DOCUMENT_END} ").replace("\t", " ").replace(READY, " ")


def _refuse_wordless(scanned: Scan) -> None:
    chunks, counts = scanned.chunks, scanned.counts
    word = r"\S" if scanned.pretokenized else rf"^{READY}|[\p{{L}}\p{{N}}]"
    if not any(each.str.contains(word).any() for each in (chunks.head(100), chunks)):
        raise InputError("The corpus is empty: it holds no words. Check its content.")
    lengths = chunks.str.len_chars()
    is_raw = ~(chunks.str.starts_with(READY) | scanned.pretokenized)
    foreign = (is_raw & (lengths < chunks.str.len_bytes())).to_numpy()
    unspaced = chunks.filter(foreign).str.count_matches(UNSPACED_PATTERN).to_numpy()
    if 2 * (unspaced @ counts[foreign]) > lengths.to_numpy() @ counts:
        raise InputError(
            "Most of the text is in a script written without spaces, such as Chinese, Japanese or "
            "Thai. Split it into words first: pass token lists, or text with spaces between the "
            "words and `pretokenized=True`."
        )
