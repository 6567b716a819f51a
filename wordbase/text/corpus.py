"""A prepared corpus: word ids in one array, cut into contexts."""

import dataclasses
import functools
import hashlib
import itertools
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import numpy as np
import scipy
from jaxtyping import Int, Integer

from wordbase.errors import InputError
from wordbase.files import storage
from wordbase.files.storage import Bundle
from wordbase.text import spooling
from wordbase.text.vocabulary import Vocabulary

MAX_PLACES = 2**31 - 1

# What a corpus can be made from: a path, or paths, documents or token lists.
Source = str | os.PathLike[str] | Iterable[os.PathLike[str] | str | Iterable[str]]


@dataclasses.dataclass(frozen=True, eq=False)
class Corpus:
    """Context `i` is `tokens[offsets[i]:offsets[i + 1]]`, and none is empty.

    Attributes:
      vocabulary: the words that the ids stand for.
      tokens: the text in order, less the words outside the vocabulary.
      offsets: where each context starts, and where the last one ends.
      documents: how many lines, table rows or items held a word of the vocabulary.
      tokens_read: how many tokens the text had, in the vocabulary or not.
      notes: what reading skipped or changed, and how often.
    """

    vocabulary: Vocabulary
    tokens: Integer[np.ndarray, "tokens"]
    offsets: Int[np.ndarray, "context_bounds"]
    documents: int
    tokens_read: int
    notes: dict[str, int] = dataclasses.field(default_factory=dict)

    @property
    def contexts(self) -> int:
        return len(self.offsets) - 1

    def __str__(self) -> str:
        return (
            f"{self.tokens_read:,} tokens in {self.documents:,} documents; "
            f"{len(self.vocabulary):,} words in {self.contexts:,} contexts"
        ) + "".join(f"; {note}: {count:,}" for note, count in self.notes.items())

    def blocks(self) -> Iterator[tuple[int, int]]:
        """Ranges of contexts, each with few enough tokens to work on at once."""
        firsts = np.searchsorted(self.offsets, range(0, len(self.tokens), spooling.CHUNK))
        return itertools.pairwise(np.unique([*firsts, self.contexts]).tolist())

    def contexts_by_word(self) -> Iterator["scipy.sparse.csc_array"]:
        """Contexts by words, a block of contexts at a time: which hold each word, in order."""
        for first, last in self.blocks():
            offsets = self.offsets[first : last + 1]
            tokens = self.tokens[offsets[0] : offsets[-1]].astype(np.int32)
            layout = (np.ones(len(tokens), bool), tokens, np.int32(offsets - offsets[0]))
            by_word = scipy.sparse.csr_array(layout, (last - first, len(self.vocabulary))).tocsc()
            by_word.sum_duplicates()
            yield by_word

    def require_indexable(self, places: float) -> None:
        """Training finds its way in the text with 32-bit integers."""
        if places > MAX_PLACES:
            raise InputError(
                f"The corpus is too large: {self}. Training would index {places:,.0f} places, and "
                f"the limit is {MAX_PLACES:,}. Train on a part of it."
            )

    def sample(self, tokens: int) -> "scipy.sparse.csr_array":
        """Contexts by words, for evenly spaced contexts that hold about that many tokens.

        Each row lists its words in order, as in `bags.sequences`.
        """
        chosen = np.arange(0, self.contexts, len(self.tokens) // tokens + 1)
        starts = np.r_[0, np.cumsum(np.diff(self.offsets)[chosen])]
        places = (self.offsets[chosen] - starts[:-1]).repeat(np.diff(starts)) + np.arange(
            starts[-1]
        )
        layout = (np.ones(len(places), bool), self.tokens[places].astype(np.int32), starts)
        return scipy.sparse.csr_array(layout, (len(chosen), len(self.vocabulary)))

    def texts(self) -> Iterator[str]:
        """Each context's words, between spaces."""
        words = self.vocabulary.words
        for start, stop in itertools.pairwise(self.offsets):
            yield " ".join([words[word] for word in self.tokens[start:stop].tolist()])

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest of all that training sees."""
        digest = hashlib.sha256(json.dumps(self.vocabulary.to_json()).encode())
        digest.update(self.tokens.data)
        digest.update(self.offsets.data)
        return digest.hexdigest()

    def to_bundle(self) -> Bundle:
        metadata = {"documents": self.documents, "tokens_read": self.tokens_read}
        arrays = {"tokens": self.tokens, "offsets": self.offsets}
        return Bundle({**metadata, "vocabulary": self.vocabulary.to_json()}, arrays)

    @classmethod
    def of_run(cls, workdir: Path) -> Self:
        """Opens the corpus that a work folder keeps."""
        if not (folder := workdir / storage.CORPUS_FOLDER).exists():
            raise InputError(f"{workdir} holds no run to resume. Name a corpus to train on.")
        metadata, arrays = storage.load(folder, "corpus")
        with storage.damage_reported(folder):
            vocabulary = Vocabulary.from_json(metadata["vocabulary"])
            counted = metadata["documents"], metadata["tokens_read"]
            return cls(vocabulary, arrays["tokens"], arrays["offsets"], *counted)
