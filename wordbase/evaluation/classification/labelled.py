"""Reads a user's own labelled texts: a table, or fastText's `__label__` lines."""

import re
from pathlib import Path

from wordbase.errors import InputError
from wordbase.evaluation.classification.data import Splits, split
from wordbase.files import streams
from wordbase.text import bags
from wordbase.text.formats import delimited, detection, markup, tables
from wordbase.text.formats.columns import Columns, Rows
from wordbase.text.tokenizer import Splitter, Tokenizer

_FEWEST = 20  # Fewer would leave no text to test on, or to stop by.
_FASTTEXT_LABEL = re.compile(r"__label__(\S+)")


def read_labelled(
    path: Path, encoding: str = "utf-8", label_column: str = "label", text_column: str = "text"
) -> Splits:
    """A fixed tenth of the texts is for testing, and a tenth of the rest for development."""
    streams.require_exists(path)
    columns = {"label_column": label_column, "text_column": text_column}
    labels, texts = [], []
    with streams.open_file(path) as file:
        for label, cell in _rows(file, columns, encoding):
            content = bags.checked(f"A cell of column {text_column!r} of {file.name}", cell)
            text = (
                markup.prose(content) if isinstance(content, str) else " ".join(content)
            ).strip()
            name = _name(label)
            if text and not name:
                raise InputError(f"In {file.name}, {text!r:.60} needs exactly one label.")
            if text:
                labels.append(name)
                texts.append(text)
    if len(texts) < _FEWEST or not 2 <= len(set(labels)) <= len(texts) / 2:
        raise InputError(
            f"{path} holds {len(texts):,} texts with {len(set(labels)):,} labels. Classification "
            f"needs at least {_FEWEST} texts, and two or more labels that recur."
        )
    tokenizer = Tokenizer()
    spaced = [
        " ".join(tokenizer.normalize(token) for token in tokens if token[0].isalnum())
        for tokens in map(Splitter(tokenizer).split, texts)
    ]
    rest, test = split(list(zip(labels, spaced, strict=True)))
    return Splits(*split(rest), test)


def _rows(file: streams.File, columns: Columns, encoding: str) -> Rows:
    if file.suffix == ".parquet":
        return tables.parquet_rows(file, columns)
    text = file.text(encoding)
    format = detection.detect(file.suffix, text, has_column=True)
    if format == "json" or file.suffix in detection.BY_SUFFIX:
        return tables.text_rows(text, format, columns)
    lines = list(text.lines())
    if not any(map(_FASTTEXT_LABEL.search, lines)):
        return delimited.read_rows(file.name, iter(lines), columns)
    parts = (_FASTTEXT_LABEL.split(line) for line in lines)
    return ((each[1] if len(each) == 3 else None, " ".join(each[::2])) for each in parts)


def _name(label: object) -> str:
    """`Pos` is `pos`, and 1.0 is 1, as pandas and spreadsheets write it. "" means no label."""
    if not isinstance(label, str | int | float) or label != label:
        return ""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", Tokenizer().normalize(str(label)))
