"""A whole exhibit as one Plotly figure, whatever its layout, with its panels one under the other."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, get_args

from ..document.exhibits import (
    MIDDLE,
    Axis,
    Bar,
    Dot,
    Exhibit,
    KeyItem,
    Line,
    Mark,
    Panel,
    Plot,
    RowChart,
    Series,
    Style,
    Swatch,
    Table,
)
from ..document.text import Number, plain
from .plotly import Paint, plotly_figure
from .plotly import _colour as colour_of
from .plotly import _inert as inert

Json = dict[str, Any]
_ROW_PIXELS, _PLOT_PIXELS, _GAP_PIXELS, _TOP_PIXELS, _BOTTOM_PIXELS = 32, 340, 100, 110, 60
_HINTS = {"lower": " (lower is better)", "higher": " (higher is better)"}


class _Drawn(NamedTuple):
    """One panel, as if it were alone."""

    traces: list[Json]
    x: Json
    y: Json
    pixels: int
    shapes: Sequence[Json] = ()
    notes: Sequence[Json] = ()
    beside: Json | None = None
    """A second vertical axis, whose ticks are the rows' numbers."""


def exhibit_figure(exhibit: Exhibit, paint: Paint) -> Json:
    """Of its first view, which is the only one where there is no selector."""
    panels = exhibit.chart[0].panels
    drawn = [_drawn(panel, exhibit.key, paint) for panel in panels]
    height = sum(each.pixels for each in drawn) + _GAP_PIXELS * max(0, len(drawn) - 1) or _PLOT_PIXELS
    showing = " · ".join(exhibit.showing[0][1]) if exhibit.showing else ""
    layout: Json = {
        "title": {"text": inert(plain(*exhibit.caption)), "subtitle": {"text": inert(showing)}, "x": 0.01},
        "template": "none",
        "height": height + _TOP_PIXELS + _BOTTOM_PIXELS,
        "margin": {"t": _TOP_PIXELS, "b": _BOTTOM_PIXELS, "l": 20, "r": 20},
        "paper_bgcolor": paint("paper"),
        "plot_bgcolor": paint("paper"),
        "font": {"color": paint("ink")},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "barmode": "overlay",
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "shapes": [],
        "annotations": [],
    }
    data, listed, top = [], set(), float(height)
    for index, (panel, each) in enumerate(zip(panels, drawn, strict=True)):
        n = str(index + 1) if index else ""
        domain = [max(0, (top - each.pixels) / height), top / height]
        top -= each.pixels + _GAP_PIXELS
        layout[f"xaxis{n}"] = each.x | {"anchor": f"y{n}", "automargin": True}
        layout[f"yaxis{n}"] = each.y | {"anchor": f"x{n}", "domain": domain, "automargin": True}
        for trace in each.traces:
            is_new = bool(trace.get("showlegend")) and trace["name"] not in listed
            listed |= {trace["name"]} if is_new else set()
            data.append(trace | {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": is_new})
        if each.beside:
            other = len(drawn) + index + 1
            layout[f"yaxis{other}"] = each.beside | {"anchor": f"x{n}", "overlaying": f"y{n}", "matches": f"y{n}"}
            # An axis is drawn only if some trace uses it.
            data.append({"type": "scatter", "x": [None], "y": [None], "xaxis": f"x{n}", "yaxis": f"y{other}"})
            data[-1]["showlegend"] = False
        layout["shapes"] += [shape | {"xref": f"x{n}", "yref": f"y{n} domain"} for shape in each.shapes]
        layout["annotations"] += [note | {"xref": f"x{n}", "yref": f"y{n}"} for note in each.notes]
        if title := ": ".join(filter(None, (panel.title, plain(*panel.summary) if isinstance(panel, Plot) else ""))):
            place = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0, "y": 1, "yanchor": "bottom"}
            layout["annotations"].append(place | {"text": f"<b>{inert(title)}</b>", "showarrow": False})
    return {"data": data, "layout": layout | {"showlegend": bool(listed)}}


def _drawn(panel: Panel, key: Sequence[KeyItem], paint: Paint) -> _Drawn:
    if isinstance(panel, RowChart):
        return _rows(panel, key, paint)
    if isinstance(panel, Table):
        return _grid(panel, paint)
    figure = plotly_figure(panel, paint)
    layout = figure["layout"]
    return _Drawn(figure["data"], layout["xaxis"], layout["yaxis"], _PLOT_PIXELS, notes=layout.get("annotations", ()))


def _rows(chart: RowChart, key: Sequence[KeyItem], paint: Paint) -> _Drawn:
    """A plot whose vertical axis counts the rows downwards."""
    names: list[str] = []
    numbers: list[str] = []
    bars: dict[Style, list[tuple[int, Bar]]] = {}
    series: dict[str, list[Dot | Line]] = {}
    group = ""
    for row in chart.rows:
        if row.group != group:
            group = row.group
            names, numbers = [*names, f"<b>{inert(group)}</b>"], [*numbers, ""]
        # A row's interval is hidden along with its estimate.
        name = next(filter(None, (_name(mark, key) for mark in row.marks)), "")
        for mark in sorted(row.marks, key=lambda mark: isinstance(mark, Dot)):
            if isinstance(mark, Bar):
                bars.setdefault(mark.style, []).append((len(names), mark))
            else:
                series.setdefault(_name(mark, key) or name, []).append(_in_row(mark, len(names)))
        detail = plain(*row.detail)
        names.append(inert(row.name))
        numbers.append(inert(plain(*row.value) + f" ({detail})" * bool(detail)))

    axis = replace(chart.axis, title=chart.axis.title + _HINTS.get(chart.better or "", ""))
    plot = Plot(axis, Axis(len(names) - 0.5, -0.5, []), [Series(*each) for each in series.items()], upright_lines=True)
    figure = plotly_figure(plot, paint)
    traces = [_bars(own, _name(own[0][1], key), axis.scale, paint) for own in bars.values()] + figure["data"]
    x = figure["layout"]["xaxis"] | {"zeroline": not chart.reference}
    y = {"range": [len(names) - 0.5, -0.5], "tickvals": list(range(len(names))), "showgrid": False, "zeroline": False}
    beside = y | {"ticktext": numbers, "side": "right", "automargin": True, "tickfont": {"color": paint("muted")}}
    pixels = _ROW_PIXELS * max(3, len(names))
    return _Drawn(traces, x, y | {"ticktext": names}, pixels, list(_backdrop(chart, paint)), beside=beside)


def _in_row(mark: Dot | Line, row: int) -> Dot | Line:
    def down(y: float) -> float:
        return row + 0.7 * (y - MIDDLE) / 100

    if isinstance(mark, Dot):
        return mark._replace(y=down(mark.y))
    return mark._replace(places=[(x, down(y)) for x, y in mark.places])


def _name(mark: Mark, key: Sequence[KeyItem]) -> str:
    """Its words in the key, if it has any."""
    looks = set(mark.style) - {"part", "run"}
    items = (item for item in key if set(item.style) - set(get_args(Swatch)) - {"run"} == looks)
    return next((i.words for i in items if isinstance(mark, Line) == bool({"stroke", "upright"} & set(i.style))), "")


def _bars(bars: list[tuple[int, Bar]], name: str, scale: float, paint: Paint) -> Json:
    style = bars[0][1].style
    colour, is_hollow = colour_of(style, paint), "hollow" in style
    edge = {"color": colour if is_hollow else paint("paper"), "width": 1.5 if is_hollow else 1}
    return {
        "type": "bar",
        "name": inert(name),
        "legendgroup": name,
        "showlegend": bool(name),
        "orientation": "h",
        "y": [row for row, _ in bars],
        "base": [bar.start * scale for _, bar in bars],
        "x": [(bar.end - bar.start) * scale for _, bar in bars],
        "width": 0.6,
        "opacity": 0.4 if "pale" in style else 1,
        "marker": {"color": paint("paper") if is_hollow else colour, "line": edge},
        "hoverinfo": "text",
        "hovertext": ["<br>".join(map(inert, bar.tip.lines)) for _, bar in bars],
    }


def _backdrop(chart: RowChart, paint: Paint) -> Iterator[Json]:
    reference, margin = chart.reference * chart.axis.scale, (chart.margin or 0) * chart.axis.scale
    upright = {"y0": 0, "y1": 1, "layer": "below"}
    if margin:
        ends = {"x0": reference - margin, "x1": reference + margin}
        yield upright | ends | {"type": "rect", "fillcolor": paint("band"), "opacity": 1, "line": {"width": 0}}
    if reference:
        line = {"color": paint("muted"), "width": 1}
        yield upright | {"type": "line", "x0": reference, "x1": reference, "opacity": 1, "line": line}


def _grid(table: Table, paint: Paint) -> _Drawn:
    rows = [*table.rows, *table.last]
    heads = [head.name for head in table.heads if head.numeric]
    names = [", ".join(plain(*cell.text) for cell in row.cells if cell.kind == "head") for row in rows]
    cells = [[cell for cell in row.cells if cell.kind != "head"] for row in rows]
    texts = [[inert(plain(*cell.text)) for cell in own] for own in cells]
    labels = [[next((p.label for p in cell.text if isinstance(p, Number)), "") for cell in own] for own in cells]
    largest = max((abs(cell.value or 0) for own in cells for cell in own), default=0) or 1
    trace = {
        "type": "heatmap",
        "z": [[cell.value for cell in own] for own in cells],
        "text": [
            [f"<b>{text}</b>" if "marked" in cell.style else text for cell, text in zip(*own, strict=True)]
            for own in zip(cells, texts, strict=True)
        ],
        "texttemplate": "%{text}",
        "textfont": {"color": paint("ink")},
        "hoverinfo": "text",
        "hovertext": [
            [
                "<br>".join(filter(None, (inert(name), inert(head), *said)))
                for head, *said in zip(heads, *own, strict=True)
            ]
            for name, *own in zip(names, texts, labels, strict=True)
        ],
        # Only the pale half of each colour is reached, or the text would lose its contrast.
        "zmin": -2 * largest,
        "zmax": 2 * largest,
        "colorscale": [[0, paint("c2")], [0.5, paint("paper")], [1, paint("c1")]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    bare = {"showgrid": False, "zeroline": False}
    wrapped = ["<br>".join(map(inert, textwrap.wrap(head, 18))) for head in heads]
    x = bare | {"tickvals": list(range(len(heads))), "ticktext": wrapped}
    y = bare | {"tickvals": list(range(len(names))), "ticktext": list(map(inert, names)), "autorange": "reversed"}
    return _Drawn([trace], x, y, _ROW_PIXELS * max(3, len(rows)) + 60)
