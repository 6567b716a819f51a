"""The settings that turn text into a corpus. Each model's settings extend them."""

import dataclasses
import numbers

from wordbase.runs.settings import Settings, Words, one_of, within
from wordbase.text import files
from wordbase.text.formats import FORMATS
from wordbase.text.tokenizer import Tokenizer

DOCUMENTS = ("line", "paragraph", "file")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadingSettings(Settings):
    """How files become documents. docs/settings.md describes each field."""

    encoding: str = "utf-8"
    text_column: str = ""
    format: str | None = one_of(None, *FORMATS)
    document: str | None = one_of(None, *DOCUMENTS)

    def __post_init__(self) -> None:
        if isinstance(self.text_column, numbers.Integral):
            object.__setattr__(self, "text_column", str(self.text_column))
        super().__post_init__()
        files.check_encoding(self.encoding)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextSettings(ReadingSettings):
    """How documents become words and contexts. docs/settings.md describes each field."""

    lowercase: bool = True
    pretokenized: bool = False
    numbers: bool = False
    vocab_size: int = within(1, default=20_000)
    min_count: int = within(1, default=5)
    stop_words: Words = ()
    keep_words: Words = ()
    context: str = one_of("sentence", "document")
    max_context: int = within(2, 100_000, default=64)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.lowercase, self.pretokenized, self.numbers)

    @property
    def required_words(self) -> Words:
        """The words that join the vocabulary however seldom they occur."""
        return self.keep_words
