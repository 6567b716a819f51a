"""Reads chosen columns of a CSV or TSV file, as people and spreadsheets save them."""

import csv
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator

from wordbase.errors import InputError
from wordbase.files.streams import MAX_LINE
from wordbase.text.formats.columns import Columns, Rows, matches, no_such_column, positions_of

_DELIMITERS = "\t;|,"  # Of those that split as many rows, the first is the least likely in prose.
_HEADER_SEARCH_LINES = 20
_HEADING = re.compile(r"([^\W\d][\w.:-]*( [\w.:-]+){0,2})?")
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')


def read_rows(name: str, lines: Iterable[str], columns: Columns, default: str = ",") -> Rows:
    """`default` is the delimiter that the file's name suggests."""
    csv.field_size_limit(MAX_LINE)  # A cell may hold a whole book.
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    opening = list(itertools.islice(numbered, 2 * _HEADER_SEARCH_LINES))
    if not opening:
        return
    skipped, delimiter, header = _find_header(name, [x for _, x in opening], columns, default)
    positions = positions_of(name, columns, header)
    names = {header[at].lower(): at for at in positions if header[at]}
    rest = itertools.chain(opening[skipped:], numbered)
    for number, row in _records(name, rest, delimiter, len(header)):
        # Files that were joined repeat the header, perhaps with other columns.
        if not names.keys().isdisjoint(map(str.lower, row)):
            if _filled(row) == _filled(header):
                header, positions = row, positions_of(name, columns, row)
                names = {header[at].lower(): at for at in positions}
                continue
            is_moved = any(names.get(cell.lower(), at) != at for at, cell in enumerate(row))
            if is_moved and (not header[-1] or all(map(_HEADING.fullmatch, row))):
                raise InputError(
                    f"{name}, line {number} looks like a second header: {row!r:.80}. Keep one "
                    "table in each file. If it is data, choose the column by its number, from 0."
                )
        if any(row[len(header) :]):
            raise _bad_row(name, number, delimiter, "there are more cells than the header has")
        yield [row[at] if at < len(row) else None for at in positions]


def _find_header(
    name: str, lines: list[str], columns: Columns, default: str
) -> tuple[int, str, list[str]]:
    """The lines up to the data, the delimiter, and the header, which is blank if there is none.

    The header is the first row that names the columns. A title fills only one cell.
    """

    def rows(delimiter: str, first: int = 0) -> list[list[str]]:
        found = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in found]

    def share_split(delimiter: str, first: int = 0) -> float:
        return statistics.fmean(len(row) > 1 for row in rows(delimiter, first))

    usual = default if default == "\t" else max(_DELIMITERS, key=share_split)
    usual = usual if (has_columns := share_split(usual) >= 0.5) else default
    widest = max(rows(usual)[:_HEADER_SEARCH_LINES], key=lambda row: len(_filled(row)))
    if all(map(str.isdecimal, columns.values())) and not _numbers_head(columns, widest):
        return 0, usual, [""] * max(statistics.multimode(map(len, rows(usual))))
    for at, delimiter in itertools.product(
        range(len(lines))[:_HEADER_SEARCH_LINES], usual + _DELIMITERS
    ):
        [cells] = csv.reader([lines[at]], delimiter=delimiter, skipinitialspace=True)
        header = [cell.strip() for cell in cells]
        if not all(matches(column, header) for column in columns.values()):
            continue
        # pandas leaves its index without a heading, so `,text` is no title.
        if len(_filled(header)) > 1 or (len(header) > 1 and header[-1]):
            if share_split(delimiter, at) >= 0.5:
                return at + 1, delimiter, header
        elif not has_columns or len(_filled(widest)) < 2:
            return at + 1, delimiter, header
    raise no_such_column(name, columns, widest)


def _filled(row: list[str]) -> list[str]:
    return sorted(cell.lower() for cell in row if cell)


def _numbers_head(columns: Columns, row: list[str]) -> bool:
    """Whether numbers are the headings here, as years are, or the 0 and 1 that pandas writes."""
    return all(
        column in row and (int(column) >= len(row) or "".join(row).isdecimal())
        for column in columns.values()
    )


def _records(
    name: str, numbered: Iterable[tuple[int, str]], delimiter: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Many programs write TSV without quoting, so there a quote never joins two complete rows."""
    pairs = itertools.pairwise(itertools.chain(numbered, [(0, delimiter * (width - 1))]))
    for (number, line), (_, below) in pairs:
        cells = line.split(delimiter)
        if '"' in line:
            is_alone = len(cells) == width and below.count(delimiter) == width - 1
            if delimiter == "\t" and is_alone:
                cells = [_unquoted(cell) for cell in cells]
            else:
                later = (line for (_, line), _ in pairs)
                cells = _quoted_record(name, number, line, later, delimiter, width)
        yield number, list(map(str.strip, cells))


def _quoted_record(
    name: str, number: int, line: str, later: Iterator[str], delimiter: str, width: int
) -> list[str]:
    lines = itertools.chain([line], later)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        if reader.line_num == 1 and line.count(delimiter) == width - 1:  # As in `"Jaws" is good`.
            return [_unquoted(cell) for cell in line.split(delimiter)]
        raise _bad_row(name, number, delimiter, str(error)) from error
    if delimiter == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
        whole = [each for each in "\t".join(cells).split("\n") if each.count("\t") == width - 1]
        if len(whole) > 1:
            raise _bad_row(name, number, delimiter, "a quotation mark joins it to other rows")
    return cells


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _bad_row(name: str, number: int, delimiter: str, fault: str) -> InputError:
    return InputError(
        f"{name}, line {number}: {fault}. Put cells that hold {delimiter!r} or quotes in double "
        "quotes, and double the quotes inside them."
    )
