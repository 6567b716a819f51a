"""Results that print well in a terminal and in a notebook, and turn into JSON or rows."""

import dataclasses
import html
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from wordbase.queries.ranking import check_topn
from wordbase.queries.rows import Tabular

SHOWN = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Table(NamedTuple):
    """The last column is text, and the others are figures. Captions and headings can be blank."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclasses.dataclass(frozen=True, repr=False)
class Displayed(Tabular):
    """A dataclass that describes itself once, as a title and tables."""

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        """Describes the result for `text` and for notebooks.

        Args:
          topn: the most rows of each table.

        Returns:
          A title and some tables.
        """
        raise NotImplementedError

    def text(self, topn: int = SHOWN) -> str:
        """Formats the result for a terminal.

        Args:
          topn: the most rows of each table.

        Returns:
          The title and the tables, as lines of text.
        """
        title, tables = self.layout(check_topn(topn))
        lines = title.split("\n")
        for caption, headings, rows in tables:
            cells = [headings, *rows]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)][:-1]
            lines += [caption] * bool(caption)
            shown = cells if any(headings) else rows
            lines += [
                "  ".join(["", *map(str.rjust, row, widths, strict=False), row[-1]])
                for row in shown
            ]
        return "\n".join(_CONTROL.sub(_harmless, line) for line in lines)

    def to_json(self) -> dict[str, Any]:
        """Converts the whole result, without any limit on its rows.

        Returns:
          Dicts, lists, strings and numbers, ready for `json.dumps`.
        """
        return dataclasses.asdict(self)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            *figures, words = map(html.escape, cells)
            start = "".join(f"<{tag}>{figure}</{tag}>" for figure in figures)
            return f'<tr>{start}<{tag} style="text-align:left">{words}</{tag}></tr>'

        title, tables = self.layout(SHOWN)
        first, *notes = map(html.escape, title.split("\n"))
        parts = [f"<p>{'<br>'.join([f'<b>{first}</b>', *notes])}</p>"]
        for caption, headings, rows in tables:
            body = row("th", headings) * any(headings) + "".join(row("td", each) for each in rows)
            parts += [f"<p>{html.escape(caption)}</p>"] * bool(caption) + [f"<table>{body}</table>"]
        # The classes keep MathJax from reading a user's dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _harmless(control: re.Match[str]) -> str:
    """A user's text must not move a terminal's cursor or change its colours."""
    return " " if control[0].isspace() else ascii(control[0])[1:-1]
