"""From a source of text to a `Corpus`: chooses the vocabulary, and cuts the contexts."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl
from jaxtyping import Int

from wordbase.errors import InputError
from wordbase.text.corpus import Corpus, Source
from wordbase.text.scanning import Scan, scan
from wordbase.text.settings import TextSettings
from wordbase.text.spooling import Spool
from wordbase.text.vocabulary import Vocabulary


def prepare(
    source: Source, settings: TextSettings, *, skip: Path | None = None, progress: bool = False
) -> Corpus:
    """Reads `source` once and returns it as a corpus. The folder `skip` is left out.

    >>> corpus = prepare(["Tea, hot tea. Hot coffee!"], TextSettings(min_count=1))
    >>> corpus.vocabulary.words, corpus.tokens.tolist(), corpus.offsets.tolist()
    (('hot', 'tea', 'coffee'), [1, 0, 1, 0, 2], [0, 3, 5])
    """
    scanned = scan(source, settings, skip=skip, progress=progress)
    words = scanned.words(settings.tokenizer)  # Once for each distinct token, not each occurrence.
    counted = (
        pl.DataFrame({"word": words, "count": scanned.counts})
        .filter(pl.col("word") != "")
        .group_by("word")
        .sum()
    )
    vocabulary = _choose_vocabulary(counted, settings)
    tokens, sentence_ends, document_ends = _renumber(scanned, words, vocabulary)
    ends = sentence_ends if settings.context == "sentence" else document_ends
    return Corpus(
        vocabulary=vocabulary,
        tokens=tokens,
        offsets=_split_long(ends, settings.max_context),
        documents=len(document_ends),
        tokens_read=int(counted["count"].sum()),
    )


def _choose_vocabulary(counted: pl.DataFrame, settings: TextSettings) -> Vocabulary:
    if counted.is_empty():
        raise InputError("The corpus holds only numbers. Set numbers=True to count them as words.")

    def among(words: Collection[str]) -> pl.Expr:
        return pl.col("word").is_in([settings.tokenizer.normalize(word) for word in words])

    required = among(settings.required_words)
    chosen = (
        counted.filter(
            required | ((pl.col("count") >= settings.min_count) & ~among(settings.stop_words))
        )
        .sort(required, "count", "word", descending=[True, True, False])
        .head(max(settings.vocab_size, len(counted.filter(required))))
        .sort("count", "word", descending=[True, False])
    )
    if chosen.is_empty():
        raise InputError(
            f"No word outside `stop_words` occurs min_count={settings.min_count} times. "
            "Lower `min_count`, or add text."
        )
    return Vocabulary(tuple(chosen["word"]), tuple(chosen["count"]), settings.tokenizer)


def _renumber(
    scanned: Scan, words: pl.Series, vocabulary: Vocabulary
) -> tuple[Int[np.ndarray, "tokens"], Int[np.ndarray, "sentences"], Int[np.ndarray, "documents"]]:
    """Returns the word ids, and where each sentence and each document ends among them."""
    outside = len(vocabulary)
    word_id = words.replace_strict(vocabulary.words, range(outside), default=outside)
    word_ids = word_id.to_numpy().astype(np.min_scalar_type(outside))
    is_document_end, is_sentence_end, is_initial = (
        column.to_numpy()
        for column in scanned.kinds["ends_document", "ends_sentence", "is_initial"]
    )
    tokens, sentence_ends, document_ends = Spool(word_ids.dtype), [], []
    for block in scanned.blocks():
        ids = word_ids.take(block)
        kept = ids != outside
        others = np.flatnonzero(~kept)
        stops = np.flatnonzero(is_sentence_end.take(block[others]))
        at, position = others[stops], len(tokens) + others[stops] - stops
        ends_document = is_document_end[block[at]]
        after_initial = (at > 0) & is_initial[block[at - 1]]  # As in "J. Smith".
        sentence_ends.append(position[ends_document | ~after_initial])
        document_ends.append(position[ends_document])
        tokens.append(ids[kept])
    return tokens.finish(), _without_empty(sentence_ends), _without_empty(document_ends)


def _without_empty(ends: list[Int[np.ndarray, "_"]]) -> Int[np.ndarray, "spans"]:
    joined = np.concatenate([[0], *ends], dtype=np.int64)
    return joined[1:][joined[1:] > joined[:-1]]


def _split_long(ends: Int[np.ndarray, "spans"], limit: int) -> Int[np.ndarray, "contexts+1"]:
    """Cuts each span into the fewest near-equal parts of at most `limit` tokens."""
    lengths = np.diff(ends, prepend=0)
    long = np.flatnonzero(lengths > limit)
    cuts = (lengths[long] - 1) // limit
    span, parts = long.repeat(cuts), (cuts + 1).repeat(cuts)
    parts_after = np.cumsum(cuts).repeat(cuts) - np.arange(len(span))
    return np.insert(
        ends, np.r_[0, span], np.r_[0, ends[span] - lengths[span] * parts_after // parts]
    )
