"""A result's cells as typed columns."""

from collections.abc import Mapping
from typing import Any, get_args, get_type_hints

import pyarrow as pa

from ..model.result import Cell, Result, columns_of
from ..results.view import CORE_FIELDS, present_fields

_TYPES = {float: pa.float64(), int: pa.int64(), bool: pa.bool_()}


def cell_rows(result: Result, also: Mapping[str, str] | None = None) -> pa.Table:
    """`also` has further coordinates, each with the column whose levels it shares."""
    cells, hints = result["cells"], get_type_hints(Cell)
    fields: dict[str, pa.Array] = {}
    for name in (*CORE_FIELDS, *present_fields(result)):
        values: list[Any] = [cell.get(name) for cell in cells]
        # From the declaration, so that a column has its type even where every value is empty. A kind's own has none.
        kind = next((_TYPES[each] for each in get_args(hints.get(name)) or [hints.get(name)] if each in _TYPES), None)
        kind = kind or (pa.string() if name in hints else None)
        if any(isinstance(value, str) for value in values):
            kind, values = pa.string(), [None if value is None else str(value) for value in values]
        fields[name] = pa.array(values, kind)
    fields["cautions"] = pa.array([" ".join(cell.get("cautions", ())) for cell in cells], pa.string())

    places = {}
    for name, column in ({column: column for column in columns_of(result)} | dict(also or {})).items():
        used = {cell["at"].get(name) for cell in cells}
        shares_levels = column in (also or {}).values()
        levels = [level for level, _ in result["levels"].get(column, ()) if level in used or shares_levels]
        ranks = {level: rank for rank, level in enumerate(levels)}
        codes = pa.array([ranks[cell["at"][name]] if name in cell["at"] else None for cell in cells], pa.int32())
        coded = pa.DictionaryArray.from_arrays(codes, pa.array(levels, pa.string()), ordered=True)
        places[f"at_{name}" if name in fields else name] = coded
    return pa.table(places | fields)
