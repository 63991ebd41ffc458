"""A plot as a Plotly figure: plain data that plotly.js and `plotly.graph_objects.Figure` both take."""

import html
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from ..document.exhibits import COLOURS, Axis, Dot, Line, Plot, Style

Paint = Callable[[str], str]
"""Gives the colour for a style's colour, or for `paper`, `rule`."""


def plotly_figure(plot: Plot, paint: Paint) -> dict[str, Any]:
    """A series is a legend group, so its curve, its points and its ribbons are hidden together."""
    layers = [(series.name, series.behind) for series in plot.series] + [(s.name, s.marks) for s in plot.series]
    traces = []
    for name, marks in layers:
        group = {"type": "scatter", "name": _inert(name), "legendgroup": name}
        traces += [group | _line(mark, plot, paint) for mark in marks if isinstance(mark, Line)]
        for style in dict.fromkeys(mark.style for mark in marks if isinstance(mark, Dot)):
            traces.append(group | _dots([m for m in marks if isinstance(m, Dot) and m.style == style], plot, paint))
    last = {trace["legendgroup"]: trace for trace in traces}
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
    if axis.has_names:
        ticks = {"tickvals": [value for value, _ in axis.ticks], "ticktext": [_inert(name) for _, name in axis.ticks]}
    return ticks | {
        "title": {"text": _inert(axis.title)},
        "range": [axis.low * axis.scale, axis.high * axis.scale],
        "gridcolor": paint("rule"),
        "zerolinecolor": paint("muted"),
    }


def _trace(places: Sequence[tuple[float, float]], style: Style, plot: Plot) -> dict[str, Any]:
    x, y = [x * plot.x.scale for x, _ in places], [y * plot.y.scale for _, y in places]
    return {"x": x, "y": y, "opacity": 0.4 if "pale" in style else 0.75 if "run" in style else 1}


def _colour(style: Style, paint: Paint) -> str:
    return paint(next(word for word in style if word in COLOURS))


def _line(line: Line, plot: Plot, paint: Paint) -> dict[str, Any]:
    trace, colour = _trace(line.places, line.style, plot) | {"hoverinfo": "skip"}, _colour(line.style, paint)
    if line.filled:
        return trace | {"mode": "none", "fill": "toself", "fillcolor": colour, "opacity": 0.15}
    dash = "6px,4px" if "dashed" in line.style else "2px,3px" if "dotted" in line.style else "solid"
    return trace | {
        "mode": "lines",
        "line": {"color": colour, "dash": dash, "width": 1.25 if "thin" in line.style else 2},
    }


def _dots(dots: Sequence[Dot], plot: Plot, paint: Paint) -> dict[str, Any]:
    style = dots[0].style
    colour, paper = _colour(style, paint), paint("paper")
    edge = {"color": paper, "width": 0.75} if "run" in style else {"color": colour, "width": 1.5}
    return _trace([(dot.x, dot.y) for dot in dots], style, plot) | {
        "mode": "markers",
        "marker": {"color": paper if "hollow" in style else colour, "size": 2 * dots[0].radius, "line": edge},
        "hoverinfo": "text",
        "hovertext": [
            "<br>".join(_inert(row) for line in dot.tip.lines for row in textwrap.wrap(line, 32)) for dot in dots
        ],
        "customdata": [dot.tip.cell for dot in dots],
    }


def _inert(text: str) -> str:
    """Plotly reads its own markup in a label."""
    return html.escape(text, quote=False)
