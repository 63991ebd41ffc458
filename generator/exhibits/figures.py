"""`figure(result, …)`: chooses a layout that fits the results, unless the author names one."""

from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from corpus_tools.errors import InputError

from ..model import formats
from ..pages.context import PageContext
from ..results.view import view_of
from . import frame
from .bars import bars, one_scale, stacked
from .forest import forest
from .long_tables import long_table, points_table
from .marks import Chart
from .pivots import grid, unit_note
from .planes import line, numeric, scatter
from .runs import before_after, comes_first, dots
from .selection import RESULT, Selection, columns_of

LAYOUTS = {
    "forest": (),
    "grid": ("columns",),
    "bars": (),
    "stacked": ("stack", "share"),
    "line": ("x",),
    "scatter": (),
    "dots": (),
    "before-after": (),
}
"""Each layout, with the options that only it takes."""
_CHARTS: dict[str, Callable[[Selection], Chart]] = {
    "forest": forest,
    "grid": grid,
    "bars": bars,
    "scatter": scatter,
    "dots": dots,
    "before-after": before_after,
}
_CURVE_FROM_STEPS = 5
_GRID_FROM_CELLS = 13


def figure(page: PageContext, names: Sequence[str], /, **keywords: Any) -> Markup:
    options = frame.options_for(page, names, keywords, [option for own in LAYOUTS.values() for option in own])
    selection = Selection(page, names, options, axis=options.text("columns"))
    layout = options.layout(LAYOUTS) or _fitting(selection)
    for entry in selection.entries:
        if isinstance(entry.cell["estimate"], str):
            raise InputError(f"the result {entry.name!r} holds text, which cannot be drawn", fix="Use table(…).")
    if not selection.entries:
        chart = Chart([""])
    elif layout in _CHARTS:
        chart = _CHARTS[layout](selection)
    else:
        axis = _step(selection) if layout == "line" else _part(selection)
        selection = Selection(page, names, options, axis)
        chart = (line if layout == "line" else stacked)(selection, axis)
    exhibit = frame.of_results(selection, layout, long_table(selection), chart)
    if layout in ("scatter", "dots") and any(entry.points for entry in selection.entries):
        html, exhibit.sheets["-points"] = points_table(selection)
        exhibit.table += html
    if layout == "grid":
        for _, parts in exhibit.showing:
            parts += unit_note(selection)
    return frame.publish(page, exhibit)


def _fitting(selection: Selection) -> str:
    results = list(selection.results.values())
    own, *others = {view_of(result).figure_layout for result in results}
    view = selection.views[0]
    if own and not others:
        return own
    if _numeric_steps(selection):
        return "line"
    if any(entry.cell["label"] != "descriptive" for entry in selection.entries):
        crossed = [column for column in view.columns if column not in (RESULT, selection.driver)]
        return "grid" if len(results) == 1 and len(crossed) > 1 and len(view.finest) >= _GRID_FROM_CELLS else "forest"
    # Sums of different columns in one unit are parts of a whole. Means might as well be before and after.
    sums = {r["metric"]["column"] for r in results if r["settings"].get("stat") == "sum"}
    positive = all((entry.estimate or 0) >= 0 for entry in selection.entries)
    if len(sums) == len(results) > 1 and one_scale(selection) and positive and not selection.mixed_evidence:
        return "stacked"
    if len(results) == 1 and len(view.columns) > 1 and results[0]["quantity"] not in formats.SIGNED:
        arms = selection.levels(selection.arms[0]) if selection.arms else []
        exact = all(entry.cell["low"] is None for entry in view.entries)
        if len(arms) == 2 and exact and any(comes_first(results[0], arm) for arm in arms):
            return "before-after"
    return "bars"


def _numeric_steps(selection: Selection) -> str | None:
    for column in selection.whole.columns:
        steps = sum(level is not None for level in selection.levels(column))
        shared = all(column in columns_of(result) for result in selection.results.values())
        if shared and steps >= _CURVE_FROM_STEPS and numeric(selection, column):
            return column
    return None


def _varying(selection: Selection) -> list[str]:
    return [column for column in selection.columns if column in selection.whole.columns]


def _step(selection: Selection) -> str:
    varying = _varying(selection)
    if not varying:
        raise InputError("a line needs a column with several levels to run along", fix="Add one to the result's `by`.")
    by = [column for column in varying if column not in selection.arms]
    return selection.options.choice("x", varying) or _numeric_steps(selection) or (by or varying)[-1]


def _part(selection: Selection) -> str:
    varying = _varying(selection)
    if chosen := selection.options.choice("stack", varying):
        return chosen
    if len(selection.results) == 1 and not varying:
        raise InputError("there is only one part to stack", fix="Give several results, or one with arms.")
    return RESULT if len(selection.results) > 1 else varying[-1]
