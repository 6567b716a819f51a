"""Reads the text column of a CSV, JSON Lines or Parquet file."""

import csv
import itertools
import json
from collections.abc import Iterable, Iterator

import polars as pl

from wordbase.errors import InputError
from wordbase.text.files import File

_DELIMITED_FORMATS = (".csv", ".tsv")
_JSON_FORMATS = (".jsonl", ".ndjson", ".json")
TABLE_FORMATS = (*_DELIMITED_FORMATS, *_JSON_FORMATS, ".parquet")
_HEADER_SEARCH_LINES = 20


def read_column(file: File, column: str, encoding: str) -> Iterator[str]:
    """Yields the cells of `column`, less the empty ones."""
    if file.format == ".parquet":
        cells = _parquet_cells(file, column)
    else:
        reader = _json_cells if file.format in _JSON_FORMATS else _delimited_cells
        cells = reader(file.name, file.lines(encoding), column)
    for cell in cells:
        if isinstance(cell, str):
            yield cell
        elif cell is not None:
            raise InputError(
                f"Column {column!r} of {file.name} holds {cell!r:.40}, which is not text. "
                "Set `text_column` to a column of strings."
            )


def _delimited_cells(name: str, lines: Iterator[str], column: str) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)  # A cell may hold a whole book.
    header_line, header, delimiter = _find_header(name, lines, column)
    position = header.index(column)
    rows = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise csv.Error("there are more cells than the header has")
            yield from row[position : position + 1]
    except csv.Error as error:
        raise InputError(
            f"{name}, line {header_line + rows.line_num}: {error}. Put cells that hold "
            f"{delimiter!r} or quotes in double quotes, and double the quotes inside them."
        ) from error


def _find_header(name: str, lines: Iterator[str], column: str) -> tuple[int, list[str], str]:
    """The first line with a cell named `column` is the header, and settles the delimiter."""
    first: list[str] = []
    for number, line in enumerate(itertools.islice(lines, _HEADER_SEARCH_LINES), start=1):
        for delimiter in "\t,;|" if ".tsv" in name.lower() else ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip() for cell in cells]
            if column and header.count(column) > 1:
                raise InputError(f"{name} has two columns named {column!r}. Rename one.")
            if column and column in header:
                return number, header, delimiter
            if number == 1:
                first = max(first, header, key=len)
    raise _no_such_column(name, column, first)


def _json_cells(name: str, lines: Iterator[str], column: str) -> Iterator[object]:
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError:
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, line {number} is not a JSON object. Save it as JSON Lines: "
                "one object on each line."
            )
        if column not in record:
            raise _no_such_column(f"{name}, line {number}", column, record)
        yield record[column]


def _parquet_cells(file: File, column: str) -> Iterator[object]:
    try:
        table = pl.scan_parquet(file.stream)
        if column not in (names := table.collect_schema().names()):
            raise _no_such_column(file.name, column, names)
        for batch in table.select(pl.nth(names.index(column))).collect_batches():
            yield from batch.to_series().to_list()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {file.name} as Parquet: {error}.") from error


def _no_such_column(name: str, column: str, columns: Iterable[str]) -> InputError:
    fault = f"has no column {column!r}" if column else "is a table"
    return InputError(
        f"{name} {fault}. Set `text_column` to the column that holds the text, "
        f"one of {list(columns)!r:.200}."
    )
