"""`figure(result, …)`: chooses a layout that fits the results, unless the author names one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from corpus_tools.errors import InputError

from ...model import formats
from ...model.result import columns_of
from ...results.view import view_of
from ..exhibits import Exhibit, KeyItem
from ..tree import Document
from . import boards, marks
from .bars import bars, stacked
from .curves import curve, means_table, own_log
from .entries import RESULT
from .forest import forest
from .frame import framed
from .frontier import frontier, frontier_scope
from .logarithmic import logarithmic, wanted
from .long_tables import long_table, points_table
from .marks import Chart
from .matrix import matrix
from .pivots import grid
from .plots import line, numeric, scatter
from .runs import before_after, comes_first, dots
from .scope import Scope, options_for

LAYOUTS = {
    "forest": (),
    "grid": ("columns",),
    "bars": (),
    "stacked": ("stack", "share"),
    "line": ("x",),
    "scatter": (),
    "dots": (),
    "before-after": (),
    "ranks": (),
    "matrix": (),
    "frontier": (),
    "curve": (),
}
"""Each layout, with the options that only it takes."""
_CHARTS: dict[str, Callable[[Scope], Chart]] = {
    "forest": forest,
    "grid": grid,
    "bars": bars,
    "scatter": scatter,
    "dots": dots,
    "before-after": before_after,
    "ranks": partial(boards.leaderboard, drawn=True),
    "matrix": matrix,
    "frontier": frontier,
    "curve": curve,
}
_CURVE_FROM_STEPS = 5
_GRID_FROM_CELLS = 13


def figure(page: Document, names: Sequence[str], /, **keywords: Any) -> Exhibit:
    options = options_for(page, names, keywords, ["log", *(option for own in LAYOUTS.values() for option in own)])
    scope = Scope(page, names, options, axis=options.text("columns"))
    layout = options.layout(LAYOUTS) or _fitting(scope)
    for entry in scope.entries:
        if isinstance(entry.cell["estimate"], str):
            raise InputError(f"the result {entry.name!r} holds text, which cannot be drawn", fix="Use table(…).")
    if layout in ("ranks", "matrix", "frontier"):
        scope = frontier_scope(scope) if layout == "frontier" else boards.ranked(scope, layout)
    if not scope.entries:
        chart = Chart([[]])
    elif layout in _CHARTS:
        chart = _CHARTS[layout](scope)
    else:
        axis = _step(scope) if layout == "line" else _part(scope)
        scope = Scope(page, names, options, axis)
        chart = (line if layout == "line" else stacked)(scope, axis)
    logarithmic(chart, wanted(options, own_log(scope) if layout == "curve" else ""))
    if layout in ("forest", "bars", "dots", "line", "ranks"):
        chart.key += _tested_against(scope, upright=layout != "line")
    if layout in ("ranks", "matrix") and scope.entries:
        # A leaderboard is a table already, and it is a matrix's.
        tables = boards.shared_panes(scope, boards.leaderboard(scope, drawn=False).panels) if layout == "matrix" else []
        exhibit = framed(scope, layout, tables, chart)
        if layout == "matrix":
            exhibit.caption = options.caption(f"{page.ranking(names[0]).differences['title']}, for every pair")
        exhibit.chart = boards.shared_panes(scope, chart.panels)
        return exhibit
    exhibit = framed(scope, layout, long_table(scope), chart)
    if layout == "curve" and scope.entries:
        means, exhibit.sheets["-curve"] = means_table(scope)
        exhibit.tables.append(means)
    if layout in ("scatter", "dots") and any(entry.points for entry in scope.entries):
        points, exhibit.sheets["-points"] = points_table(scope)
        exhibit.tables.append(points)
    return exhibit


def _tested_against(scope: Scope, *, upright: bool) -> list[KeyItem]:
    numbers = {formats.value_text(r, r["against"], signed=False): 0 for r in scope.results.values() if r.get("against")}
    return [KeyItem(("upright" if upright else "stroke", "muted"), f"Tested against {', '.join(numbers)}")] * bool(
        numbers
    )


def _fitting(scope: Scope) -> str:
    results = list(scope.results.values())
    own, *others = {view_of(result).figure_layout for result in results}
    view = scope.views[0]
    if own and not others:
        return own
    steps, compared = _numeric_steps(scope), scope.first.get("compare")
    if boards.suits(scope) and (steps in (None, compared) or len(scope.levels(compared or "")) > len(marks.SERIES)):
        return "ranks"
    if steps:
        return "line"
    if wanted(scope.options):
        return "forest"
    if any(entry.cell["label"] != "descriptive" for entry in scope.entries):
        crossed = [column for column in view.columns if column not in (RESULT, scope.driver)]
        return "grid" if len(results) == 1 and len(crossed) > 1 and len(view.finest) >= _GRID_FROM_CELLS else "forest"
    # Sums of different columns in one unit are parts of a whole. Means might as well be before and after.
    sums = {r["metric"]["column"] for r in results if r["settings"].get("stat") == "sum"}
    positive = all((entry.estimate or 0) >= 0 for entry in scope.entries)
    if len(sums) == len(results) > 1 and scope.on_one_scale and positive and not scope.mixed_evidence:
        return "stacked"
    if len(results) == 1 and len(view.columns) > 1 and results[0]["quantity"] not in formats.SIGNED:
        arms = scope.levels(scope.arms[0]) if scope.arms else []
        exact = all(entry.cell["low"] is None for entry in view.entries)
        if len(arms) == 2 and exact and any(comes_first(results[0], arm) for arm in arms):
            return "before-after"
    return "bars"


def _numeric_steps(scope: Scope) -> str | None:
    for column in scope.whole.columns:
        steps = len(scope.own_levels(column))
        shared = all(column in columns_of(result) for result in scope.results.values())
        fewest = 2 if column in scope.first.get("made", ()) else _CURVE_FROM_STEPS
        if shared and steps >= fewest and numeric(scope, column):
            return column
    return None


def _varying(scope: Scope) -> list[str]:
    return [column for column in scope.columns if column in scope.whole.columns]


def _step(scope: Scope) -> str:
    varying = _varying(scope)
    if not varying:
        raise InputError("a line needs a column with several levels to run along", fix="Add one to the result's `by`.")
    by = [column for column in varying if column not in scope.arms]
    return scope.options.choice("x", varying) or _numeric_steps(scope) or (by or varying)[-1]


def _part(scope: Scope) -> str:
    varying = _varying(scope)
    if chosen := scope.options.choice("stack", varying):
        return chosen
    if len(scope.results) == 1 and not varying:
        raise InputError("there is only one part to stack", fix="Give several results, or one with arms.")
    return RESULT if len(scope.results) > 1 else varying[-1]
