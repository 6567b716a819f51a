"""The words that a user keeps out. A model saves their digests, so that it never holds them."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wordbase.text.tokenizer import Tokenizer, compiled

_DIGEST = re.compile(r"digest:(\d+):[0-9a-f]{16}")
_PIECE = rf"{Tokenizer().word_pattern}|\S"
_PUNCTUATION = ".,;:!?()[]\"'“”‘«»"
_ELISION = "[…]"


def with_digests(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as they are saved. A digest serves as a stop word wherever the word would."""
    if not settings.get("stop_words"):
        return dict(settings)
    digests = StopWords(settings["stop_words"], settings["lowercase"]).digests
    return {**settings, "stop_words": sorted(digests)}


class StopWords:
    """Tells whether a word is one of some `entries`, each of which is a word or its digest.

    >>> stopped = StopWords(["Quimby", "Mary-Jane"], lowercase=True)
    >>> "quimby's" in stopped, "mary" in stopped, stopped.elided("Ask Mary-Jane.")
    (True, False, 'Ask […].')

    Attributes:
      digests: one for each entry, or for each of its words if it has spaces.
      plain: the words of the entries that are not digests.
    """

    def __init__(self, entries: Iterable[str], lowercase: bool) -> None:
        self._normalize = Tokenizer(lowercase).normalize
        entries = list(entries)
        self.digests = set(map(self._digest, entries))
        self._parts = {part for digest in self.digests for part in digest.split()}
        self._sizes = {int(part.split(":")[1]) for part in self._parts}
        parts = [part for entry in entries for part in entry.split()]
        self.plain = [part for part in parts if not _DIGEST.fullmatch(part)]
        self._hides_compounds = len(self.plain) < len(parts) and self._sizes != {1}

    def __contains__(self, word: str) -> bool:
        """For a word of raw text, where "Mary Jane" stops both words, and a name its possessive."""
        if not self._parts:
            return False
        stem = max(self._normalize(word).split("'"), key=len)
        return any(self._digest(each) in self._parts for each in {word, stem})

    def has_token(self, token: str) -> bool:
        """For a ready token, which `str.split` may have left with its punctuation."""
        if not self.digests:
            return False
        bare = self._normalize(token).strip(_PUNCTUATION).removesuffix("'s")
        return any(self._digest(each) in self.digests for each in {token, bare} if each)

    def compounds(self, texts: Iterable[str]) -> list[str]:
        """The entries that splitting must leave whole. Digests are looked for in `texts`."""
        searched = texts if self._hides_compounds else ()
        found = (text[span] for text in searched if not text.isalnum() for span in self._in(text))
        return [*self.plain, *found]

    def elided(self, text: str) -> str:
        """A quotation without the stop words."""
        cleaned, parts, end = Tokenizer().clean(text), [], 0
        for span in sorted(self._in(cleaned), key=lambda span: span.start):
            parts += [cleaned[end : span.start], _ELISION] * (span.start >= end)
            end = max(end, span.stop)
        return "".join([*parts, cleaned[end:]]) if parts else text

    def _in(self, text: str) -> Iterator[slice]:
        pieces = list(compiled(_PIECE).finditer(text)) if self._sizes else []
        for size in self._sizes:
            for first, last in zip(pieces, pieces[size - 1 :], strict=False):
                if text[span := slice(first.start(), last.end())] in self:
                    yield span

    def _digest(self, entry: str) -> str:
        """It says how many pieces the word has, which are all that need be tried in a text."""
        digests = []
        for word in self._normalize(entry).split():
            if not _DIGEST.fullmatch(word):
                code = hashlib.blake2b(word.encode(errors="replace"), digest_size=8, person=b"stop")
                word = f"digest:{len(compiled(_PIECE).findall(word))}:{code.hexdigest()}"
            digests.append(word)
        return " ".join(digests)
