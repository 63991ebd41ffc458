"""The columns that a result names: that they exist, that they are of the right type, and how SQL reads them."""

from collections.abc import Iterable

import pyarrow as pa

from corpus_tools.errors import InputError, listed, suggest

from ..tables.engine import identifier
from ..tables.table import Table
from .labels import is_number, is_text

LARGEST = 1e150
"""Past this a square overflows, so such a value is treated as infinite."""
SPACES = " \t\r\n\u00a0"


def find_column(table: Table, name: str) -> pa.ChunkedArray | None:
    """As in SQL, the case of a name does not matter."""
    same = [column for column in table.rows.column_names if column.lower() == name.lower()]
    return table.rows[name if name in same else same[0]] if same else None


def column_type(table: Table, name: str, key: str) -> pa.DataType:
    """`key` is the setting that named the column, for the message."""
    if (column := find_column(table, name)) is not None:
        return column.type
    fix = f"Correct `{key}`."
    if key in ("unit", "pair", "arm", "by"):
        fix = f"If `{key}` comes from `design`, set `{key}: {'null' if key == 'arm' else '[]'}` on this result."
    cause = f"table {table.name!r} has no column {name!r}, which `{key}` names"
    raise not_among(table, cause, name, table.rows.column_names, fix)


def not_among(table: Table, cause: str, name: str, known: Iterable[str], fix: str) -> InputError:
    """The nearest name comes from the data, so for a private table it goes where it will be redacted."""
    known = list(known)
    found, nearest = listed(known, most=30), suggest(name, known)
    if not nearest.endswith("?"):
        return InputError(cause, found=found, fix=fix)
    if table.public:
        return InputError(cause, found=found, fix=f"{nearest} {fix}")
    return InputError(cause, found=f"{found}. {nearest}", fix=fix)


def label_sql(table: Table, name: str, key: str) -> str:
    """Null where the label is empty. Numbers and dates become text after they are grouped."""
    kind, column = column_type(table, name, key), identifier(name)
    if is_text(kind):
        return f"nullif(trim({column}, '{SPACES}'), '')"
    return f"case when isfinite({column}) then {column} end" if pa.types.is_floating(kind) else column


def empty_labels(table: Table, name: str, count: int) -> InputError:
    kind, column = column_type(table, name, "by"), name if name.isidentifier() else identifier(name)
    filled = f"trim({column}) <> ''" if is_text(kind) else f"isfinite({column})"
    filled = filled if is_text(kind) or pa.types.is_floating(kind) else f"({column} is not null)"
    fix = f"Fill in those labels, or leave the rows out with `where: {filled}`."
    return InputError(f"{name!r} is empty in {count:,} of the rows of table {table.name!r}", fix=fix)


def number_sql(table: Table, name: str, key: str) -> str:
    kind, column = column_type(table, name, key), identifier(name)
    if is_number(kind) or pa.types.is_boolean(kind):
        return f"{column}::double"
    odd_first = f"order by try_cast({column}::varchar as double) is not null"
    sql = f"select {column} from {identifier(table.name)} where {column} is not null {odd_first} limit 1"
    if not (example := table.engine.query(sql).column(0).to_pylist()):
        return "null::double"
    cause = f"`{key}` needs numbers, and column {name!r} of table {table.name!r} holds something else"
    fix = f"Name another column, give the table `types: {{{name}: number}}`, or `cast` the column in its query."
    raise InputError(cause, found=listed(example), fix=fix)
