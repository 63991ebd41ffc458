"""Charts of the two sides behind a number: every run as a dot, and before and after."""

from corpus_tools.errors import InputError

from ..model import formats
from ..model.result import Point, Quantity, Result
from ..pages.markup import text
from ..results.view import has_sides, view_of
from . import marks, rows
from .axes import Axis, axis_for, with_unit
from .bars import common_title, one_scale
from .forest import extent, forest, interval_shapes
from .marks import Chart
from .notes import caution_signs, missing_points
from .selection import RESULT, Entry, Selection, grouped

MOST_DOTS = 150
_GOLDEN = 0.618
_BEFORE, _AFTER = f"{marks.MUTED} sp-pale", marks.ACCENT


def comes_first(result: Result, arm: str | None) -> bool:
    """Whether an arm is plainly the "before" side, which natural order would put after "after"."""
    return arm is not None and (arm == result["baseline"] or arm.lower() in ("before", "baseline"))


def _level_text(result: Result, value: float, *, unit: bool = False) -> str:
    return formats.amount(value, result["metric"], "level", unit=unit)


def _baseline_name(result: Result) -> str:
    return formats.level_name(result, result["arm"] or "", result["baseline"] or "")


def _dots(points: list[Point], result: Result, quantity: Quantity, axis: Axis, colour: str) -> str:
    known = sorted((point["value"], point["name"]) for point in points if point["value"] is not None)
    if len(known) > MOST_DOTS:
        known = [known[round(index * (len(known) - 1) / (MOST_DOTS - 1))] for index in range(MOST_DOTS)]
    shapes = []
    for index, (value, name) in enumerate(known):
        # Spread by the golden ratio, so that neighbours in value are far apart in height.
        y = round(15 + 70 * ((0.5 + index * _GOLDEN) % 1))
        tip = marks.Tip([name, formats.amount(value, result["metric"], quantity)], value)
        shapes.append(marks.dot(axis.place(value), y, f"{colour} sp-run", tip, 4 if len(known) <= 12 else 3))
    return "".join(shapes)


def _values(entry: Entry) -> list[float | None]:
    return [point["value"] for point in entry.points or ()]


def dots(selection: Selection) -> Chart:
    results = selection.results.values()
    if any(view_of(r).points not in ("estimates", "sides") for r in results):
        raise InputError("dots need a contrast, a gate or a summary", fix='Use layout="forest" or "bars".')
    if len({has_sides(result) for result in results}) > 1:
        raise InputError("these results' dots are on different scales", fix="Give each a figure of its own.")
    if all(map(has_sides, results)):
        chart = _sides(selection)
    else:
        chart = forest(selection, _dots_and_interval, lambda entry: extent(entry) + _values(entry))
        if any(entry.points for entry in selection.entries):
            estimates = [(f"sp-round {marks.ACCENT}", ", ".join(dict.fromkeys(r["title"] for r in results)))]
            chart.key = [(f"sp-round sp-run {_BEFORE}", "Each value behind it"), *(chart.key or estimates)]
    chart.notes += missing_points(selection)
    if any(len(entry.points or ()) > MOST_DOTS for entry in selection.entries):
        chart.notes.append(f"A row draws at most {MOST_DOTS} dots, evenly spaced by rank. The CSV has them all.")
    return chart


def _dots_and_interval(entry: Entry, axis: Axis) -> str:
    points = _dots(entry.points or [], entry.result, entry.result["quantity"], axis, _BEFORE)
    return points + interval_shapes(entry, axis) if entry.estimate is not None else ""


def _level_axes(selection: Selection, *, points: bool) -> dict[str, Axis]:
    values: dict[str, list[float | None]] = {name: [] for name in selection.results}
    for entry in selection.entries:
        values[entry.name] += [entry.cell.get("arm_level"), entry.cell.get("baseline_level")]
        values[entry.name] += _values(entry) if points else []
    return {name: axis_for(values[name], r["metric"], "level", from_zero=True) for name, r in selection.results.items()}


def _level_panel(selection: Selection, name: str, axis: Axis, lines: list[rows.Row]) -> rows.Panel:
    metric = selection.results[name]["metric"]
    title = selection.name(RESULT, name) if len(selection.results) > 1 else ""
    return rows.Panel(axis, with_unit(metric["label"], metric, "level"), lines, title, better=metric["better"])


def _sides(selection: Selection) -> Chart:
    axes = _level_axes(selection, points=True)
    views = []
    for view in selection.views:
        outer = [column for column in view.columns if column not in (RESULT, *selection.arms)]
        panels = []
        for entries in grouped(selection.in_order(view.finest, [RESULT, *outer]), [RESULT]).values():
            name = entries[0].name
            lines = [
                _side(selection, entry, outer, axes[name], baseline=baseline)
                for arms in grouped(entries, outer).values()
                for entry, baseline in [(arms[0], True), *((arm, False) for arm in arms)]
            ]
            panels.append(_level_panel(selection, name, axes[name], lines))
        views.append(panels)
    kind = view_of(next(iter(selection.results.values())))
    key = [(f"sp-round sp-run {_AFTER}", f"One {kind.point_name}")] * any(e.points for e in selection.entries)
    return Chart(
        rows.draw(views), [*key, (f"sp-upright {marks.INK}", kind.side_statistic.capitalize())], intervals=False
    )


def _side(selection: Selection, entry: Entry, outer: list[str], axis: Axis, *, baseline: bool) -> rows.Row:
    result, cell = entry.result, entry.cell
    group = selection.label(entry, outer)
    name = _baseline_name(result) if baseline else selection.label(entry, [result["arm"] or ""])
    level = cell.get("baseline_level") if baseline else cell.get("arm_level")
    if level is None:
        return rows.Row(group, name, "", "no runs" if baseline else selection.number(entry))
    points = [point for point in entry.points or () if point.get("baseline", False) == baseline]
    shapes = _dots(points, result, "level", axis, marks.MUTED if baseline else _AFTER)
    shapes += marks.line(axis.place(level), 0, axis.place(level), 100, marks.INK)
    value = selection.page.number(entry.name, cell, _level_text(result, level), marker=False)
    if baseline:
        return rows.Row(group, name, shapes, value, "baseline")
    change = f"{selection.number(entry)}{caution_signs(entry)}, {marks.verdict_text(entry)}"
    return rows.Row(group, name, shapes, value, change)


def before_after(selection: Selection) -> Chart:
    if all(view_of(result).against_baseline for result in selection.results.values()):
        return _against_baseline(selection)
    side = RESULT if len(selection.results) > 1 else next(iter(selection.arms), RESULT)
    levels = selection.levels(side)
    if len(levels) != 2 or not one_scale(selection):
        fix = "Give it a contrast, two results with the same unit, or one result filtered to two arms."
        raise InputError("before and after needs exactly two sides on one scale", fix=fix)
    first = next(iter(selection.results.values()))
    levels.sort(key=lambda level: side == RESULT or not comes_first(first, level))
    shown = (entry.estimate for view in selection.views for entry in view.finest)
    axis = axis_for(shown, first["metric"], first["quantity"], from_zero=True)
    views = []
    for view in selection.views:
        columns = [column for column in view.columns if column != side]
        pairs = grouped(selection.in_order(view.finest, columns), columns).values()
        lines = [
            _pair(selection, [[e for e in p if e.at.get(side) == v] for v in levels], columns, axis) for p in pairs
        ]
        views.append([rows.Panel(axis, common_title(selection), lines, better=first["metric"]["better"])])
    key = [(f"sp-round {c}", selection.name(side, level)) for c, level in zip((_BEFORE, _AFTER), levels, strict=True)]
    return Chart(rows.draw(views), key, intervals=False)


def _pair(selection: Selection, sides: list[list[Entry]], columns: list[str], axis: Axis) -> rows.Row:
    drawn = [
        (axis.place(entry.estimate), entry, colour)
        for side, colour in zip(sides, (_BEFORE, _AFTER), strict=True)
        for entry in side
        if entry.estimate is not None
    ]
    shapes = marks.line(drawn[0][0], 50, drawn[1][0], 50, f"{_BEFORE} sp-thick") if len(drawn) == 2 else ""
    shapes += "".join(marks.estimate_dot(x, 50, entry, colour, 5 + (colour == _AFTER)) for x, entry, colour in drawn)
    value = " → ".join(selection.number(side[0]) if side else "no data" for side in sides)
    entry = (sides[0] or sides[1])[0]
    group, name = rows.place_of(selection, entry, columns) if columns else ("", entry.result["metric"]["label"])
    return rows.Row(group, name, shapes, value)


def _against_baseline(selection: Selection) -> Chart:
    axes = _level_axes(selection, points=False)
    views = []
    for view in selection.views:
        columns = [column for column in view.columns if column != RESULT]
        panels = []
        for entries in grouped(view.entries, [RESULT]).values():
            axis = axes[entries[0].name]
            lines = [_change(selection, entry, columns, axis) for entry in entries]
            panels.append(_level_panel(selection, entries[0].name, axis, lines))
        views.append(panels)
    baselines = dict.fromkeys(map(_baseline_name, selection.results.values()))
    after = marks.label_key(selection.entries, coloured=True) or [(f"sp-round {_AFTER}", "After")]
    return Chart(rows.draw(views), [(f"sp-upright {marks.INK}", ", ".join(baselines)), *after], intervals=False)


def _change(selection: Selection, entry: Entry, columns: list[str], axis: Axis) -> rows.Row:
    before, after = entry.cell.get("baseline_level"), entry.cell.get("arm_level")
    if before is None or after is None:
        return rows.estimate_row(selection, entry, columns, "")
    start, end, colour = axis.place(before), axis.place(after), marks.colour_of(entry)
    shapes = marks.line(start, 50, end, 50, f"{colour} sp-pale sp-thick") + marks.line(start, 22, start, 78, marks.INK)
    tip = marks.tip_of(entry)
    hollow = " sp-hollow" if entry.cell["label"] == "suggestive" else ""
    levels = f"{_level_text(entry.result, before)} → {_level_text(entry.result, after)}"
    shapes += marks.dot(end, 50, colour + hollow, marks.Tip([tip.lines[0], levels, *tip.lines[1:]], after, entry))
    row = rows.estimate_row(selection, entry, columns, shapes)
    row.detail = text(levels)
    return row
