"""A plot as a Plotly figure: plain data that plotly.js and `plotly.graph_objects.Figure` both take."""

import html
import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

from ..document.exhibits import COLOURS, Axis, Dot, Label, Line, Place, Plot, Style
from ..model.direction import isolated

Paint = Callable[[str], str]
"""Gives the colour for a style's colour, or for `paper`, `rule`."""


def plotly_figure(plot: Plot, paint: Paint) -> dict[str, Any]:
    """A series is a legend group, so its curve, its points and its ribbons are hidden together."""
    layers = [(series.name, series.behind) for series in plot.series] + [(s.name, s.marks) for s in plot.series]
    traces = []
    for name, marks in layers:
        group = {"type": "scatter", "name": inert(name), "legendgroup": name}
        traces += [group | _line(lines, plot, paint) for lines in _together(m for m in marks if isinstance(m, Line))]
        for style in dict.fromkeys(mark.style for mark in marks if isinstance(mark, Dot)):
            traces.append(group | _dots([m for m in marks if isinstance(m, Dot) and m.style == style], plot, paint))
    last = {trace["legendgroup"]: trace for trace in traces}
    for series, narrow in product(plot.series, (False, True)):
        if labels := [label for label in series.labels if label.narrow == narrow]:
            traces.append({"type": "scatter", "name": "", "legendgroup": series.name} | _labels(labels, plot, paint))
    layout = {
        "xaxis": _axis(plot.x, paint) | {"showgrid": plot.upright_lines, "zeroline": False},
        "yaxis": _axis(plot.y, paint),
        "paper_bgcolor": paint("paper"),
        "plot_bgcolor": paint("paper"),
        "font": {"color": paint("muted")},
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "bgcolor": paint("paper"), "font": {"color": paint("ink")}},
    }
    data = [trace | {"showlegend": bool(trace["name"]) and trace is last[trace["legendgroup"]]} for trace in traces]
    return {"data": data, "layout": layout}


def _axis(axis: Axis, paint: Paint) -> dict[str, Any]:
    ticks: dict[str, Any] = {"ticksuffix" if axis.sign in "%×" else "tickprefix": axis.sign, "nticks": 7}
    if axis.whole and axis.high - axis.low < ticks["nticks"]:
        ticks["dtick"] = 1
    if axis.has_names or axis.log:
        ticks = {
            "tickvals": [value * axis.scale for value, _ in axis.ticks],
            "ticktext": [inert(name) for _, name in axis.ticks],
        }
    ends = [axis.low * axis.scale, axis.high * axis.scale]
    return (
        ticks
        | ({"type": "log"} if axis.log else {})
        | {
            "title": {"text": inert(axis.title)},
            "range": list(map(math.log10, ends)) if axis.log else ends,
            "gridcolor": paint("rule"),
            "zerolinecolor": paint("muted"),
        }
    )


def _trace(places: Sequence[Place | None], style: Style, plot: Plot) -> dict[str, Any]:
    """None breaks a line."""
    x, y = ([at and axis.within(at[i]) * axis.scale for at in places] for i, axis in enumerate((plot.x, plot.y)))
    return {"x": x, "y": y, "opacity": 0.4 if "pale" in style else 0.75 if "run" in style else 1}


def colour_of(style: Style, paint: Paint) -> str:
    return paint(next(word for word in style if word in COLOURS))


def _together(lines: Iterable[Line]) -> list[list[Line]]:
    """Whiskers of one style share a trace, since Plotly is slow with hundreds."""
    groups: dict[object, list[Line]] = {}
    for index, line in enumerate(lines):
        is_whisker = "pale" in line.style or len(line.places) == 2
        groups.setdefault(line.style if is_whisker and not line.filled else index, []).append(line)
    return list(groups.values())


def _labels(labels: Sequence[Label], plot: Plot, paint: Paint) -> dict[str, Any]:
    """figures.js shows the narrow arrangement in place of the wide one where there is little room."""
    sides = [f"{('middle', 'top', 'bottom')[up]} {('center', 'right', 'left')[right]}" for *_, (right, up), _ in labels]
    return _trace([(label.x, label.y) for label in labels], (), plot) | {
        "mode": "markers+text",
        "marker": {"size": 5, "opacity": 0},
        "text": [inert(label.text) for label in labels],
        "textposition": sides,
        "textfont": {"color": paint("ink"), "size": 11},
        "hoverinfo": "skip",
        "meta": "narrow" if labels[0].narrow else "wide",
        "visible": not labels[0].narrow,
    }


def _line(lines: Sequence[Line], plot: Plot, paint: Paint) -> dict[str, Any]:
    line, places = lines[0], [place for each in lines for place in (None, *each.places)][1:]
    trace, colour = _trace(places, line.style, plot) | {"hoverinfo": "skip"}, colour_of(line.style, paint)
    if line.filled:
        return trace | {"mode": "none", "fill": "toself", "fillcolor": colour, "opacity": 0.15}
    dash = "6px,4px" if "dashed" in line.style else "2px,3px" if "dotted" in line.style else "solid"
    return trace | {
        "mode": "lines",
        "line": {"color": colour, "dash": dash, "width": 1.25 if "thin" in line.style else 2},
    }


def _dots(dots: Sequence[Dot], plot: Plot, paint: Paint) -> dict[str, Any]:
    style = dots[0].style
    colour, paper = colour_of(style, paint), paint("paper")
    edge = {"color": paper, "width": 0.75} if "run" in style else {"color": colour, "width": 1.5}
    return _trace([(dot.x, dot.y) for dot in dots], style, plot) | {
        "mode": "markers",
        "marker": {"color": paper if "hollow" in style else colour, "size": 2 * dots[0].radius, "line": edge},
        "hoverinfo": "text",
        "hovertext": [
            "<br>".join(inert(row) for line in dot.tip.lines for row in textwrap.wrap(line, 32)) for dot in dots
        ],
        "customdata": [dot.tip.cell for dot in dots],
    }


def inert(text: str) -> str:
    """Plotly reads its own markup in a label, and in a notebook it takes what two dollars enclose for TeX."""
    text = html.escape(isolated(text), quote=False)
    return text.replace("$", "&#36;") if text.count("$") > 1 else text
