"""The settings that turn text into a corpus. Each model's settings extend them."""

import dataclasses
import numbers

from wordbase.files import streams
from wordbase.settings import Phrases, Settings, Words, one_of, within
from wordbase.text.formats.detection import FORMATS
from wordbase.text.tokenizer import Tokenizer

DOCUMENTS = ("line", "paragraph", "file")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadingSettings(Settings):
    """How files become documents.

    Attributes:
      encoding: The encoding of the corpus files.
      text_column: The column to read from a table: its heading, or its number from 0.
      format: "text", "csv", "tsv", "json", "parquet", "html", "mediawiki", "wikiextractor" or
        "subtitles". None goes by each file's name and first lines.
      document: What one document is: a "line", a "paragraph" or a "file". None means a line, or in
        hard-wrapped text a paragraph.
    """

    encoding: str = "utf-8"
    text_column: str = ""
    format: str | None = one_of(None, *FORMATS)
    document: str | None = one_of(None, *DOCUMENTS)

    def __post_init__(self) -> None:
        if isinstance(self.text_column, numbers.Integral):
            object.__setattr__(self, "text_column", str(self.text_column))
        super().__post_init__()
        streams.check_encoding(self.encoding)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextSettings(ReadingSettings):
    """How documents become words and contexts.

    Attributes:
      lowercase: Whether `Coffee` and `coffee` are one word.
      pretokenized: Whether the text is already one sentence a line, with spaces between tokens.
      numbers: Whether numbers are words.
      vocab_size: The most words to keep.
      min_count: How often a word must occur to be kept.
      stop_words: Words to leave out: a list or a file.
      keep_words: Words to keep however rare they are: a list or a file.
      phrases: Whether `New York` and `interest rate` are single words. True finds them from the
        counts. Or give them as a list, or as a file with one on each line.
      context: What two words must share to count as near each other: a "document" or a "sentence".
      max_context: A context with more words than this is cut into equal parts.
    """

    lowercase: bool = True
    pretokenized: bool = False
    numbers: bool = False
    vocab_size: int = within(1, default=20_000)
    min_count: int = within(1, default=5)
    stop_words: Words = ()
    keep_words: Words = ()
    phrases: Phrases = None
    context: str = one_of("sentence", "document")
    max_context: int = within(2, 100_000, default=64)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(
            self.lowercase, self.pretokenized, self.numbers, phrases=bool(self.phrases)
        )

    @property
    def given_phrases(self) -> Words:
        """Those that `phrases` lists. There are none if it asks for them to be found."""
        return self.phrases if isinstance(self.phrases, tuple) else ()

    @property
    def required_words(self) -> Words:
        """The words that join the vocabulary however seldom they occur."""
        return self.keep_words
