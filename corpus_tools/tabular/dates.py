"""Dates: 2024-02-01, or 01/02/2024 once the order is known."""

import re
from datetime import date

import pyarrow as pa

from .distinct import Distinct

_YEAR_FIRST = r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})"
_YEAR_LAST = r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})"
_TIME = r"(?:[T ][0-9]{1,2}:[0-9]{2}.*)?"


def dates(column: Distinct, required: bool, used: bool) -> pa.Array | None:
    """None if the column is not dates. Only a `required` one loses its times of day."""
    if not required and not column.all_match(f"{_YEAR_FIRST}|{_YEAR_LAST}"):
        return None
    texts = column.values.to_pylist()
    orders = [column.cells.options.dates] if column.cells.options.dates else ["day-first", "month-first"]
    readings = [[_parse(text, order) for text in texts] for order in orders]
    whole = [reading for reading in readings if None not in reading]
    if whole and whole[0] == whole[-1]:
        return column.spread(pa.array(whole[0], pa.date32()))
    if whole and used:
        raise column.first_fault(
            [one != other for one, other in zip(*whole, strict=True)],
            "the day and the month could be either way round",
            "Set the table's `dates: day-first` or `dates: month-first`.",
        )
    if required:
        nearest = min(readings, key=lambda reading: reading.count(None))
        fix = "Write dates like 2024-02-01, or all in the order that the table's `dates` gives."
        raise column.first_fault([day is None for day in nearest], "a column of dates holds something else", fix)
    return None


def _parse(text: str, order: str) -> date | None:
    if match := re.fullmatch(_YEAR_FIRST + _TIME, text):
        year, month, day = match.groups()
    elif match := re.fullmatch(_YEAR_LAST + _TIME, text):
        day, month, year = match.groups() if order == "day-first" else match.group(2, 1, 3)
    else:
        return None
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
