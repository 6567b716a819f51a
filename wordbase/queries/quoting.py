"""Searches a corpus for a model's words, and quotes it word for word."""

import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Bool, Int, Integer

from wordbase import forking
from wordbase.files import storage
from wordbase.text import bags, documents, sentences, sources
from wordbase.text.corpus import Corpus, Source
from wordbase.text.documents import Document
from wordbase.text.settings import ReadingSettings
from wordbase.text.vocabulary import Vocabulary
lazy from wordbase.text import preparing

NO_TEXT = "A work folder keeps only words, so nothing is quoted. Name the text as the corpus."

_BATCH_CHARACTERS = 1 << 25
_FEW_CHARACTERS = 1 << 17
_KEPT = 64  # Documents to choose quotations from, at least.
_MOST_SENTENCES = 3  # In one quotation.

# Given `bags.sequences` of some texts, it says which of them are wanted.
Test = Callable[["scipy.sparse.csr_array"], Bool[np.ndarray, "texts"]]


@dataclasses.dataclass(frozen=True)
class Quote:
    """Text exactly as the corpus has it. Of HTML and other markup, that is the prose.

    Attributes:
      text: a sentence, or a few in a row if no one sentence will do.
      file: its file's name, or None if the corpus was given as texts.
      line: where it starts. Files count from 1, and a list of texts from 0.
      unit: what `line` counts: "line", or else a table's "row", a page's "paragraph" or an "item".
      is_whole: False if it is cut out of a stretch of over 1,000 characters without a stop.
    """

    text: str
    file: str | None
    line: int
    unit: str = "line"
    is_whole: bool = True

    @property
    def place(self) -> str:
        """Such as `news.txt:12` or `news.csv, row 3`."""
        if self.unit == "line":
            return f"{self.file}:{self.line}"
        return f"{self.file}, " * bool(self.file) + f"{self.unit} {self.line}"

    def __str__(self) -> str:
        return f"“{self.text}” ({self.place})" if self.is_whole else f"…{self.text}… ({self.place})"


class Batch(NamedTuple):
    """Some documents as a model's word ids.

    Attributes:
      ids: their known words, in order.
      context_ends: where each context ends among those.
      document_ends: where each document does.
      documents: the documents, or none if the corpus has kept only their words.
    """

    ids: Integer[np.ndarray, "tokens"]
    context_ends: Int[np.ndarray, "contexts"]
    document_ends: Int[np.ndarray, "documents"]
    documents: Sequence[Document]


def has_text(corpus: Source | Corpus) -> bool:
    """Whether a corpus can be quoted. A `Corpus` and a work folder have lost some of the words."""
    return not (isinstance(corpus, Corpus) or _work_folder(corpus))


def search(
    corpus: Source | Corpus,
    words: Sequence[str],
    vocabulary: Vocabulary,
    settings: ReadingSettings,
    context: str,
) -> Iterator[Batch]:
    """Reads a corpus once, and yields at least the documents that hold any of `words`."""
    if folder := _work_folder(corpus):
        corpus = Corpus.of_run(folder)
    if isinstance(corpus, Corpus):
        yield from _prepared(corpus, vocabulary)
        return

    tokenizer = vocabulary.tokenizer
    wanted = [max(tokenizer.normalize(word).split() or [word], key=len) for word in words] or [""]

    def may_hold(document: Document) -> bool:
        text = tokenizer.normalize(tokenizer.clean(document.text))
        return any(word in text for word in wanted)

    found = filter(may_hold, documents.read(corpus, settings))
    for batch in sources.batches(found, _BATCH_CHARACTERS, lambda each: len(each.text)):
        ids, sentence_ends, ends = encode(list(map(_unwrapped, batch)), vocabulary)
        yield Batch(ids, sentence_ends if context == "sentence" else ends, ends, batch)


def encode(texts: Sequence[sources.Content], vocabulary: Vocabulary) -> bags.Encoded:
    """By polars if there is enough text to repay its start, and if it would not hang here."""
    if forking.is_stranded() or sum(map(len, texts)) < _FEW_CHARACTERS:
        return bags.encode(texts, vocabulary)
    return preparing.encode(texts, vocabulary)


class Sample:
    """Keeps evenly spaced documents of a stream whose length is not known."""

    def __init__(self, count: int) -> None:
        self._count, self._seen, self._stride = count, 0, 1
        self._kept: list[Document] = []

    def add(self, batch: Batch, chosen: Int[np.ndarray, "chosen"]) -> None:
        """Offers the documents of `batch` with those numbers."""
        if not batch.documents:
            return
        first, self._seen = self._seen, self._seen + len(chosen)
        while self._seen > 2 * self._stride * max(_KEPT, 4 * self._count):
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._kept += [batch.documents[at] for at in chosen[-first % self._stride :: self._stride]]

    def quotes(self, test: Test, vocabulary: Vocabulary) -> tuple[Quote, ...]:
        """Different passages that pass `test`, from across the stream. The shortest are best."""
        found: dict[str, tuple[int, Quote]] = {}
        for size in range(1, _MOST_SENTENCES + 1):
            done = {number for number, _ in found.values()}
            passages = [
                (number, passage)
                for number, document in enumerate(self._kept)
                if number not in done and len(found) < self._count
                for passage in passages_of(document, size)
            ]
            texts = (content for _, (_, content) in passages)
            passing = [
                passages[at] for at in np.flatnonzero(test(bags.sequences(texts, vocabulary)))
            ]
            for is_whole in (True, False):
                fresh = {
                    quote.text: (number, quote)
                    for number, (quote, _) in passing
                    if quote.is_whole == is_whole and quote.text not in found
                }
                ordered = sorted(fresh.values(), key=lambda each: each[0])
                chosen = _evenly_spaced(ordered, self._count - len(found))
                found |= {each[1].text: each for each in chosen}
        return tuple(quote for _, quote in sorted(found.values(), key=lambda each: each[0]))


def passages_of(document: Document, size: int = 1) -> Iterator[tuple[Quote, sources.Content]]:
    """Each run of `size` sentences, as a quotation and as a text for a model to read."""
    text, (content, file, line, unit) = document.text, document
    if not isinstance(content, str):  # A list of tokens is one sentence.
        yield from [(Quote(text, file, line, unit), content)] * (size == 1)
        return
    spans = sentences.spans(text)
    for first, last in zip(spans, spans[size - 1 :], strict=False):
        passage, is_whole = text[first.start : last.stop], first.is_whole and last.is_whole
        yield (
            Quote(passage, file, document.line_at(first.start), unit, is_whole),
            passage.replace("\n", " "),
        )


def _evenly_spaced(items: list, count: int) -> list:
    count = min(count, len(items))
    return [items[(2 * number + 1) * len(items) // (2 * count)] for number in range(count)]


def _unwrapped(document: Document) -> sources.Content:
    return document.text.replace("\n", " ") if document.unit == "line" else document.content


def _work_folder(corpus: object) -> Path | None:
    if isinstance(corpus, list) and len(corpus) == 1 and isinstance(corpus[0], os.PathLike):
        [corpus] = corpus
    path = Path(corpus).expanduser() if isinstance(corpus, str | os.PathLike) else None
    return path if path and storage.is_run(path) else None


def _prepared(corpus: Corpus, vocabulary: Vocabulary) -> Iterator[Batch]:
    own_ids = vocabulary.ids_or(corpus.vocabulary.words, default=-1).astype(np.int32)
    for first, last in corpus.blocks():
        offsets = corpus.offsets[first : last + 1]
        ids = own_ids.take(corpus.tokens[offsets[0] : offsets[-1]])
        ends = offsets[1:] - offsets[0]
        ends -= np.searchsorted(np.flatnonzero(ids < 0), ends)
        yield Batch(ids[ids >= 0], ends, ends, ())
