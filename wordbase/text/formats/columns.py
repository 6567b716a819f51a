"""Chooses a table's columns, by heading or by number."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from wordbase.errors import InputError

Columns = Mapping[str, str]  # Each one's name or number, by the option that chooses it.
Rows = Iterator[Sequence[object]]  # Each row's cells of those columns. A missing cell is None.


def positions_of(name: str, columns: Columns, headings: list[str]) -> list[int]:
    """Where each column is: under its heading, or else at its number."""
    positions = []
    for option, column in columns.items():
        found = matches(column, headings)
        if len(found) > 1:
            raise InputError(f"{name} has two columns named {found[0]!r}. Rename one.")
        if not (found or (column.isdecimal() and int(column) < len(headings))):
            raise no_such_column(name, {option: column}, headings)
        positions.append(headings.index(found[0]) if found else int(column))
    return positions


def matches(column: str, headings: Collection[str]) -> list[str]:
    """The headings that are `column`, or else that are in another case."""
    alike = [each for each in headings if column and each.lower() == column.lower()]
    return [each for each in alike if each == column] or alike


def no_such_column(name: str, columns: Columns, found: list[str]) -> InputError:
    missing = [option for option, column in columns.items() if not matches(column, found)]
    option = (missing or list(columns))[0]
    fault = f"has no column {columns[option]!r}" if columns[option] else "is a table"
    names = f"one of {found!r:.200}, or " * any(found)
    return InputError(
        f"{name} {fault}. Set `{option}` to the column that holds the "
        f"{option.removesuffix('_column')}: {names}its number, from 0 to {len(found) - 1}."
    )
