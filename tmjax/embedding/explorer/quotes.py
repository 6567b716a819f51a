"""Chooses the sentences that a page quotes: some for each clause, and one for each word."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np
from jaxtyping import Int

from tmjax.embedding.pool import Pool
from wordbase.queries import quoting
from wordbase.queries.quoting import Quote
from wordbase.text import documents, sources
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings

FOR_A_CLAUSE = 3
_BATCH_CHARACTERS = 1 << 24
_SHORTEST, _LONGEST = 40, 120  # Characters. Other sentences are quoted only for want of these.
_NONE = np.iinfo(np.int64).max


class Chosen(NamedTuple):
    """Quotations, and which of them each clause and each word has. -1 means none."""

    quotes: list[Quote]
    of_clauses: Int[np.ndarray, "clauses quotes"]
    of_words: Int[np.ndarray, "words"]


def choose(
    pool: Pool, reasons: Int[np.ndarray, "words"], corpus: Source | Corpus, reading: ReadingSettings
) -> Chosen:
    """A word's sentence holds the word, and makes true the clause that `reasons` has for it.

    Each sentence gets a rank from its hash, and the lowest win. So they come from anywhere in the
    corpus, whatever its length.
    """
    by_clause = np.full((len(pool), FOR_A_CLAUSE), _NONE)
    by_word = np.full(len(reasons), _NONE)
    kept: dict[int, Quote] = {}
    for batch in _sentences(corpus, reading):
        ranks = np.array([_rank(quote) for quote, _ in batch])
        ids, _, ends = quoting.encode([text for _, text in batch], pool.vocabulary)
        true = pool.truth_of_ids(ids, ends)
        for clause, own in enumerate(by_clause):
            found = ranks[true.indices[true.indptr[clause] : true.indptr[clause + 1]]]
            found = np.unique(np.r_[own, found[found < own[-1]]])[:FOR_A_CLAUSE]
            own[: len(found)] = found
        is_listed = ids < len(reasons)
        sentence = np.arange(len(batch)).repeat(np.diff(ends, prepend=0))[is_listed]
        if len(words := ids[is_listed]):
            holds = true.tocsr()[sentence, reasons[words]].astype(bool) & (reasons[words] >= 0)
            np.minimum.at(by_word, words[holds], ranks[sentence[holds]])
        wanted = np.unique(np.r_[by_clause.ravel(), by_word])
        kept = {
            ranks.item(at): batch[at][0] for at in np.flatnonzero(np.isin(ranks, wanted))
        } | kept
        kept = {rank: kept[rank] for rank in wanted[wanted != _NONE].tolist()}
    numbers = (
        np.where(each == _NONE, -1, np.searchsorted(list(kept), each))
        for each in (by_clause, by_word)
    )
    return Chosen(list(kept.values()), *numbers)


def _sentences(corpus: Source | Corpus, reading: ReadingSettings) -> Iterator[list]:
    if not quoting.has_text(corpus):
        return iter(())
    found = (
        each
        for one in documents.read(cast(Source, corpus), reading)
        for each in quoting.passages_of(one)
    )
    return sources.batches(found, _BATCH_CHARACTERS, lambda each: len(each[0].text))


def _rank(quote: Quote) -> int:
    text = quote.text.encode(errors="replace")
    is_odd = (
        not _SHORTEST <= len(text) <= _LONGEST
        or not quote.text[0].isupper()
        or quote.text[-1].isalnum()
    )
    return (
        (2 * (not quote.is_whole) + is_odd) << 60 | zlib.crc32(text) << 28 | zlib.adler32(text) >> 4
    )
