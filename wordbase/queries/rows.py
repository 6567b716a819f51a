"""Results as rows, for pandas and for spreadsheets."""

import csv
import io
import os
import re
from collections.abc import Sequence
from typing import Any

from wordbase.files import atomic, streams

Row = dict[str, Any]

# A spreadsheet runs a cell that starts so. In many locales it also starts a cell at a semicolon.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")


class Tabular:
    """A result that can be had as one flat table."""

    def to_rows(self) -> list[Row]:
        """Converts the whole result, for `pandas.DataFrame` or `polars.DataFrame`.

        Returns:
          A dict for each row. All have the same keys, and hold only strings, numbers and None.
        """
        raise NotImplementedError

    def to_csv(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes `to_rows` for a spreadsheet. Text that it would run gets an apostrophe before it.

        Args:
          path: the file to write. It is UTF-8, with the byte-order mark that Excel needs.
          overwrite: whether to replace a file that exists.
        """
        with atomic.writing(path, overwrite) as partial, streams.create(partial) as file:
            file.write(as_csv(self.to_rows()).encode("utf-8-sig", "replace"))


def as_csv(rows: Sequence[Row]) -> str:
    """A header and the rows, or nothing if there are none.

    >>> as_csv([{"word": "=1+1", "share": -0.5}])
    "word,share\\r\\n'=1+1,-0.5\\r\\n"
    """
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in cells]
        for cells in [*rows[:1], *(row.values() for row in rows)]
    )
    return text.getvalue()
