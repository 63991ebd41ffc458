"""Text labels as whole numbers, which the engine groups several times faster and in a fraction of the memory."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ..tables.engine import Engine, identifier, literal
from ..tables.table import Table
from .columns import SPACES, find_column
from .labels import is_text

FEWEST_ROWS = 200_000
"""Below this, starting another engine takes longer than it saves."""


class Coding:
    def __init__(self, table: Table, columns: Iterable[str]) -> None:
        self.labels: dict[str, pa.Array] = {}
        """For each column that is coded, the label of each code."""
        self.sql: dict[str, str] = {}
        self.full: set[str] = set()
        """Columns that are known to have no empty label."""
        rows = table.rows
        for name in columns if rows.num_rows >= FEWEST_ROWS else ():
            if (column := find_column(table, name)) is not None and is_text(column.type):
                self.labels[name], codes = _coded(column)
                self.sql[name] = identifier(alias := f"code {len(self.sql)} of a label")
                rows = rows.append_column(alias, codes)
                self.full |= set() if codes.null_count else {name}
        self.engine = Engine({table.name: rows}) if self.labels else table.engine

    def literal(self, column: str, label: str) -> str:
        return str(self.labels[column].index(label).as_py()) if column in self.labels else literal(label)

    def decoded(self, column: str, values: pa.ChunkedArray) -> pa.ChunkedArray:
        return self.labels[column].take(values) if column in self.labels else values


def _coded(column: pa.ChunkedArray) -> tuple[pa.Array, pa.ChunkedArray]:
    column = column.dictionary_encode().unify_dictionaries()
    typed = column.chunk(0).dictionary.cast(pa.string())
    codes = pa.chunked_array([chunk.indices for chunk in column.chunks])
    trimmed = pc.utf8_trim(typed, SPACES)
    cleaned = pc.if_else(pc.equal(trimmed, ""), pa.scalar(None, pa.string()), trimmed).dictionary_encode()
    return cleaned.dictionary, codes if cleaned.dictionary.equals(typed) else cleaned.indices.take(codes)
