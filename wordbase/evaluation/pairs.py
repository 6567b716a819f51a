"""Reads a file of word pairs with human scores, as people save them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wordbase.errors import InputError
from wordbase.files import streams

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SCORE_HEADING = re.compile("score|sim|human|mean|rating|gold", re.IGNORECASE)
_MEANT_AS_SCORE = re.compile(r"\d|^(n/?a|nan|-?inf|null|none|#.*)$", re.IGNORECASE)
_NOT_DATA = re.compile(r'\s*"?#|sep=.$|[\s,;]*$')  # Comments, Excel's hint, and empty rows.


class ScoredPair(NamedTuple):
    first: str
    second: str
    score: float


def read_pairs(path: Path, encoding: str = "utf-8") -> list[ScoredPair]:
    """Reads rows of two words and a score. docs/evaluation.md gives the forms that it takes."""
    streams.require_exists(path)
    with streams.open_file(path) as file:
        numbered = enumerate(file.lines(encoding), start=1)
        lines = {number: line for number, line in numbered if not _NOT_DATA.match(line)}
    delimiter = next((mark for mark in "\t;," if _splits_most(list(lines.values()), mark)), None)
    rows = {number: _cells(line, delimiter) for number, line in lines.items()}
    if _is_score_first(*list(rows.values())[:2]):
        rows = {number: cells[1:] + cells[:1] for number, cells in rows.items()}
    header = _pop_header(rows)
    if not rows:
        raise InputError(f"{path} holds no pairs. Each line needs two words and a score.")
    width = max(map(len, rows.values()))
    first, score = _columns(path, header, list(rows.values())) if width > 3 else (0, 2)
    for number, cells in rows.items():
        if len(cells) <= score or not all(cells[first : first + 2]) or not _is_number(cells[score]):
            line = lines[number].strip()
            raise InputError(f"{path}, line {number} is not two words and a score: {line!r:.80}.")
    return [
        ScoredPair(cells[first], cells[first + 1], float(cells[score].replace(",", ".")))
        for cells in rows.values()
    ]


def _splits_most(lines: list[str], delimiter: str) -> bool:
    return 2 * sum(line.count(delimiter) >= 2 for line in lines) > len(lines)


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.split()
    [cells] = csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True)
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_score_first(header: Sequence[str] = (), first: Sequence[str] = ()) -> bool:
    """Only a header can say so: a leading column of numbers may just count the rows."""
    is_named = [bool(_SCORE_HEADING.search(cell)) for cell in header] == [True, False, False]
    return is_named and not _is_number(header[2]) and len(first) == 3 and _is_number(first[0])


def _pop_header(rows: dict[int, list[str]]) -> list[str]:
    """Removes the header, and any title above it. A pair with a spoilt score is no header."""
    above = []
    for number, cells in rows.items():
        above.append(number)
        if any(map(_SCORE_HEADING.search, cells[2:])):
            return [rows.pop(number) for number in above][-1]
        if any(map(_MEANT_AS_SCORE.search, cells[2:])):
            above.pop()
            break
    return rows.pop(above[0]) if above and len(rows[above[0]]) > 2 else []


def _columns(path: Path, header: list[str], rows: list[list[str]]) -> tuple[int, int]:
    """In a table of more than three columns, where the two words start, and where the score is."""
    numeric = [
        column
        for column in range(max(map(len, rows)))
        if 2 * sum(len(row) > column and _is_number(row[column]) for row in rows) > len(rows)
    ]
    first = int(0 in numeric)  # Row numbers, as pandas writes them.
    scores = [column for column in numeric if column >= first + 2]
    named = [at for at in scores if at < len(header) and _SCORE_HEADING.search(header[at])]
    if len(named or scores) != 1 or (header and max(map(len, rows)) > len(header) + first):
        raise InputError(
            f"It is not clear which column of {path} is the score. Keep two words and one number "
            "on each line, or head the right column 'score'."
        )
    return first, (named or scores)[0]
