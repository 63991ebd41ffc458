"""Charts with two axes: a curve over ordered steps, and a scatter plot with its correlation."""

from itertools import groupby
from statistics import StatisticsError, linear_regression

from corpus_tools.errors import InputError

from ..model import formats
from ..pages.markup import text
from ..results.view import interval_text
from . import marks
from .axes import PLAIN, Axis, axis_for, axis_title, with_unit
from .bars import common_title, one_scale
from .forest import forest, shared_axes
from .marks import Chart
from .notes import caution_signs, missing_points
from .selection import NUMBER, RESULT, Entry, Selection, grouped, heading

MOST_POINTS = 600
_POINTS_IN_ALL_PANELS = 4000
_MOST_NAMED_STEPS = 6
_DASHES = ("", " sp-dashed", " sp-dotted")


def numeric(selection: Selection, column: str) -> bool:
    """Whether the column's levels are distinct numbers that are shown as they are."""
    levels = [level for level in selection.levels(column) if level is not None]
    plain = all(NUMBER.fullmatch(level) and selection.name(column, level) == level for level in levels)
    return plain and len(set(map(float, levels))) == len(levels)


def _plane(x: Axis, y: Axis, titles: tuple[str, str], shapes: str, head: str, *, upright_lines: bool) -> str:
    backdrop = []
    for value, label in y.ticks:
        height = 100 - y.place(value)
        backdrop.append(marks.line(0, height, 100, height, "sp-gridline" if value else "sp-zero"))
        backdrop.append(marks.tick_label(0, height, label, "sp-beside"))
    if upright_lines:
        backdrop += [marks.line(x.place(value), 0, x.place(value), 100, "sp-gridline") for value, _ in x.ticks]
    # HTML, so that a bucket's long name can wrap. Each is a box as wide as the gap between ticks.
    gap = x.place(x.ticks[1][0]) - x.place(x.ticks[0][0]) if len(x.ticks) > 1 else 100
    steps = "".join(
        f'<bdi style="margin-left:{x.place(value) - gap / 2:.2f}%">{text(label)}</bdi>' for value, label in x.ticks
    )
    gutter = max((len(label) for _, label in y.ticks), default=1) + 1
    described = text(f"{titles[1]} against {titles[0]}. The table has the numbers.")
    return (
        f'<div class="sp-panel sp-plane" style="--sp-gutter:{gutter}ch"><div class="sp-panel-title">{head}</div>'
        f'<div class="sp-y-title"><bdi>{text(titles[1])}</bdi></div>'
        f'<div class="sp-plot" data-x="{x.span}" data-y="{y.span}" role="img" aria-label="{described}">'
        f'<svg class="sp-backdrop">{"".join(backdrop)}</svg><svg class="sp-marks">{shapes}</svg></div>'
        f'<div class="sp-steps" style="--sp-gap:{gap:.2f}%" aria-hidden="true">{steps}</div>'
        f'<div class="sp-axis-title"><bdi>{text(titles[0])}</bdi></div></div>'
    )


def _side_by_side(planes: list[str]) -> str:
    return f'<div class="sp-planes">{"".join(planes)}</div>' if len(planes) > 1 else "".join(planes)


def _steps(selection: Selection, column: str) -> tuple[Axis, dict[str, float]]:
    levels = [level for level in selection.levels(column) if level is not None]
    if numeric(selection, column):
        places = {level: float(level) for level in levels}
        axis = axis_for(places.values(), PLAIN, "level")
        whole = all(place.is_integer() for place in places.values())
        ticks = [(v, f"{v:.0f}" if whole and abs(v) < 5000 else label) for v, label in axis.ticks]
        return Axis(axis.low, axis.high, [t for t in ticks if not whole or t[0].is_integer()]), places
    every = -(-len(levels) // _MOST_NAMED_STEPS)
    ticks = [(float(index), selection.name(column, level)) for index, level in enumerate(levels)][::every]
    return Axis(-0.5, len(levels) - 0.5, ticks), {level: index for index, level in enumerate(levels)}


def line(selection: Selection, step: str) -> Chart:
    x, places = _steps(selection, step)
    entries = [entry for entry in selection.entries if step in entry.at and not entry.overall]
    axes = shared_axes(selection, entries, from_zero=True)
    varying = [column for column in selection.whole.columns if column != step]
    # One curve for each result if they share a scale, else for each arm; whatever is left gets a panel of its own.
    preferred = [RESULT] * one_scale(selection) + selection.arms + selection.columns[::-1]
    coloured = next((c for c in preferred if c in varying and len(selection.levels(c)) <= marks.SERIES), "")
    curves = selection.levels(coloured, entries) if coloured else [None]
    curves.sort(key=lambda level: level is not None)  # Pooled shows first, so it gets the plainest style.
    styles = {level: marks.series(index) for index, level in enumerate(curves)}
    dashes = {level: _DASHES[index % len(_DASHES)] for index, level in enumerate(curves)}
    bodies = []
    for view in selection.views:
        apart = [column for column in view.columns if column not in (step, coloured)]
        shown = selection.in_order((e for e in view.finest if step in e.at), [*apart, coloured or step])
        planes = []
        for panel in grouped(shown, apart).values():
            y, shapes = axes[panel[0].name], []
            for (level,), curve in grouped(panel, [coloured]).items():
                name = selection.name(RESULT, level) if coloured == RESULT else ""
                steps = sorted(((x.place(places[e.at[step]]), e) for e in curve), key=lambda pair: pair[0])
                shapes.append(_curve(steps, y, styles[level], dashes[level], name))
            titles = heading(step), common_title(selection) if coloured == RESULT else axis_title(panel[0].result)
            head = f"<bdi>{text(selection.label(panel[0], apart))}</bdi>" if apart else ""
            layers = "".join(shape[layer] for layer in (0, 1) for shape in shapes)
            planes.append(_plane(x, y, titles, layers, head, upright_lines=False))
        bodies.append(_side_by_side(planes))
    swatches = {level: f"sp-stroke {styles[level]}{dashes[level]}" for level in curves if coloured}
    key = [(swatch, selection.title(coloured, level)) for level, swatch in swatches.items()]
    chart = Chart(bodies, key + marks.label_key(entries))
    for view in selection.views if coloured == selection.driver else ():
        for level in swatches.keys() & set(selection.levels(coloured, view.entries)):
            chart.key_views.setdefault(swatches[level], []).extend(view.keys)
    return chart


def _curve(steps: list[tuple[float, Entry]], y: Axis, colour: str, dash: str, name: str) -> tuple[str, str]:
    """Its ribbons, and what goes over every curve's ribbons. A missing value leaves a gap."""

    def height(value: float | None) -> float:
        return round(100 - y.place(value or 0), 2)

    under, over = [], []
    for bounded, group in groupby(steps, lambda step: None not in (step[1].cell["low"], step[1].cell["high"])):
        run = [(x, height(entry.cell["low"]), height(entry.cell["high"])) for x, entry in group]
        if bounded and len(run) == 1:
            under.append(marks.line(run[0][0], run[0][1], run[0][0], run[0][2], f"{colour} sp-pale"))
        elif bounded:
            edge = [(x, low) for x, low, _ in run] + [(x, high) for x, _, high in reversed(run)]
            under.append(marks.path(edge, colour, closed=True))
    for known, group in groupby(steps, lambda step: step[1].estimate is not None):
        if known:
            points = [(x, height(entry.estimate), entry) for x, entry in group]
            radius = 4 if len(steps) <= 12 else 2.5
            over.append(marks.path((point[:2] for point in points), colour + dash))
            over += [marks.estimate_dot(x, top, entry, colour, radius, name) for x, top, entry in points]
    return "".join(under), "".join(over)


def scatter(selection: Selection) -> Chart:
    if any("x_metric" not in result for result in selection.results.values()):
        fix = "Declare one in study.yml, as {correlation: [X, Y]}."
        raise InputError("a scatter plot needs a correlation", fix=fix)
    if not any(entry.points for entry in selection.entries):
        chart = forest(selection)
        chart.notes += missing_points(selection)
        return chart
    axes = {}
    for name, result in selection.results.items():
        points = [point for entry in selection.entries if entry.name == name for point in entry.points or ()]
        x = axis_for((point.get("x") for point in points), result["x_metric"], "level")
        axes[name] = x, axis_for((point["value"] for point in points), result["metric"], "level")
    most = min(MOST_POINTS, max(20, _POINTS_IN_ALL_PANELS // len(selection.entries)))
    bodies = [
        _side_by_side([_cloud(selection, entry, view.columns, most, *axes[entry.name]) for entry in view.entries])
        for view in selection.views
    ]
    units = dict.fromkeys(" × ".join(result["unit"]) or "row" for result in selection.results.values())
    key = [(f"sp-round sp-run {marks.ACCENT}", f"One {', '.join(units).replace('_', ' ')}")]
    notes = [f"A panel draws at most {most} points, evenly spaced by rank. The line and the CSV use them all."]
    crowded = any(len(entry.points or ()) > most for entry in selection.entries)
    return Chart(
        bodies,
        [*key, (f"sp-stroke sp-dashed {marks.INK}", "Least-squares line")],
        notes * crowded + missing_points(selection),
    )


def _cloud(selection: Selection, entry: Entry, columns: list[str], most: int, x: Axis, y: Axis) -> str:
    result = entry.result
    metrics = result["x_metric"], result["metric"]
    known = sorted((p["x"], p["value"], p["name"]) for p in entry.points or () if "x" in p and p["value"] is not None)
    shapes = [_fitted_line([(x.place(across), 100 - y.place(up)) for across, up, _ in known])]
    for across, up, name in known[:: -(-len(known) // most) or 1]:
        values = zip(metrics, (across, up), strict=True)
        tip = marks.Tip([name, *(f"{m['label']}: {formats.amount(v, m, 'level')}" for m, v in values)], across)
        radius = 4.5 if len(known) <= 60 else 3
        shapes.append(marks.dot(x.place(across), round(100 - y.place(up), 2), f"{marks.ACCENT} sp-run", tip, radius))
    name = f"<bdi>{text(selection.label(entry, columns))}</bdi> " if columns else ""
    interval = text(interval_text(result, entry.cell) if entry.estimate is not None else "")
    head = f"{name}<span>r: {selection.number(entry)}{caution_signs(entry)} <small>{interval}</small></span>"
    across_title, up_title = (with_unit(metric["label"], metric, "level") for metric in metrics)
    return _plane(x, y, (across_title, up_title), "".join(shapes), head, upright_lines=True)


def _fitted_line(places: list[tuple[float, float]]) -> str:
    try:
        slope, intercept = linear_regression([x for x, _ in places], [y for _, y in places])
    except StatisticsError:
        return ""
    ends = []
    for x in (places[0][0], places[-1][0]):
        y = min(100.0, max(0.0, intercept + slope * x))
        ends += [round((y - intercept) / slope if y in (0, 100) and slope else x, 2), round(y, 2)]
    return marks.line(ends[0], ends[1], ends[2], ends[3], f"{marks.INK} sp-thin sp-dashed")
