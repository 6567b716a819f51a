"""A corpus as sentences to show to people."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from wordbase.runs import storage
from wordbase.runs.folder import saved_corpus
from wordbase.text import tokenizer
from wordbase.text.corpus import Corpus, Source
from wordbase.text.sources import read_blocks

_PIECE = r"(?m)\S[^\n]{0,240}(?:[^\S\n]|$)"  # A longer sentence is cut between words.
_CONTEXTS = 2_000


def read(source: Source | Corpus, encoding: str, text_column: str) -> Iterator[list[str]]:
    """Yields batches of sentences. A prepared corpus or a work folder has only their words."""
    if isinstance(source, str | os.PathLike) and storage.is_run(Path(source).expanduser()):
        source = saved_corpus(Path(source).expanduser())
    if isinstance(source, Corpus):
        texts, contexts = source.texts(), range(0, source.contexts, _CONTEXTS)
        blocks = ("\n".join(itertools.islice(texts, _CONTEXTS)) for _ in contexts)
    else:
        found = read_blocks(source, encoding=encoding, text_column=text_column)
        blocks = (text if isinstance(text, str) else " ".join(text) for _, text in found)
    for block in blocks:
        # A stop after a capital is taken for an initial's.
        ends = rf"([^\p{{Lu}}]{tokenizer.STOP_PATTERN})|{tokenizer.PARAGRAPH_END}"
        lines = pl.Series([block]).str.replace_all(ends, "${1}\n")
        yield lines.str.extract_all(_PIECE).explode().drop_nulls().str.strip_chars().to_list()
