"""Reads chosen columns of a CSV, TSV, JSON or Parquet file."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

lazy import polars as pl

from wordbase import forking
from wordbase.errors import InputError
from wordbase.files.streams import File, Text
from wordbase.text.formats import delimited
from wordbase.text.formats.columns import Columns, Rows, positions_of


def text_rows(text: Text, format: str, columns: Columns) -> Rows:
    if format == "json":
        return _json_rows(text, columns)
    return delimited.read_rows(text.name, text.lines(), columns, "\t" if format == "tsv" else ",")


def _json_rows(text: Text, columns: Columns) -> Rows:
    for place, record in _json_records(text):
        if isinstance(record, dict):
            cells = list(record.values())
            yield [cells[at] for at in positions_of(place, columns, list(record))]
        elif not any(columns.values()) or record is None:  # A bare text, or its tokens.
            yield [record] * len(columns)
        elif isinstance(record, list):
            yield [record[at] for at in positions_of(place, columns, [""] * len(record))]
        else:
            raise InputError(f"{place} is not a JSON object, and has no columns.")


def _json_records(text: Text) -> Iterator[tuple[str, Any]]:
    """A value on each line, or else one value, which can be an array of them."""
    numbered = ((at, line) for at, line in enumerate(text.lines(), start=1) if line.strip())
    opening = list(itertools.islice(numbered, 2))
    lines = itertools.chain(opening, numbered)
    if len(opening) > 1 and _is_json(opening[0][1]):
        for number, line in lines:
            yield (place := f"{text.name}, line {number}"), _parsed(place, line)
    elif opening:
        whole = _parsed(text.name, "".join(line for _, line in lines))
        records = enumerate(whole if isinstance(whole, list) else [whole], start=1)
        yield from ((f"{text.name}, record {number}", record) for number, record in records)


def _is_json(line: str) -> bool:
    try:
        _parsed("", line)
    except InputError:
        return False
    return True


def _parsed(place: str, content: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{place} is not JSON ({error}). Save it as JSON Lines, with one object on each line. "
            "If it is plain text, set format='text'."
        ) from error


def parquet_rows(file: File, columns: Columns) -> Rows:
    forking.claim_thread_pools()
    try:
        table = pl.scan_parquet(file.stream)
        positions = positions_of(file.name, columns, table.collect_schema().names())
        wanted = {option: pl.nth(at) for option, at in zip(columns, positions, strict=True)}
        for batch in table.select(**wanted).collect_batches():
            yield from batch.iter_rows()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {file.name} as Parquet: {error}.") from error
