"""Cells in rows and columns: a pivoted table, or a grid that is tinted by the size of each effect."""

from ..model import formats
from ..pages.markup import text
from ..results.view import view_of
from . import marks
from .axes import with_unit
from .html_tables import column_head, framed, number_cell, row_head
from .marks import Chart
from .notes import DIFFERENT, caution_signs
from .selection import RESULT, Entry, Selection, View, grouped, heading

_FULL_TINT = 42
"""Percent of the colour in the strongest cell: more, and its text would lose contrast."""
_TINT_CURVE = 0.7
"""Below 1, so that one outlier does not bleach every other cell."""


def across(selection: Selection) -> str:
    """The column whose levels head the columns: the author's, else the results, else what leaves the table narrow."""
    if chosen := selection.options.choice("columns", selection.columns):
        return chosen
    columns = selection.views[0].columns or selection.whole.columns
    if RESULT in columns or not columns:
        return RESULT
    others = [column for column in columns if column not in selection.arms]
    if others and all(view_of(result).arms_as_rows for result in selection.results.values()):
        return others[-1]
    return min(reversed(columns), key=lambda column: sum(level is not None for level in selection.levels(column)))


def pivot(selection: Selection, *, tinted: bool = False) -> list[str]:
    """HTML for each view."""
    top = across(selection)
    largest = dict.fromkeys(selection.results, 0.0)
    for entry in selection.entries:
        largest[entry.name] = max(largest[entry.name], abs(entry.estimate or 0))
    return [_tables(selection, view, top, largest if tinted else None) for view in selection.views]


def _tables(selection: Selection, view: View, top: str, largest: dict[str, float] | None) -> str:
    """Side by side, each of the selector's levels gets the same table that it has alone."""
    driver, others = selection.driver, [column for column in view.columns if column != selection.driver]
    if driver is None or driver == top or driver not in view.columns or len(others) < 2:
        return _table(selection, view, top, largest)
    return "".join(
        f'<div class="sp-panel"><div class="sp-panel-title"><bdi>{text(selection.title(driver, level))}</bdi></div>'
        f"{_table(selection, View(view.keys, entries, others), top, largest)}</div>"
        for (level,), entries in grouped(selection.in_order(view.entries, [driver]), [driver]).items()
    )


def _table(selection: Selection, view: View, top: str, largest: dict[str, float] | None) -> str:
    side = [column for column in view.columns if column != top]
    side = side or [next((column for column in reversed(selection.columns) if column != top), RESULT)]
    levels = selection.levels(top, view.entries)
    heads = [column_head(heading(column)) for column in side]
    for level in levels:
        name = selection.title(top, level)
        if top == RESULT and level:
            name = with_unit(name, selection.results[level]["metric"], selection.results[level]["quantity"])
        heads.append(column_head(name, numeric=True))
    units = top != RESULT and len(selection.results) > 1
    rows: list[str] = []
    last: list[str] = []
    for entries in grouped(selection.in_order(view.entries, side), side).values():
        found = {entry.at.get(top): entry for entry in entries}
        cells = [
            row_head(max((selection.label(e, [column], headed=True) for e in entries), key=len) or "–")
            for column in side
        ]
        cells += [_cell(selection, found.get(level), largest, units) for level in levels]
        (last if all(entry.overall for entry in entries) else rows).append(f"<tr>{''.join(cells)}</tr>")
    return framed(heads, rows or last, last=last if rows else ())


def _cell(selection: Selection, entry: Entry | None, largest: dict[str, float] | None, units: bool) -> str:
    if entry is None:
        return number_cell('<span aria-hidden="true">–</span><span class="sp-visually-hidden">no data</span>', None)
    cell, html = entry.cell, f"{selection.number(entry, unit=units)}{caution_signs(entry)}"
    if entry.estimate is None:
        return number_cell(html, None, "sp-undefined" * (cell["estimate"] is None))
    if largest is not None:
        tint = _FULL_TINT * (abs(entry.estimate) / (largest[entry.name] or 1)) ** _TINT_CURVE
        classes = marks.series(entry.estimate < 0) + " sp-marked" * (cell["verdict"] in DIFFERENT)
        if cell["verdict"] in ("equivalent", "negligible"):
            html += f' <span role="img" aria-label="{cell["verdict"]}">≈</span>'
        return number_cell(html, entry.estimate, f"sp-tinted {classes}", f' style="--sp-tint:{tint:.0f}%"')
    details = [formats.range_text(entry.result, cell, unit=False)]
    if "attempts" in cell:
        details.append(f"{cell.get('successes', 0):,} of {cell['attempts']:,} succeeded")
    if charge := cell.get("setup"):
        details.append(f"{formats.value_text(entry.result, charge, unit=False)} paid once")
    if cell["verdict"] in ("equivalent", "negligible", "met", "unmet"):
        details.append(marks.verdict_text(entry))
    return number_cell(
        html + "".join(f" <small>{text(detail)}</small>" for detail in details if detail), entry.estimate
    )


def unit_note(selection: Selection) -> list[str]:
    """The unit of a pivot's numbers, where neither the heads nor the numbers give it."""
    first, *others = selection.results.values()
    unit = formats.unit_of(first["metric"], first["quantity"])
    return [f"in {unit}"] if unit and unit not in "%×$€£¥" and not others and across(selection) != RESULT else []


def grid(selection: Selection) -> Chart:
    estimates = [entry.estimate for entry in selection.entries if entry.estimate]
    key = marks.label_key(selection.entries)
    verdicts = {entry.cell["verdict"] for entry in selection.entries}
    key += [("sp-marked", "A difference")] * bool(verdicts.intersection(DIFFERENT))
    key += [("sp-about", "Within the margin")] * bool(verdicts & {"equivalent", "negligible"})
    if any(estimate < 0 for estimate in estimates):
        key += [(f"{marks.series(1)} sp-pale", "Below zero"), (f"{marks.series(0)} sp-pale", "Above zero")]
    return Chart(pivot(selection, tinted=True), key, intervals=False)
