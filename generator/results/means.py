"""Rows to units. The engine averages replicates and matches pairs, and only each unit's sums leave it.

In every frame here, `weight` is the number of rows behind a unit.
"""

import math
from collections.abc import Iterator, Sequence

from .frame import Floats, Frame
from .selection import ROW, Selection

MOST_PAIRS_AT_ONCE = 2_000_000

Units = Iterator[tuple[dict[str, str], Frame]]
"""Each cell's coordinates, and a row for each of its units."""


def unit_means(rows: Selection, values: Sequence[str]) -> Frame:
    """A row for each unit at each finest combination of coordinates. With no unit, each row is one."""
    if not rows.unit:
        return rows.each_row(values)
    columns = [*rows.coordinates, *rows.unit]
    fields = [*rows.keys([*columns, *rows.pair]), *(f"avg({v}) as {v}" for v in values), "count(*) as weight"]
    pairs = (f"(select {', '.join(fields)} from {part} group by all)" for part in _parts(rows))
    return _over_pairs(rows, columns, values, list(pairs))


def matched_means(rows: Selection, baseline: str, by: Sequence[str]) -> Frame:
    """Each unit's `arm` and `base` sides over the `pairs` that both have, at each combination of `by`.

    Where `by` leaves columns out, each pair's sides are first averaged over the levels that it has.
    """
    (arm,), match = rows.keys(rows.arms), ", ".join(rows.keys([*rows.by, *rows.unit, *rows.pair]))
    columns, reference = [*by, *rows.arms, *rows.unit], rows.coding.literal(rows.arms[0], baseline)

    def pairs(part: str) -> str:
        matched = f"""(
            with means as materialized (select {match}, {arm}, avg(y) as y, count(*) as weight from {part} group by all)
            select {match}, a.{arm}, a.y as arm, b.y as base, a.weight + b.weight as weight
            from (from means where {arm} <> {reference}) a join (from means where {arm} = {reference}) b
            using ({match}))"""
        if len(by) == len(rows.by):
            return matched
        sides = "avg(arm) as arm, avg(base) as base, sum(weight) as weight"
        return f"(select {', '.join(rows.keys([*columns, *rows.pair]))}, {sides} from {matched} group by all)"

    return _over_pairs(rows, columns, ["arm", "base"], [pairs(part) for part in _parts(rows)])


def _parts(rows: Selection) -> list[str]:
    """The rows, in parts that each fit in memory. No pair is split."""
    columns = [*rows.unit, *rows.pair]
    distinct = (len(rows.coding.labels[c]) if c in rows.coding.labels else rows.rows for c in columns)
    count = math.ceil(min(rows.rows, len(rows.sizes) * math.prod(distinct)) / MOST_PAIRS_AT_ONCE)
    if count <= 1:
        return [rows.source()]
    return [f"(from {rows.source()} where hash({', '.join(rows.keys(columns))}) % {count} = {n})" for n in range(count)]


def _over_pairs(rows: Selection, columns: Sequence[str], values: Sequence[str], parts: Sequence[str]) -> Frame:
    sums = [*(f"sum({name}) as {name}" for name in values), "sum(weight)::double as weight", "count(*) as pairs"]
    units = rows.frame(columns, sums, *(f"from {part} group by all" for part in parts))
    if len(parts) > 1 and rows.pair:
        units = units.collapse(columns)
    return Frame(units.codes, units.labels, units.numbers | {name: units[name] / units["pairs"] for name in values})


def pooled_units(rows: Selection, finest: Frame, values: Sequence[str]) -> Units:
    """To pool, a unit's values are averaged over the finest levels that it has, at equal weight."""
    for columns in rows.cell_columns():
        pooling = rows.unit and len(columns) < len(rows.coordinates)
        yield from (finest.collapse([*columns, *rows.unit], values) if pooling else finest).split(columns)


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
    finest = rows.frame([*rows.coordinates, *rows.unit], amounts, *(f"from {p} group by all" for p in _parts(rows)))
    return {
        tuple(at.items())
        for at, units in pooled_units(rows, finest, ())
        if any(one_dominates(rows, at, amount) for amount in units.numbers.values())
    }
