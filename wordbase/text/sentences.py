"""A corpus as sentences to show to people."""

import collections
import os
from collections.abc import Iterator
from pathlib import Path

from wordbase.files import storage
from wordbase.text import sources
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.tokenizer import PARAGRAPH_END, STOP_PATTERN, compiled

_PIECE = r"(?m)\S[^\n]{0,240}(?:[^\S\n]|$)"  # A longer sentence is cut between words.
# A stop after a capital is taken for an initial's.
_END = rf"(?<!\p{{Lu}}){STOP_PATTERN}\K|{PARAGRAPH_END}"


def read(source: Source | Corpus, settings: ReadingSettings) -> Iterator[list[str]]:
    """Yields batches of sentences. A prepared corpus or a work folder has only their words."""
    if isinstance(source, str | os.PathLike) and storage.is_run(Path(source).expanduser()):
        source = Corpus.of_run(Path(source).expanduser())
    if isinstance(source, Corpus):
        texts = (f"{text}\n" for text in source.texts())
    else:
        found = sources.read(source, settings, collections.Counter())
        texts = (text if isinstance(text, str) else " ".join(text) for _, text in found)
    for batch in sources.batches(texts, sources.BLOCK_CHARACTERS):
        lines = compiled(_END).sub("\n", "".join(batch))
        yield [piece.strip() for piece in compiled(_PIECE).findall(lines)]
