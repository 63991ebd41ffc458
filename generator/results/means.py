"""Rows to units. The engine averages replicates and matches pairs, and only each unit's sums leave it.

In every frame here, `weight` is the number of rows behind a unit.
"""

from collections.abc import Iterator, Sequence

from ..tables.engine import literal
from .frame import Floats, Frame
from .selection import ROW, Selection

Units = Iterator[tuple[dict[str, str], Frame]]
"""Each cell's coordinates, and a row for each of its units."""


def unit_means(rows: Selection, values: Sequence[str]) -> Frame:
    """A row for each unit at each finest combination of coordinates. With no unit, each row is one."""
    if not rows.unit:
        return rows.each_row(values)
    columns = [*rows.coordinates, *rows.unit]
    means = [f"avg({name}) as {name}" for name in values]
    if set(rows.pair) <= set(columns):
        return rows.frame(columns, [*means, "count(*) as weight"], f"from {rows.source()} group by all")
    fields = ", ".join([*rows.keys([*columns, *rows.pair]), *means, "count(*) as weight"])
    pairs = f"(select {fields} from {rows.source()} group by all)"
    return rows.frame(columns, [*means, "sum(weight)::bigint as weight"], f"from {pairs} group by all")


def matched_means(rows: Selection, baseline: str, by: Sequence[str]) -> Frame:
    """Each unit's `arm` and `base` sides over the `pairs` that both have, at each combination of `by`.

    Where `by` leaves columns out, each pair's sides are first averaged over the levels that it has.
    """
    (arm,), match = rows.keys(rows.arms), ", ".join(rows.keys([*rows.by, *rows.unit, *rows.pair]))
    pairs = f"""(
        with means as materialized (
            select {match}, {arm}, avg(y) as y, count(*) as weight from {rows.source()} group by all)
        select {match}, a.{arm}, a.y as arm, b.y as base, a.weight + b.weight as weight
        from (from means where {arm} <> {literal(baseline)}) a
        join (from means where {arm} = {literal(baseline)}) b using ({match}))"""
    columns = [*by, *rows.arms, *rows.unit]
    sides = ["avg(arm) as arm", "avg(base) as base", "sum(weight)::bigint as weight"]
    if len(by) < len(rows.by):
        pairs = f"(select {', '.join([*rows.keys([*columns, *rows.pair]), *sides])} from {pairs} group by all)"
    return rows.frame(columns, [*sides, "count(*) as pairs"], f"from {pairs} group by all")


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
    finest = rows.frame([*rows.coordinates, *rows.unit], amounts, f"from {rows.source()} group by all")
    return {
        tuple(at.items())
        for at, units in pooled_units(rows, finest, ())
        if any(one_dominates(rows, at, amount) for amount in units.numbers.values())
    }
