"""The words that a model knows."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from jaxtyping import Float, Int

from wordbase.errors import UnknownWordError, as_list
from wordbase.text.phrases import Matcher
from wordbase.text.tokenizer import Splitter, Tokenizer

_SIF = 1e-3


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Words by falling count, then by spelling, and then any that were added later.

    A word's id is its position. `total` is what a count is a share of, by default their sum.
    """

    words: tuple[str, ...] = dataclasses.field(repr=False)
    counts: tuple[int, ...] = dataclasses.field(repr=False)
    tokenizer: Tokenizer
    total: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "total", self.total or sum(self.counts))

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @functools.cached_property
    def _by_normal_spelling(self) -> dict[str, int]:
        """Words that were not read here, such as a vector file's, may be normalized in any way."""
        normalize = self.tokenizer.normalize
        return {normalize(self.words[at]): at for at in reversed(range(len(self.words)))}

    def _find(self, word: str) -> int | None:
        """A word counts as it is written, or else as its normal spelling."""
        if (found := self._ids.get(word)) is None:
            spelling = self.tokenizer.normalize(word)
            if (found := self._ids.get(spelling)) is None:
                found = self._by_normal_spelling.get(spelling)
        return found

    @functools.cached_property
    def splitter(self) -> Splitter:
        """Splits a text into these words. Where both are known, "sun." is "sun" and a stop."""
        whole = (word for word in self.words if not (word[-1:] == "." and word[:-1] in self._ids))
        return Splitter(self.tokenizer, whole)

    @functools.cached_property
    def _matcher(self) -> Matcher:
        phrases = [word for word in self.words if " " in word]
        return Matcher(phrases, self.tokenizer, list(self.splitter.compounds))

    def with_phrases(self, tokens: list[str]) -> list[str]:
        """The tokens, with each phrase in place of its first one, and "" for its others."""
        return self._matcher.joined(tokens) if self.tokenizer.phrases else tokens

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves the caches out of a pickle."""
        return type(self), (self.words, self.counts, self.tokenizer, self.total)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None

    def id(self, word: str) -> int:
        """Returns the id of `word`, normalised as the corpus was."""
        if not isinstance(word, str):
            raise UnknownWordError(f"Expected one word as a string, not {word!r:.60}.")
        if (found := self._find(word)) is None:
            message = f"{word!r:.200} is not among the {len(self):,} words of the vocabulary."
            raise UnknownWordError(message, self.tokenizer.normalize(word), self.words)
        return found

    def subset(self, ids: Iterable[int]) -> Self:
        """Those words, whose counts are still shares of the same total."""
        words, counts = zip(*((self.words[at], self.counts[at]) for at in ids), strict=True)
        return dataclasses.replace(self, words=words, counts=counts)

    def pair_ids(self, pairs: Iterable[tuple[str, str]]) -> Int[np.ndarray, "2 pairs"]:
        ids = [(self.id(first), self.id(second)) for first, second in pairs]
        return np.array(ids, np.int64).reshape(-1, 2).T

    def ids(self, words: Iterable[str]) -> Int[np.ndarray, "words"]:
        return np.array([self.id(word) for word in as_list(words, "words")], np.int64)

    def ids_or(self, words: Iterable[str], default: int) -> Int[np.ndarray, "words"]:
        return np.array([default if at is None else at for at in map(self._find, words)], np.int64)

    @functools.cached_property
    def sif_weights(self) -> Float[np.ndarray, "words"]:
        """How much each word counts in a sentence: a / (a + frequency), after Arora et al."""
        return _SIF / (_SIF + np.array(self.counts) / self.total)

    def to_json(self) -> dict[str, Any]:
        tokenizer = dataclasses.asdict(self.tokenizer)
        if self.tokenizer.version == 1:  # The fingerprints of format 1's runs name neither.
            del tokenizer["version"]
        if not self.tokenizer.phrases:
            del tokenizer["phrases"]
        return {
            "tokenizer": tokenizer,
            "total": self.total,
            "words": self.words,
            "counts": self.counts,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            tuple(data["words"]),
            tuple(data["counts"]),
            Tokenizer(**{"version": 1, **data["tokenizer"]}),
            data["total"],
        )
