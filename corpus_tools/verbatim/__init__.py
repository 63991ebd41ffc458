"""A table's cells exactly as its files hold them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from ..errors import InputError, Warn, suggest
from ..patterns import Match
from ..tabular.columns import filled_chunks
from ..tabular.options import Expected, ReadOptions
from ..tabular.read import read_cells


def read_verbatim(paths: Sequence[Path], options: ReadOptions, needed: Iterable[str], warn: Warn) -> pa.Table:
    """Every column as text. A study's table trims cells and reads `1.10` as a number; a count or a copy must not."""
    needed = list(needed)
    matches = [Match(path.as_posix(), {}) for path in paths]
    cells = read_cells(Path(), matches, options, Expected(named=frozenset(needed)), warn)
    columns = {
        column.name: pa.chunked_array([chunk.cast(pa.string()) for chunk in filled_chunks(cells, column)])
        for column in cells.columns.values()
    }
    for name in needed:
        if name not in columns:
            raise InputError(f"there is no column called {name!r}", file=paths[0], fix=suggest(name, columns))
    return pa.table(columns)
