"""Tells a text file's format from its name, or else from how it begins."""

import csv
import itertools
import re

from wordbase.errors import InputError
from wordbase.files.streams import Text
from wordbase.text.formats import markup

TABLES = ("csv", "tsv", "json", "parquet")
FORMATS = ("text", *TABLES, *markup.READERS)

BY_SUFFIX = {
    **{f".{name}": name for name in TABLES},
    **dict.fromkeys([".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], "subtitles"),
}
_UNREAD = {
    "xml": "XML, but not a MediaWiki dump (format='html' reads all that lies between its tags)",
    "warc": "a WARC archive of web pages",
    **dict.fromkeys(["mail", "mbox", "eml"], "email, with its headers and addresses"),
}
_PROLOGUE = r"(?:<\?xml[^>]*>\s*)?(?:<!--(?s:.*?)-->\s*){0,3}"
_OPENING = re.compile(
    r"""\s*(?:(?P<json>(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*(?:\[\s*)?"[^"\n]*"\s*[,\]])"""
    r"|(?P<wikiextractor><doc id=)"
    r"|(?P<subtitles>WEBVTT|\d+\s+\d+:\d\d:\d\d[,.]\d+ +-->)"
    rf"|{_PROLOGUE}(?:(?P<mediawiki><mediawiki\b)"
    r"|(?P<html><(?:!doctype html|html|head|body|div|article|section|h[1-6]|p)[\s>]))"
    r"|(?P<xml><\?xml)|(?P<warc>WARC/1)|(?P<mail>From \S+ .*\d\n[\w-]+: ))",
    re.IGNORECASE,
)
_SAMPLE_LINES, _FEWEST_LINES = 200, 4
_TAG = re.compile(r"[O_]|[BIESLU]-\S+|[A-Z][A-Z$]{1,5}")
_HEADINGS = re.compile(r'"?[\w-]*"?(?:([,;])"?\w[\w -]{0,30}"?)+')


def detect(suffix: str, text: Text, has_column: bool) -> str:
    """One of `FORMATS`. A file that only looks like plain text is refused."""
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    found = opening.lastgroup if (opening := _OPENING.match(text.head)) else None
    if unread := _UNREAD.get(found or suffix[1:]):
        raise InputError(f"{text.name} is {unread}. Take the text out first, or name a `format`.")
    if found or has_column:
        return found or "csv"
    _refuse_columns(text)
    return "text"


def _refuse_columns(text: Text) -> None:
    first_lines = text.head.split("\n", _SAMPLE_LINES)[:-1]
    if len(first_lines) < _FEWEST_LINES:
        return
    lines = [line for line in first_lines if line.strip() and not line.startswith("#")]
    if _has_tags(lines) or _is_in_token_blocks(first_lines, lines):
        raise InputError(
            f"{text.name} has one token and its tags on each line, as CoNLL files do. Join each "
            "sentence's tokens on one line, or pass token lists. If it is prose, set format='text'."
        )
    if _is_table(lines):
        raise InputError(
            f"{text.name} looks like a table. Set `text_column` to the name or the number of the "
            "column that holds the text, or format='text' to read all of it."
        )


def _has_tags(lines: list[str]) -> bool:
    columns = _columns([line.split("\t" if "\t" in line else None, 16) for line in lines])
    is_tags = [sum(map(bool, map(_TAG.fullmatch, each))) > 0.7 * len(each) for each in columns]
    before = columns[: is_tags.index(True)] if any(is_tags) else []
    cells = [cell for column in before[:2] for cell in column]
    return any(map(str.islower, cells)) and not any(" " in cell for cell in cells)


def _is_in_token_blocks(all_lines: list[str], lines: list[str]) -> bool:
    """Whatever the tags are: tabs between single words, and a blank line after every few lines."""
    if not 0 < 2 * all_lines.count("") < len(lines) or any(" " in line for line in lines):
        return False
    return len(_columns([line.split("\t") for line in lines])) > 1


def _is_table(lines: list[str]) -> bool:
    """Whether the lines have the same columns, and there are words in several."""
    heading = _HEADINGS.fullmatch(lines[0].strip()) if lines else None
    if heading:
        rows = list(csv.reader((line[:10_000] for line in lines), delimiter=heading[1]))
    else:
        rows = [line.strip().split("\t") for line in lines if "\t" in lines[0]]
    columns = _columns(rows)
    wordy = [each for each in columns if any(map(str.isalpha, "".join(each[1:])))]
    return len(wordy) > 1 and any(" " in cell for cell in itertools.chain(*wordy))


def _columns(rows: list[list[str]]) -> list[tuple[str, ...]]:
    """Of the rows that are as wide as the first, if nearly all are."""
    alike = [row for row in rows if len(row) == len(rows[0]) <= 16]
    is_regular = len(alike) >= max(0.9 * len(rows), _FEWEST_LINES)
    return list(zip(*alike, strict=True)) if is_regular else []
