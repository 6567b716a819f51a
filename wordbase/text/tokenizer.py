"""What counts as a word, and the one spelling under which it is kept."""

import contextlib
import dataclasses
import unicodedata
from collections.abc import Iterator

from wordbase.errors import InputError

DOCUMENT_END = "\n"
PARAGRAPH_END = "\u2029"

# Patterns are for Rust's regex engine, which polars runs. Marks (\p{M}) keep Indic words whole.
_INSIDE = r"[\p{L}\p{M}\p{Nd}]"
_JOINER = r"['’_\u00ad\u200c\u200d\u2060]"
_ABBREVIATION = r"(?:\p{L}\p{M}*\.){2,}"
_WORD = rf"[\p{{L}}\p{{Nd}}]{_INSIDE}*(?:{_JOINER}{_INSIDE}+)*"
STOP_PATTERN = r"""[.!?…؟।॥。！？][\p{Pe}\p{Pf}\p{Pi}"']*[^\S\n]"""
_UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar")

SENTENCE_END_PATTERN = rf"^(?:{STOP_PATTERN}|{PARAGRAPH_END})$"
INITIAL_PATTERN = r"^\p{Lu}\p{M}*$"
NUMBER_PATTERN = r"^\p{Nd}+$"
UNSPACED_PATTERN = "[" + "".join(rf"\p{{{script}}}" for script in _UNSPACED_SCRIPTS) + "]"

# A curly apostrophe becomes a straight one; soft hyphens, word joiners and byte-order marks go.
_RESPELL = str.maketrans("’", "'", "\u00ad\u2060\ufeff")


@dataclasses.dataclass(frozen=True)
class Tokenizer:
    """The settings that turn text into words. A model keeps them, to read queries the same way.

    Attributes:
      lowercase: whether `Coffee` and `coffee` are one word.
      pretokenized: whether text is already one sentence a line, with spaces between tokens.
      numbers: whether runs of digits in raw text are words.
    """

    lowercase: bool = True
    pretokenized: bool = False
    numbers: bool = False

    @property
    def pattern(self) -> str:
        """Matches each word, sentence end and document end."""
        ends = f"{DOCUMENT_END}|{PARAGRAPH_END}"
        return (
            rf"\S+|{ends}"
            if self.pretokenized
            else f"{_ABBREVIATION}|{_WORD}|{STOP_PATTERN}|{ends}"
        )

    def normalize(self, token: str) -> str:
        """Returns the spelling under which `token` is kept.

        >>> Tokenizer().normalize("L’Été")
        "l'été"
        """
        if not token.isascii():
            token = unicodedata.normalize("NFKC", token.translate(_RESPELL))
        return (token.lower() if self.lowercase else token).strip()


@contextlib.contextmanager
def valid_unicode() -> Iterator[None]:
    """Around the code that hands Python's strings to the native tokeniser."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"The text is not valid Unicode ({error}). Decode it again with the right encoding."
        ) from error
