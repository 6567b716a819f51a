"""Reads a user's own labelled texts: a table, or fastText's `__label__` lines."""

import re
from pathlib import Path

from wordbase.errors import InputError
from wordbase.evaluation.classification.data import Splits, split
from wordbase.text import bags, files, tables
from wordbase.text.tokenizer import Tokenizer

_FEWEST = 20  # Fewer would leave no text to test on, or to stop by.
_FASTTEXT_LABEL = re.compile(r"__label__(\S+)")


def read_labelled(
    path: Path, encoding: str = "utf-8", label_column: str = "label", text_column: str = "text"
) -> Splits:
    """A fixed tenth of the texts is for testing, and a tenth of the rest for development."""
    files.require_exists(path)
    columns = {"label_column": label_column, "text_column": text_column}
    labels, texts = [], []
    with files.open_file(path) as file:
        for label, cell in _rows(file, columns, encoding):
            text, name = tables.as_text(cell, text_column, file.name).strip(), _name(label)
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
        for tokens in bags.tokenized(texts, tokenizer)
    ]
    rest, test = split(list(zip(labels, spaced, strict=True)))
    return Splits(*split(rest), test)


def _rows(file: files.File, columns: tables.Columns, encoding: str) -> tables.Rows:
    if file.format in tables.TABLE_FORMATS:
        return tables.read_rows(file, columns, encoding)
    lines = list(file.lines(encoding))
    if not any(map(_FASTTEXT_LABEL.search, lines)):
        return tables.delimited_rows(file.name, iter(lines), columns)
    parts = (_FASTTEXT_LABEL.split(line) for line in lines)
    return ((each[1] if len(each) == 3 else None, " ".join(each[::2])) for each in parts)


def _name(label: object) -> str:
    """`Pos` is `pos`, and 1.0 is 1, as pandas and spreadsheets write it. "" means no label."""
    if not isinstance(label, str | int | float) or label != label:
        return ""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", Tokenizer().normalize(str(label)))
