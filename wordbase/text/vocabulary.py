"""The words that a model knows."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from jaxtyping import Int

from wordbase.errors import InputError, UnknownWordError, suggest
from wordbase.text.tokenizer import Tokenizer


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Words by falling count, then by spelling. A word's id is its position."""

    words: tuple[str, ...] = dataclasses.field(repr=False)
    counts: tuple[int, ...] = dataclasses.field(repr=False)
    tokenizer: Tokenizer

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.tokenizer.normalize(word) in self._ids

    def id(self, word: str) -> int:
        """Returns the id of `word`, normalised as the corpus was."""
        if not isinstance(word, str):
            raise UnknownWordError(f"Expected one word as a string, not {word!r:.60}.")
        spelling = self.tokenizer.normalize(word)
        if spelling not in self._ids:
            raise UnknownWordError(
                f"{word!r} is not among the {len(self):,} words of the vocabulary."
                + suggest(spelling, self.words)
            )
        return self._ids[spelling]

    def pair_ids(self, pairs: Iterable[tuple[str, str]]) -> Int[np.ndarray, "2 pairs"]:
        ids = [(self.id(first), self.id(second)) for first, second in pairs]
        return np.array(ids, np.int64).reshape(-1, 2).T

    def ids_in(self, text: str | Iterable[str]) -> Int[np.ndarray, "tokens"]:
        """The ids of the known words of a text or a token list, in order."""
        tokens = self.tokenizer.split(text) if isinstance(text, str) else text
        if not isinstance(tokens, Iterable):
            raise InputError(f"Expected a string or a list of tokens, not {text!r:.60}.")
        return np.array([self.id(token) for token in tokens if token in self], np.int64)

    def to_json(self) -> dict[str, Any]:
        tokenizer = dataclasses.asdict(self.tokenizer)
        return {"tokenizer": tokenizer, "words": self.words, "counts": self.counts}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(tuple(data["words"]), tuple(data["counts"]), Tokenizer(**data["tokenizer"]))
