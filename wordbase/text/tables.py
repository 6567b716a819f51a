"""Reads named columns of a CSV, JSON Lines or Parquet file."""

import csv
import itertools
import json
from collections.abc import Collection, Iterator, Mapping, Sequence

import polars as pl

from wordbase.errors import InputError
from wordbase.text.files import MAX_LINE, File

_DELIMITED_FORMATS = (".csv", ".tsv")
_JSON_FORMATS = (".jsonl", ".ndjson", ".json")
TABLE_FORMATS = (*_DELIMITED_FORMATS, *_JSON_FORMATS, ".parquet")
_HEADER_SEARCH_LINES = 20

Columns = Mapping[str, str]  # Each one's name, by the option that names it.
Rows = Iterator[Sequence[object]]


def read_column(file: File, column: str, encoding: str) -> Iterator[str]:
    """Yields the text of each cell of `column`."""
    for [cell] in read_rows(file, {"text_column": column}, encoding):
        yield as_text(cell, column, file.name)


def read_rows(file: File, columns: Columns, encoding: str) -> Rows:
    """Yields each row's cells of `columns`. A missing cell is None."""
    if file.format == ".parquet":
        return _parquet_rows(file, columns)
    reader = _json_rows if file.format in _JSON_FORMATS else delimited_rows
    return reader(file.name, file.lines(encoding), columns)


def as_text(cell: object, column: str, name: str) -> str:
    if not isinstance(cell, str | None):
        raise InputError(
            f"Column {column!r} of {name} holds {cell!r:.40}, which is not text. "
            "Set `text_column` to a column of strings."
        )
    return cell or ""


def delimited_rows(name: str, lines: Iterator[str], columns: Columns) -> Rows:
    csv.field_size_limit(MAX_LINE)  # A cell may hold a whole book.
    header_line, header, delimiter = _find_header(name, lines, columns)
    positions = [header.index(column) for column in _spelt(name, columns, header)]
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise csv.Error("there are more cells than the header has")
            if [cell.strip() for cell in row] != header:  # Joined files repeat it.
                yield [row[at] if at < len(row) else None for at in positions]
    except csv.Error as error:
        raise InputError(
            f"{name}, line {header_line + rows.line_num}: {error}. Put cells that hold "
            f"{delimiter!r} or quotes in double quotes, and double the quotes inside them."
        ) from error


def _find_header(name: str, lines: Iterator[str], columns: Columns) -> tuple[int, list[str], str]:
    """The first line that names all the columns is the header, and settles the delimiter."""
    widest: list[str] = []
    for number, line in enumerate(itertools.islice(lines, _HEADER_SEARCH_LINES), start=1):
        for delimiter in "\t,;|" if ".tsv" in name.lower() else ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip() for cell in cells]
            if all(_matches(column, header) for column in columns.values()):
                return number, header, delimiter
            if number == 1:
                widest = max(widest, header, key=len)
    raise _no_such_column(name, columns, widest)


def _json_rows(name: str, lines: Iterator[str], columns: Columns) -> Rows:
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, line {number} is not a JSON object. Save it as JSON Lines: "
                "one object on each line."
            )
        yield [record[key] for key in _spelt(f"{name}, line {number}", columns, record)]


def _parquet_rows(file: File, columns: Columns) -> Rows:
    try:
        table = pl.scan_parquet(file.stream)
        names = table.collect_schema().names()
        spelt = zip(columns, _spelt(file.name, columns, names), strict=True)
        wanted = {option: pl.nth(names.index(column)) for option, column in spelt}
        for batch in table.select(**wanted).collect_batches():
            yield from batch.iter_rows()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {file.name} as Parquet: {error}.") from error


def _spelt(name: str, columns: Columns, headings: Collection[str]) -> list[str]:
    """Each column's heading, as the file has it."""
    found = [_matches(column, headings) for column in columns.values()]
    if not all(found):
        raise _no_such_column(name, columns, headings)
    if twice := [each for each in found if len(each) > 1]:
        raise InputError(f"{name} has two columns named {twice[0][0]!r}. Rename one.")
    return [each for [each] in found]


def _matches(column: str, headings: Collection[str]) -> list[str]:
    """The headings that are `column`, or else that are in another case."""
    alike = [each for each in headings if column and each.lower() == column.lower()]
    return [each for each in alike if each == column] or alike


def _no_such_column(name: str, columns: Columns, found: Collection[str]) -> InputError:
    option = next(option for option, column in columns.items() if not _matches(column, found))
    fault = f"has no column {columns[option]!r}" if columns[option] else "is a table"
    return InputError(
        f"{name} {fault}. Set `{option}` to the column that holds the "
        f"{option.removesuffix('_column')}, one of {list(found)!r:.200}."
    )
