"""What stands for an author's Plotly figure where no script runs: a plain redrawing, its numbers, and a description."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from ...model.excerpt import level_of
from ..exhibits import Axis, Dot, Head, KeyItem, Line, Pane, Plot, Series, Style, Table, TableCell, TableRow, Tip
from ..own_figure import OwnFigure
from .axes import PLAIN, axis_for
from .logarithmic import log_axis
from .marks import series
from .plotly_files import Json, part

_MOST_POINTS = 3000
_MOST_NAMES = 24
_MOST_PANELS = 6
_MOST_ROWS = 30
_MOST_SAID = 8
_COLUMNS = ("x", "y", "z", "r", "theta", "a", "b", "c", "labels", "parents", "values", "open", "high", "low", "close")
_COLUMNS_OF_A_BOX = ("lowerfence", "q1", "median", "q3", "upperfence")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?")


def words(value: Any) -> str:
    """Plotly's markup as plain text."""
    text = re.sub(r"<br ?/?>", " ", level_of(value) or "", flags=re.IGNORECASE)
    return html.unescape(re.sub(r"<[^<>]*>", "", text)).strip()


def title_of(record: Json) -> str:
    return words(part(part(record, "title"), "text", str) or part(record, "title", str))


def add_stills(exhibit: OwnFigure, figure: Json) -> None:
    layout, traces = figure["layout"], [trace for trace in figure["data"] if trace.get("visible") is not False]
    names = [_name(trace, place) for place, trace in enumerate(traces)]
    x, y = (title_of(part(layout, axis)) for axis in ("xaxis", "yaxis"))
    kinds = " and ".join(dict.fromkeys(map(_kind, traces)))
    listed = list(dict.fromkeys(names))
    shown = ", ".join(listed[:_MOST_SAID]) + f" and {len(listed) - _MOST_SAID} more" * (len(listed) > _MOST_SAID)
    exhibit.alt = (
        f"{kinds.capitalize()} chart{f' of {y} against {x}' * bool(x and y)}{f': {shown}' * (len(listed) > 1)}."
    )
    _add_numbers(exhibit, traces, names, {"x": x, "y": y})
    shown_at_first = [
        (trace, name) for trace, name in zip(traces, names, strict=True) if trace.get("visible", True) is True
    ]
    styles = {name: series(place) for place, name in enumerate(listed)}
    if plots := _plots(shown_at_first, layout, styles):
        exhibit.chart = [Pane((), plots)]
        exhibit.key = [KeyItem(styles[name], name) for name in {name: 0 for _, name in shown_at_first}] * (
            len(listed) > 1
        )


def _name(trace: Json, place: int) -> str:
    return words(trace.get("name")) or f"Trace {place + 1}"


def _mode(trace: Json) -> str:
    return str(part(trace, "mode", str) or ("lines+markers" if len(part(trace, "y", list)) < 20 else "lines"))


def _kind(trace: Json) -> str:
    kind = str(trace["type"]).removesuffix("gl")
    return "line" if kind == "scatter" and "lines" in _mode(trace) else kind


def _columns(trace: Json) -> dict[str, list[Any]]:
    if trace["type"] == "table":
        heads = map(words, part(part(trace, "header"), "values", list))
        cells = (each if isinstance(each, list) else [each] for each in part(part(trace, "cells"), "values", list))
        return {head or f"Column {n}": own or [] for n, (head, own) in enumerate(zip_longest(heads, cells), 1)}
    if dimensions := part(trace, "dimensions", list):
        return {words(part(each, "label", str)): part(each, "values", list) for each in dimensions}
    if link := part(trace, "link"):
        nodes = dict(enumerate(part(part(trace, "node"), "label", list)))
        ends = {end: [nodes.get(n, n) for n in part(link, end, list) if _is_number(n)] for end in ("source", "target")}
        return ends | {"value": part(link, "value", list)}
    columns = {key: own for key in (*_COLUMNS, *_COLUMNS_OF_A_BOX) if (own := part(trace, key, list))}
    if columns.get("z") and all(isinstance(row, list) for row in columns["z"]):
        xs, ys = (dict(enumerate(columns.get(key, ()))) for key in "xy")
        grid = [(xs.get(i, i), ys.get(j, j), z) for j, row in enumerate(columns["z"]) for i, z in enumerate(row)]
        return {key: [cell[place] for cell in grid] for place, key in enumerate("xyz")}
    errors = {f"{key} error": part(part(trace, f"error_{key}"), "array", list) for key in "xy"}
    columns |= {key: own for key, own in errors.items() if own}
    return columns or ({"value": [trace["value"]]} if "value" in trace else {})


def _add_numbers(exhibit: OwnFigure, traces: list[Json], names: list[str], titles: dict[str, str]) -> None:
    every = list(map(_columns, traces))
    keys, several = list({key: 0 for columns in every for key in columns}), len(traces) > 1
    rows = [
        [name] * several + [value if value is None or _is_number(value) else words(value) for value in row]
        for name, columns in zip(names, every, strict=True)
        for row in zip_longest(*(columns.get(key, ()) for key in keys))
    ]
    if not rows:
        return
    # With several pairs of axes, the first pair's titles do not speak for the rest.
    is_one_plot = len({(str(trace.get("xaxis", "x")), str(trace.get("yaxis", "y"))) for trace in traces}) == 1
    heads = ["Series"] * several + [(is_one_plot and titles.get(key)) or key for key in keys]
    exhibit.sheets[""] = heads, rows
    first = rows[:_MOST_ROWS]
    top = [Head(head, any(_is_number(row[place]) for row in first)) for place, head in enumerate(heads)]
    note = f"The first {_MOST_ROWS} of {len(rows):,} rows. The CSV has them all." * (len(rows) > _MOST_ROWS)
    exhibit.tables = [Pane((), [Table(top, [TableRow(list(map(_cell, row))) for row in first], note=note)])]


def _cell(value: Any) -> TableCell:
    if _is_number(value):
        return TableCell([f"{value:.6g}".replace("-", "−", value < 0)], "number", value)
    return TableCell(["–" if value is None else value])


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


class _Undrawable(Exception):
    """A redrawing would not be true to the figure."""


def _plots(traces: Sequence[tuple[Json, str]], layout: Json, styles: dict[str, Style]) -> list[Plot]:
    """Of lines, points and bars. Anything else has only its numbers."""
    panels: dict[tuple[str, str], list[tuple[Json, str]]] = defaultdict(list)
    for trace, name in traces:
        panels[str(trace.get("xaxis", "x")), str(trace.get("yaxis", "y"))].append((trace, name))
    is_plain = all(
        trace["type"] in ("scatter", "scattergl", "bar") and not trace.keys() & {"stackgroup", "base", "x0", "y0"}
        for trace, _ in traces
    )
    points = sum(max(len(part(trace, key, list)) for key in "xy") for trace, _ in traces)
    if not is_plain or not 0 < points <= _MOST_POINTS or len(panels) > _MOST_PANELS or layout.get("barnorm"):
        return []
    try:
        plots = [_plot(own, axes, layout, styles) for axes, own in panels.items()]
    except (_Undrawable, ArithmeticError, ValueError):
        return []
    # Plotly names a panel in an annotation above it.
    headings = [a for a in part(layout, "annotations", list) if part(a, "xref", str) == part(a, "yref", str) == "paper"]
    for plot, (x, y) in zip(plots, panels, strict=True) if len(plots) > 1 else ():
        plot.title = next((words(a.get("text")) for a in headings if _is_over(a, layout, x, y)), "")
    return plots


def _is_over(annotation: Json, layout: Json, *axes: str) -> bool:
    for axis in axes:
        domain = part(part(layout, f"{axis[:1]}axis{axis[1:]}"), "domain", list) or [0, 1]
        ends: list[Any] = [domain[0], annotation.get(axis[:1]), domain[-1]]
        if not all(map(_is_number, ends)) or ends != sorted(ends):
            return False
    return True


class _Scale:
    """Places an axis's values, which may be numbers, days or names."""

    def __init__(self, settings: Json, values: list[Any]) -> None:
        known = [value for value in values if value is not None]
        self._settings, kind = settings, settings.get("type")
        self._is_log = kind == "log"
        self._is_days = kind != "category" and all(isinstance(v, str) and _DAY.fullmatch(v) for v in known)
        self._names: dict[str, int] = {}
        if not known or any(isinstance(value, list | dict) for value in known):
            raise _Undrawable
        if kind == "category" or not (self._is_days or all(map(_is_number, known))):
            order = dict.fromkeys(map(words, [*part(settings, "categoryarray", list), *known]))
            self._names = {name: place for place, name in enumerate(order)}
        if len(self._names) > _MOST_NAMES or (kind == "date" and not self._is_days):
            raise _Undrawable

    def place(self, value: Any) -> float | None:
        if value is None or self._names:
            return None if value is None else self._names[words(value)]
        if self._is_days:
            return datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp()
        return None if self._is_log and value <= 0 else float(value)

    def axis(self, places: list[float]) -> Axis:
        title = title_of(self._settings)
        if self._names:
            ticks = [(float(place), name) for name, place in self._names.items()]
            return Axis(-0.6, len(ticks) - 0.4, ticks, title, has_names=True)
        is_share = "%" in part(self._settings, "tickformat", str)
        axis = axis_for(places, {**PLAIN, "unit": "proportion" if is_share else None}, "level").retitled(title)
        if self._is_days:
            shape = "%Y-%m-%d" + " %H:%M" * (axis.high - axis.low < 4 * 86_400)
            times = sorted({min(places), (min(places) + max(places)) / 2, max(places)})
            return Axis(axis.low, axis.high, [(t, f"{datetime.fromtimestamp(t, UTC):{shape}}") for t in times], title)
        return log_axis(axis, places) if self._is_log else axis


def _values(trace: Json, key: str) -> list[Any]:
    return list(part(trace, key, list) or range(len(part(trace, "y" if key == "x" else "x", list))))


def _plot(traces: list[tuple[Json, str]], axes: tuple[str, str], layout: Json, styles: dict[str, Style]) -> Plot:
    settings = [part(layout, f"{axis[:1]}axis{axis[1:]}") for axis in axes]
    # Panels that share an axis have its title only once.
    settings = [
        part(layout, f"{k}axis") | own if "matches" in own else own for k, own in zip("xy", settings, strict=True)
    ]
    x, y = (_Scale(own, [v for t, _ in traces for v in _values(t, k)]) for k, own in zip("xy", settings, strict=True))
    placed = [list(zip(map(x.place, _values(t, "x")), map(y.place, _values(t, "y")), strict=False)) for t, _ in traces]
    bars = _Bars([(t, points) for (t, _), points in zip(traces, placed, strict=True) if t["type"] == "bar"], layout)
    drawn = []
    for (trace, name), points in zip(traces, placed, strict=True):
        marks = (
            bars.marks(trace, points, styles[name]) if trace["type"] == "bar" else _marks(trace, points, styles[name])
        )
        drawn.append(Series(name, list(marks)))
    every = [p for own in drawn for m in own.marks for p in (m.places if isinstance(m, Line) else [(m.x, m.y)])]
    return Plot(x.axis([place[0] for place in every]), y.axis([place[1] for place in every]), drawn)


Points = list[tuple[float | None, float | None]]


def _marks(trace: Json, points: Points, style: Style) -> Iterator[Dot | Line]:
    mode, stretches = _mode(trace), [list[tuple[float, float]]()]
    steps = part(part(trace, "line"), "shape", str)
    for place, (x, y) in enumerate(points):
        if x is None or y is None:
            stretches += [[]] * (not trace.get("connectgaps"))
            continue
        if stretches[-1] and steps in ("hv", "vh"):
            stretches[-1].append((x, stretches[-1][-1][1]) if steps == "hv" else (stretches[-1][-1][0], y))
        stretches[-1].append((x, y))
        yield from _errors(trace, place, x, y, style)
        if "markers" in mode:
            yield Dot(x, y, style, Tip([]), 3)
    if "lines" in mode:
        is_band = trace.get("fill") == "toself"
        yield from (Line(places, style, is_band and len(places) > 2) for places in stretches if len(places) > 1)


def _errors(trace: Json, place: int, x: float, y: float, style: Style) -> Iterator[Line]:
    for key, (dx, dy) in (("error_x", (1, 0)), ("error_y", (0, 1))):
        error = part(trace, key)
        plus = part(error, "array", list)[place : place + 1]
        minus = part(error, "arrayminus", list)[place : place + 1] or plus
        if plus and all(map(_is_number, (*plus, *minus))):
            yield Line([(x - dx * minus[0], y - dy * minus[0]), (x + dx * plus[0], y + dy * plus[0])], (*style, "thin"))


class _Bars:
    def __init__(self, traces: list[tuple[Json, Points]], layout: Json) -> None:
        self._mode = layout.get("barmode", "group")
        self._slots = len(traces) if self._mode == "group" else 1
        self._drawn, self._tops = 0, defaultdict[tuple[object, ...], float](float)
        at = sorted({v for trace, points in traces for p in points if (v := p[_lies(trace)]) is not None})
        self._room = 0.8 * min((b - a for a, b in zip(at, at[1:], strict=False)), default=1)  # noqa: RUF007

    def marks(self, trace: Json, points: Points, style: Style) -> Iterator[Dot | Line]:
        slot, width, lies = self._drawn % self._slots, self._room / self._slots, _lies(trace)
        self._drawn += 1
        for place, point in enumerate(points):
            at, size = point[lies], point[not lies]
            if at is None or size is None:
                continue
            pile = (at, size < 0 and self._mode != "stack", self._drawn * (self._mode in ("group", "overlay")))
            start, left = self._tops[pile], at - self._room / 2 + slot * width
            end = self._tops[pile] = start + size
            corners = [(left, start), (left, end), (left + width, end), (left + width, start)]
            yield Line([(b, a) if lies else (a, b) for a, b in corners], (*style, "part"), filled=True)
            middle = left + width / 2
            yield from _errors(trace, place, *((end, middle) if lies else (middle, end)), ("ink",))


def _lies(trace: Json) -> bool:
    return bool(trace.get("orientation", "v" if "y" in trace else "h") == "h")
