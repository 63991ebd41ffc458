"""CSV that is safe to open in a spreadsheet."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pyarrow

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
# Semicolons and tabs too: some spreadsheets split on them, and what follows could be a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Open a file with `newline=""`."""
    stream.write(csv_line(columns))
    stream.writelines(map(csv_line, rows))


def table_rows(table: "pyarrow.Table") -> Iterator[tuple[Any, ...]]:
    """The rows as Python values, a batch at a time."""
    for batch in table.to_batches(max_chunksize=20_000):
        plain = (column.dictionary_decode() if hasattr(column, "dictionary") else column for column in batch.columns)
        yield from zip(*(column.to_pylist() for column in plain), strict=True)


def csv_line(values: Sequence[object]) -> str:
    # A lone empty cell is quoted, or it would be read as a blank line.
    return (",".join(map(_cell, values)) or '""') + "\n"


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    text = str(value)
    if isinstance(value, int | float):
        return text
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
