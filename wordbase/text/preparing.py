"""From a source of text to a `Corpus`: chooses the vocabulary, and cuts the contexts."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import polars as pl
from jaxtyping import Int, Integer

from wordbase.errors import InputError
from wordbase.text import joining
from wordbase.text.bags import Encoded
from wordbase.text.corpus import Corpus, Source
from wordbase.text.scanning import Scan, scan
from wordbase.text.settings import TextSettings
from wordbase.text.splitting import Tokens, split
from wordbase.text.spooling import Spool
from wordbase.text.stop_words import StopWords
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary
from wordbase.threads import in_threads


def prepare(
    source: Source,
    settings: TextSettings,
    *,
    tokenizer: Tokenizer | None = None,
    known: Collection[str] = (),
    skip: Path | None = None,
    progress: bool = False,
) -> Corpus:
    """Reads `source` once and returns it as a corpus.

    >>> corpus = prepare(["Tea, hot tea. Hot coffee!"], TextSettings(min_count=1))
    >>> corpus.vocabulary.words, corpus.tokens.tolist(), corpus.offsets.tolist()
    (('hot', 'tea', 'coffee'), [1, 0, 1, 0, 2], [0, 3, 5])

    Args:
      source: anything that `train` reads.
      settings: how to read it, and which words to keep.
      tokenizer: a saved model's, in place of the one that the settings describe.
      known: a model's words, which are kept as `keep_words` are.
      skip: a folder to leave out.
      progress: whether to show progress on standard error.

    Returns:
      The vocabulary, and the text as its ids.
    """
    scanned = scan(source, settings, skip=skip, progress=progress)
    tokenizer = tokenizer or settings.tokenizer
    if scanned.is_split:
        tokenizer = dataclasses.replace(tokenizer, version=1)
    named = [
        *settings.required_words,
        *(each for each in settings.given_phrases if " " not in each),
    ]
    required = [*map(tokenizer.normalize, named), *known]
    stopped = StopWords(settings.stop_words, tokenizer.lowercase)
    tokens = split(scanned.chunks, tokenizer, [*required, *stopped.compounds(scanned.chunks)])
    if tokenizer.phrases:
        scanned, tokens, phrases = joining.join(scanned, tokens, tokenizer, settings, required)
        required += phrases
    counts = scanned.counts @ tokens.of_chunks
    counted = (
        pl.DataFrame({"word": tokens.words, "count": counts, "is_ready": tokens.is_ready})
        .filter(pl.col("word") != "", pl.col("count") > 0)
        .group_by("word")
        .agg(pl.col("count").sum(), pl.col("is_ready").all())
    )
    if not tokenizer.phrases:
        _refuse_phrases(settings.keep_words, counted)
    words, counts = _choose_words(counted, settings, required, stopped)
    vocabulary = Vocabulary(words, counts, tokenizer)
    ids, sentence_ends, document_ends = _renumber(scanned, tokens, vocabulary)
    ends = _without_empty(sentence_ends if settings.context == "sentence" else document_ends)
    return Corpus(
        vocabulary=vocabulary,
        tokens=ids,
        offsets=_split_long(ends, settings.max_context),
        documents=len(_without_empty(document_ends)),
        tokens_read=int(counted["count"].sum()),
        notes=scanned.notes,
    )


def encode(texts: Iterable[str | list[str]], vocabulary: Vocabulary) -> Encoded:
    """`bags.encode` for much text, by the code that reads a corpus. No text may be empty."""
    tokenizer = vocabulary.tokenizer
    settings = TextSettings(pretokenized=tokenizer.pretokenized)
    scanned = scan(iter(texts), settings, skip=None, progress=False)
    unusual = [word for word in vocabulary.words if not (word.isascii() and word.isalpha())]
    tokens = split(scanned.chunks, tokenizer, unusual)
    if tokenizer.phrases:
        scanned, tokens, _ = joining.join(scanned, tokens, tokenizer, settings, unusual)
    return _renumber(scanned, tokens, vocabulary)


def _refuse_phrases(keep_words: Collection[str], counted: pl.DataFrame) -> None:
    phrase = next((word for word in keep_words if len(word.split()) > 1), None)
    if phrase and not counted["is_ready"].any():
        raise InputError(
            f"Cannot keep {phrase!r:.60}, because no word of a text has a space in it. Train "
            "with it among the `phrases`, or pass token lists."
        )


def _choose_words(
    counted: pl.DataFrame, settings: TextSettings, required: list[str], stopped: StopWords
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    if counted.is_empty():
        raise InputError("The corpus holds only numbers. Set numbers=True to count them as words.")
    is_required = pl.col("word").is_in(required)
    kept = counted.filter(is_required)
    others = counted.filter(~is_required & (pl.col("count") >= settings.min_count))
    others = others.sort("count", "word", descending=[True, False])
    room = max(settings.vocab_size - len(kept), 0)
    if stopped.digests:  # Each test takes a digest, so only as many words are tested as fit.
        allowed = (
            at
            for at, (word, is_ready) in enumerate(others["word", "is_ready"].iter_rows())
            if not (stopped.has_token(word) if is_ready else word in stopped)
        )
        others = others[np.fromiter(itertools.islice(allowed, room), np.int64)]
    chosen = pl.concat([kept, others.head(room)])
    if chosen.is_empty():
        raise InputError(
            f"No word outside `stop_words` occurs min_count={settings.min_count} times. "
            "Lower `min_count`, or add text."
        )
    chosen = chosen.sort("count", "word", descending=[True, False])
    return tuple(chosen["word"]), tuple(chosen["count"])


def _renumber(scanned: Scan, tokens: Tokens, vocabulary: Vocabulary) -> Encoded:
    outside = len(vocabulary)
    word_id = tokens.words.replace_strict(vocabulary.words, range(outside), default=outside)
    word_ids = word_id.to_numpy().astype(np.min_scalar_type(outside))

    def renumbered(
        chunks: Integer[np.ndarray, "chunks"],
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        block = tokens.of_chunks[chunks].indices
        ids = word_ids.take(block)
        kept = ids != outside
        others = np.flatnonzero(~kept)
        stops = np.flatnonzero(tokens.ends_sentence.take(block[others]))
        at, position = others[stops], others[stops] - stops
        ends_document = tokens.ends_document[block[at]]
        after_initial = (at > 0) & tokens.is_initial[block[at - 1]]  # As in "J. Smith".
        return ids[kept], position[ends_document | ~after_initial], position[ends_document]

    spool, sentence_ends, document_ends = Spool(word_ids.dtype), [], []
    for ids, sentences, documents in in_threads(renumbered, scanned.blocks()):
        sentence_ends.append(len(spool) + sentences)
        document_ends.append(len(spool) + documents)
        spool.append(ids)
    return Encoded(spool.finish(), np.concatenate(sentence_ends), np.concatenate(document_ends))


def _without_empty(ends: Int[np.ndarray, "ends"]) -> Int[np.ndarray, "spans"]:
    return ends[np.diff(ends, prepend=0) > 0]


def _split_long(ends: Int[np.ndarray, "spans"], limit: int) -> Int[np.ndarray, "context_bounds"]:
    """Cuts each span into the fewest near-equal parts of at most `limit` tokens."""
    lengths = np.diff(ends, prepend=0)
    long = np.flatnonzero(lengths > limit)
    cuts = (lengths[long] - 1) // limit
    span, parts = long.repeat(cuts), (cuts + 1).repeat(cuts)
    parts_after = np.cumsum(cuts).repeat(cuts) - np.arange(len(span))
    return np.insert(
        ends, np.r_[0, span], np.r_[0, ends[span] - lengths[span] * parts_after // parts]
    )
