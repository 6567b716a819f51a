"""Finds given phrases in a sequence of tokens. A corpus and a query go by this one rule.

The leftmost phrase wins, and of those that start together the longest. Punctuation counts as a
token, so `New York` is not found in `new, York`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Int, Integer

from wordbase.text.tokenizer import Splitter, Tokenizer


class Matches(NamedTuple):
    """Places where phrases occur, by their start and then the longest first."""

    starts: Int[np.ndarray, "matches"]
    lengths: Int[np.ndarray, "matches"]
    phrases: Int[np.ndarray, "matches"]

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(*(field[chosen] for field in self))

    def without_overlaps(self) -> Self:
        ends = self.starts + self.lengths
        overlaps = self.starts[1:] < np.maximum.accumulate(ends)[:-1]
        is_kept, reached = np.ones(len(ends), bool), 0
        is_kept[1:] &= ~overlaps
        is_kept[:-1] &= ~overlaps
        contested, winners = np.flatnonzero(~is_kept), []
        spans = zip(self.starts[contested].tolist(), ends[contested].tolist(), strict=True)
        for at, (start, end) in enumerate(spans):
            if start >= reached:
                winners.append(at)
                reached = end
        is_kept[contested[winners]] = True
        return self.where(is_kept)

    def later_places(self) -> Int[np.ndarray, "places"]:
        """The positions of all the matches' tokens but the first of each."""
        rest = self.lengths - 1
        return (self.starts + 1 - np.cumsum(rest) + rest).repeat(rest) + np.arange(rest.sum())


class Matcher:
    """A trie of phrases, which NumPy walks from every position of a text at once.

    >>> matcher = Matcher(["new york", "new york times"], Tokenizer(phrases=True))
    >>> matcher.joined(["The", "New", "York", "Times", "in", "New", "York"])
    ['The', 'new york times', '', '', 'in', 'new york', '']

    Attributes:
      phrases: in their normal spelling.
      parts: a number for each token that they are made of. Any other token counts as 0.
      longest: the most tokens in a phrase.
    """

    def __init__(
        self, phrases: Sequence[str], tokenizer: Tokenizer, compounds: Sequence[str] = ()
    ) -> None:
        self.phrases, self._normalize = phrases, tokenizer.normalize
        splitter = Splitter(tokenizer, compounds)
        paths = {tuple(phrase.split()): number for number, phrase in enumerate(phrases)}
        for number, phrase in enumerate(phrases):  # Raw text has "St. Louis" as three tokens.
            if not (phrase.isascii() and phrase.replace(" ", "").isalpha()):
                paths.setdefault(tuple(map(self._normalize, splitter.split(f"{phrase} "))), number)
        self.parts = {part: 0 for path in paths for part in path}
        self.parts = dict(zip(self.parts, range(1, len(self.parts) + 1), strict=True))
        self.longest, self._width = max(map(len, paths), default=0), len(self.parts) + 1

        # The node after a phrase's first token has that token's number.
        edges: dict[int, int] = {}
        ends = {}
        self._roles = np.zeros((2, self._width), bool)  # Whether a part can be first, or second.
        for path, number in paths.items():
            node, *later = (self.parts[part] for part in path)
            self._roles[0, node] = self._roles[1, later[:1]] = True
            for part in later:
                node = edges.setdefault(node * self._width + part, self._width + len(edges))
            ends[node] = number
        self._keys, self._nodes = np.array([*sorted(edges.items()), (2**62, 0)]).T.copy()
        self._phrase_at = np.full(self._width + len(edges), -1)
        self._phrase_at[list(ends)] = list(ends.values())

    def find(self, parts: Integer[np.ndarray, "tokens"]) -> Matches:
        """Every occurrence of every phrase, in tokens that are given by their `parts` numbers."""
        starts = np.flatnonzero(self._roles[0].take(parts[:-1]))
        starts = starts[self._roles[1].take(parts.take(starts + 1))]
        nodes, found = parts[starts].astype(np.int64), [np.zeros((3, 0), np.int64)]
        for length in range(2, self.longest + 1):
            fits = np.searchsorted(starts, len(parts) - length, "right")
            keys = nodes[:fits] * self._width + parts[starts[:fits] + length - 1]
            edge = np.searchsorted(self._keys, keys)
            goes_on = np.flatnonzero(self._keys[edge] == keys)
            starts, nodes = starts[goes_on], self._nodes[edge[goes_on]]
            phrases = self._phrase_at[nodes]
            found.append(np.stack([starts, np.full_like(starts, length), phrases])[:, phrases >= 0])
        matches = Matches(*np.hstack(found[::-1]))
        return matches.where(np.argsort(matches.starts, kind="stable"))

    def joined(self, tokens: Sequence[str]) -> list[str]:
        """The tokens, with each phrase in place of its first one, and "" for its others."""
        parts = [self.parts.get(self._normalize(token), 0) for token in tokens]
        found, result = self.find(np.array(parts, np.int64)).without_overlaps(), list(tokens)
        for start, length, number in zip(*(field.tolist() for field in found), strict=True):
            result[start : start + length] = [self.phrases[number], *[""] * (length - 1)]
        return result
