"""The settings that turn text into a corpus. Each model's settings extend them."""

import dataclasses

from wordbase.runs.settings import Settings, Words, one_of, within
from wordbase.text import files
from wordbase.text.tokenizer import Tokenizer


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextSettings(Settings):
    """docs/settings.md describes each field."""

    encoding: str = "utf-8"
    text_column: str = ""
    lowercase: bool = True
    pretokenized: bool = False
    numbers: bool = False
    vocab_size: int = within(1, default=20_000)
    min_count: int = within(1, default=5)
    stop_words: Words = ()
    keep_words: Words = ()
    context: str = one_of("sentence", "document")
    max_context: int = within(2, 100_000, default=64)

    def __post_init__(self) -> None:
        super().__post_init__()
        files.check_encoding(self.encoding)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.lowercase, self.pretokenized, self.numbers)

    @property
    def required_words(self) -> Words:
        """The words that join the vocabulary however seldom they occur."""
        return self.keep_words
