"""Rows to items, and items to units. The engine averages repeats, and only each item's sums leave it.

An item is a unit's rows at one `pair`, under one arm and one combination of `by`. In every frame here, `weight` is the
number of rows behind a value.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .frame import SHARE, Floats, Frame, Indices
from .selection import ROW, Selection

MOST_ITEMS_AT_ONCE = 2_000_000


class Units(NamedTuple):
    """A cell's values."""

    frame: Frame
    """A row for each unit."""
    sizes: Floats | None = None
    """Each unit's weight, where they do not count equally."""
    items: Frame | None = None
    """Where units hold several: a row for each, with its weight as its `SHARE`."""
    item_units: Indices | None = None


def item_means(rows: Selection, values: Sequence[str], also: Sequence[str] = ()) -> Frame:
    """A row for each item, or for each row where there is no unit. `also` are labels that split an item further.

    Where rows were dropped, `gaps` counts them, and an item that has nothing else is here with a `weight` of zero.
    """
    kept = f"({rows.complete})" if rows.dropped else "true"
    mean, total = ("avg", "sum") if rows.unit else ("", "")
    numbers = [f"{mean}(case when {kept} then {value} end) as {value}" for value in values]
    numbers += [
        f"{total}({kept}::int)::double as weight",
        *[f"{total}(1 - {kept}::int)::double as gaps"] * bool(rows.dropped),
    ]
    columns = [*rows.coordinates, *(rows.unit or [ROW]), *rows.pair, *also]
    placed = " and ".join(f"{key} is not null" for key in rows.keys([*rows.coordinates, *also])) or "true"
    if not rows.unit:
        return rows.frame(columns, numbers, f"from {rows.source(numbered=True, complete=False)} where {placed}")
    parts = _parts(rows, rows.source(complete=False))
    return rows.frame(columns, numbers, *(f"from {part} where {placed} group by all" for part in parts))


def measured(items: Frame) -> Frame:
    return items if "gaps" not in items.numbers else items.take(items["weight"] > 0)


def _parts(rows: Selection, source: str) -> list[str]:
    """The rows, in parts that each fit in memory. No item is split."""
    columns = [*rows.unit, *rows.pair]
    distinct = (len(rows.coding.labels[c]) if c in rows.coding.labels else rows.rows for c in columns)
    count = math.ceil(min(rows.rows, len(rows.sizes) * math.prod(distinct)) / MOST_ITEMS_AT_ONCE)
    if count <= 1:
        return [source]
    return [f"(from {source} where hash({', '.join(rows.keys(columns))}) % {count} = {n})" for n in range(count)]


def in_cells(rows: Selection, items: Frame) -> Iterator[tuple[dict[str, str], Frame]]:
    """Each cell's coordinates and its items, which a pooled cell has at several levels."""
    return (cell for columns in rows.cell_columns() for cell in items.split(columns))


def with_shares(rows: Selection, items: Frame, *, by_pair: bool, whole: bool = False) -> Frame:
    """Each item's weight within its unit; or with `whole`, within the cell."""
    if not rows.unit:
        return items.beside({SHARE: np.ones(len(items))})
    within, _ = items.groups(
        [*rows.unit, *rows.pair] if by_pair else [*(c for c in rows.by if c in items.codes), *rows.unit]
    )
    shares = 1 / np.bincount(within)[within]
    if whole and not by_pair:
        unit, _ = items.groups(rows.unit)
        shares /= np.bincount(unit, shares)[unit]
    return items.beside({SHARE: shares})


def to_units(rows: Selection, items: Frame, values: Sequence[str], *, by_pair: bool = False) -> Units:
    """One cell's. To pool, a unit is averaged over the levels that it has, at equal weight; or `by_pair`, a pair is."""
    if not rows.unit or items.groups(rows.unit)[1] == len(items):
        return Units(items)
    items = with_shares(rows, items, by_pair=by_pair).collapse([*rows.unit, *rows.pair], values)
    units = items.collapse(rows.unit, values)
    if len(units) == len(items):
        return Units(units)
    places, _ = items.groups(rows.unit)
    if by_pair:
        return Units(units, np.round(units[SHARE]), items, places)
    return Units(units, None, items.beside({SHARE: items[SHARE] / units[SHARE][places]}), places)


def unit_names(rows: Selection, units: Frame) -> list[str]:
    return units.names(rows.unit) if rows.unit else [f"row {number}" for number in units.names([ROW])]


def one_dominates(rows: Selection, at: dict[str, str], amounts: Floats) -> bool:
    """Whether one unit holds more than half. A cell that is about one unit by name needs no such warning."""
    sizes = abs(amounts)
    return not set(rows.unit) <= set(at) and bool(sizes.max() > sizes.sum() * (0.5 + 1e-12))


def dominated_cells(rows: Selection, summed: str | None = None) -> set[tuple[tuple[str, str], ...]]:
    """For results over rows: the coordinates of each cell where one unit holds most of the rows, or of a sum."""
    if not rows.unit:
        return set()
    amounts = ["count(*) as weight", *([f"sum({summed}) as total"] if summed else [])]
    parts = (f"from {part} group by all" for part in _parts(rows, rows.source()))
    return {
        tuple(at.items())
        for at, units in in_cells(rows, rows.frame([*rows.coordinates, *rows.unit], amounts, *parts))
        if any(one_dominates(rows, at, amount) for amount in units.collapse(rows.unit).numbers.values())
    }
