"""The rows of a reader from corpus_tools.readers."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa

from ..errors import InputError, Warn
from ..readers import get_reader
from . import text
from .cells import BATCH_ROWS, Cells

_TYPES = {"text": pa.string(), "integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}


def read_with_reader(name: str, cells: Cells, path: str, warn: Warn) -> None:
    reader = get_reader(name)
    with Path(path).open("rb") as stream:
        text.check_is_data(stream.read(100))
    cells.begin(path, "row")
    rows = reader.read(Path(path), warn)
    done = 0
    while True:
        batch = list(islice(rows, BATCH_ROWS))
        arrays = [(key, _array([row[key] for row in batch], key, kind)) for key, kind in reader.COLUMNS.items()]
        cells.add_arrays(arrays, range(done + 1, done + len(batch) + 1), typed=True)
        done += len(batch)
        if len(batch) < BATCH_ROWS:
            return


def _array(values: Sequence[object], name: str, kind: str) -> pa.Array:
    try:
        return pa.array(values, _TYPES[kind])
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        fix = "Check that the file is as the tool wrote it."
        raise InputError(f"a value of {name!r} cannot be read as {kind}", found=str(error)[:200], fix=fix) from None
