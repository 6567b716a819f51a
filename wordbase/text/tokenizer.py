"""What counts as a word, and the one spelling under which it is kept."""

import dataclasses
import functools
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

lazy import regex

DOCUMENT_END = "\n"
PARAGRAPH_END = "\u2029"

# polars runs these patterns on a corpus, and `regex` on a query, because polars hangs in a forked
# process. So they keep to the syntax that both know.
_UNSPACED_SCRIPTS = (
    *("Han", "Hiragana", "Katakana", "Bopomofo", "Yi", "Thai", "Lao", "Khmer", "Myanmar"),
    *("Tai_Le", "Tai_Tham", "Tai_Viet", "New_Tai_Lue", "Javanese", "Balinese"),
)
UNSPACED_PATTERN = "[ー〆" + "".join(rf"\p{{sc={script}}}" for script in _UNSPACED_SCRIPTS) + "]"
_LETTER = rf"[a-zA-Z[\p{{L}}--{UNSPACED_PATTERN}]]"  # Naming ASCII first makes `regex` faster.
_MARK = rf"[\p{{M}}--{UNSPACED_PATTERN}]"  # Marks keep Indic words whole.
_NUMBER = r"\p{Nd}+(?:[.,:/⁄]\p{Nd}+)*"
_INSIDE = f"(?:[{_LETTER}{_MARK}]+|{_NUMBER})"
_JOINER = r"['’_\u00ad\u200c\u200d\u2060]"
_WORDS = {
    1: r"(?:\p{L}\p{M}*\.){2,}|[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*"
    rf"(?:{_JOINER}[\p{{L}}\p{{M}}\p{{Nd}}]+)*",
    2: rf"(?:{_LETTER}{_MARK}*\.){{2,}}|(?:{_LETTER}+|{_NUMBER})(?:{_JOINER}?{_INSIDE})*",
}
STOP_PATTERN = r"""[.!?…؟।॥。！？][\p{Pe}\p{Pf}\p{Pi}"']*[^\S\n]"""
SENTENCE_END_PATTERN = rf"^(?:{STOP_PATTERN}|{PARAGRAPH_END})$"
INITIAL_PATTERN = r"^\p{Lu}\p{M}*$"
NUMBER_PATTERN = f"^{_NUMBER}$"
IRREGULAR_PATTERN = r"[^\x00-\x7f]|[`&<\x1b]"  # `Tokenizer.clean` leaves all other text as it is.

# A curly apostrophe becomes a straight one; soft hyphens, word joiners and byte-order marks go.
_RESPELL = {"’": "'", "\u00ad": "", "\u2060": "", "\ufeff": ""}
_APOSTROPHE = re.compile(r"[´`‘ʼ′](?<=\w.)(?=\w)")
# NFKC would make a trade mark or a footnote's number part of the word before it. Scraped text
# keeps tags for line ends, and logs keep a terminal's colours.
_NOT_PROSE = re.compile(
    r"[™℠]|[⁰¹²³⁴-⁹](?<=[^\W\d⁰¹²³⁴-⁹]{3}.)[⁰¹²³⁴-⁹]*|</?(?:br|p)\b/?>?|\x1b\[[\d;]*m"
)
_ENTITY = re.compile(r"&#?\w{1,31};")


@functools.cache
def compiled(pattern: str) -> Any:
    """Returns the pattern as the `regex` module compiles it."""
    return regex.compile(pattern, regex.VERSION1)


@dataclasses.dataclass(frozen=True)
class Tokenizer:
    """The settings that turn text into words. A model keeps them, to read queries the same way.

    Attributes:
      lowercase: whether `Coffee` and `coffee` are one word.
      pretokenized: whether text is already one sentence a line, with spaces between tokens.
      numbers: whether numbers in raw text are words.
      version: of the rules. Those of version 1 read the corpora and the models of format 1.
      phrases: whether tokens are joined into the words that have spaces in them. Each mark of
        punctuation is then a token too, so that no phrase is found across one.
    """

    lowercase: bool = True
    pretokenized: bool = False
    numbers: bool = False
    version: int = 2
    phrases: bool = False

    @property
    def word_pattern(self) -> str:
        return _WORDS[self.version]

    @property
    def pattern(self) -> str:
        """Matches each word, sentence end and document end of text that is `clean`."""
        words = r"\S+" if self.pretokenized else f"{self.word_pattern}|{STOP_PATTERN}"
        return f"{words}|{DOCUMENT_END}|{PARAGRAPH_END}" + r"|\S" * self.phrases

    def clean(self, text: str) -> str:
        """Raw text as it is split: in its normal spelling, but with its capitals.

        >>> Tokenizer().clean("CO₂ isn´t caf&eacute;")
        "CO2 isn't café"
        """
        if self.version == 1 or self.pretokenized:
            return text
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if "<" in text or "\x1b" in text or not text.isascii():
            text = _NOT_PROSE.sub(" ", text)
        return self._normalize_unicode(text)

    def normalize(self, token: str) -> str:
        """Returns the spelling under which `token` is kept.

        >>> Tokenizer().normalize("L’Été")
        "l'été"
        """
        token = self._normalize_unicode(token)
        if self.lowercase:  # Lower case keeps the dot of the Turkish İ as a mark of its own.
            token = token.lower() if self.version == 1 else token.lower().replace("i\u0307", "i")
        return " ".join(token.split()) if self.phrases else token.strip()

    def _normalize_unicode(self, text: str) -> str:
        if text.isascii() and "`" not in text:
            return text
        if self.version > 1:
            text = _APOSTROPHE.sub("'", text)
        for old, new in _RESPELL.items():
            text = text.replace(old, new)
        return unicodedata.normalize("NFKC", text)


class Splitter:
    """Splits text by a tokeniser's rules, but leaves whole the given words, such as `C++`.

    >>> Splitter(Tokenizer(), ["c++", "new york"]).split("C++ in New York-based firms")
    ['C++', 'in', 'New York', 'based', 'firms']

    Attributes:
      compounds: those of the words, in their normal spelling, that the rules would split or drop.
    """

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str] = ()) -> None:
        self._tokenizer = tokenizer
        unusual = (word for word in words if not (word.isascii() and word.isalpha()))
        if tokenizer.phrases:  # `phrases.Matcher` joins those from the tokens.
            unusual = (word for word in unusual if " " not in word)
        normalized = map(tokenizer.normalize, unusual if tokenizer.version > 1 else ())
        self.compounds = {word for word in normalized if word and not self._is_word(word)}
        self._lengths: dict[str, set[int]] = {}  # Of the compounds that begin with each piece.
        for word in self.compounds:
            first = self._pieces.match(word)
            self._lengths.setdefault(first["word"] or word[0], set()).add(len(word))

    def split(self, text: str) -> list[str]:
        """The words and the sentence ends of `text`, with their capitals."""
        return self.split_clean(self._tokenizer.clean(text))

    def split_clean(self, text: str) -> list[str]:
        if self.compounds:
            return list(self._longest_first(text))
        return compiled(self._tokenizer.pattern).findall(text)

    def _is_word(self, word: str) -> bool:
        found = compiled(self._tokenizer.word_pattern).match(word)  # `fullmatch` would backtrack.
        return found is not None and found.end() == len(word)

    @functools.cached_property
    def _pieces(self) -> Any:
        ends = f"{STOP_PATTERN}|{DOCUMENT_END}|{PARAGRAPH_END}"
        return compiled(rf"(?P<word>{self._tokenizer.word_pattern})|(?P<end>{ends})|\S")

    def _longest_first(self, text: str) -> Iterator[str]:
        normalize, end = self._tokenizer.normalize, 0
        is_mid_word = compiled(f"[{_LETTER}{_MARK}\\p{{Nd}}]{{2}}").match
        while piece := self._pieces.search(text, end):
            start, end = piece.span()
            lengths = self._lengths.get(normalize(piece["word"] or text[start]), ())
            for length in sorted(lengths, reverse=True):
                word = text[start : start + length]
                if normalize(word) in self.compounds and not is_mid_word(text, start + length - 1):
                    end = start + len(word.rstrip())
                    yield word.rstrip()
                    break
            else:
                if piece.lastgroup or self._tokenizer.phrases:
                    yield piece[0]
