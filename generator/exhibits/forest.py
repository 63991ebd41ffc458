"""The forest plot: each estimate with its interval, against the zero line and the equivalence band."""

from collections.abc import Callable, Iterable

from ..model import formats
from . import marks, rows
from .axes import Axis, axis_for, axis_title, scale_key
from .marks import Chart
from .selection import RESULT, Entry, Selection, grouped


def extent(entry: Entry) -> list[float | None]:
    return [entry.estimate, entry.cell["low"], entry.cell["high"]]


def shared_axes(
    selection: Selection,
    entries: Iterable[Entry],
    values_of: Callable[[Entry], list[float | None]] = extent,
    *,
    from_zero: bool = False,
) -> dict[str, Axis]:
    """Each result's axis: the same one for results on the same scale."""
    keys = {name: scale_key(result) for name, result in selection.results.items()}
    values: dict[object, list[float | None]] = {key: [] for key in keys.values()}
    for entry in entries:
        values[keys[entry.name]] += values_of(entry)
    for name, result in selection.results.items():
        if result["quantity"] in formats.SIGNED or any(cell["verdict"] for cell in result["cells"]):
            margin = result["margin"] or 0
            values[keys[name]] += [-margin, margin]
    return {
        name: axis_for(values[keys[name]], result["metric"], result["quantity"], from_zero=from_zero)
        for name, result in selection.results.items()
    }


def whisker(entry: Entry, axis: Axis, classes: str) -> str:
    low, high = entry.cell["low"], entry.cell["high"]
    return "" if low is None or high is None else marks.line(axis.place(low), 50, axis.place(high), 50, classes)


def interval_shapes(entry: Entry, axis: Axis) -> str:
    if entry.estimate is None:
        return ""
    colour = marks.colour_of(entry)
    return whisker(entry, axis, colour) + marks.estimate_dot(axis.place(entry.estimate), 50, entry, colour)


def forest(
    selection: Selection,
    shapes_of: Callable[[Entry, Axis], str] = interval_shapes,
    values_of: Callable[[Entry], list[float | None]] = extent,
) -> Chart:
    axes = shared_axes(selection, selection.entries, values_of)
    views = []
    for view in selection.views:
        columns = [column for column in view.columns if column != RESULT]
        panels = []
        for entries in grouped(view.entries, [RESULT]).values():
            name, result = entries[0].name, entries[0].result
            lines = [rows.estimate_row(selection, entry, columns, shapes_of(entry, axes[name])) for entry in entries]
            title = selection.name(RESULT, name) if len(selection.results) > 1 else ""
            better = result["metric"]["better"] if result["quantity"] not in ("correlation", "count") else None
            panels.append(rows.Panel(axes[name], axis_title(result), lines, title, result["margin"], better))
        views.append(panels)
    key = marks.label_key(selection.entries, coloured=True)
    if margins := {formats.margin_text(r, r["margin"]): 0 for r in selection.results.values() if r["margin"]}:
        key.append(("sp-band", f"Too small to matter ({', '.join(margins)})"))
    return Chart(rows.draw(views), key, _overhang_notes(selection))


def _overhang_notes(selection: Selection) -> list[str]:
    """A line that leaves the band, on a marker that says equivalent, looks like a mistake."""
    levels = dict.fromkeys(
        formats.confidence_text(entry.result, for_equivalence=True)
        for entry in selection.entries
        if entry.cell["verdict"] in ("equivalent", "negligible")
        and max(abs(end or 0) for end in extent(entry)) > (entry.result["margin"] or 0)
    )
    return [
        f"Equivalence is decided by the narrower {level} interval, so a line can leave the band." for level in levels
    ]
