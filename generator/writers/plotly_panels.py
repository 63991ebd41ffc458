"""Each kind of panel as Plotly's traces and axes."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple, get_args

from ..document.exhibits import (
    MIDDLE,
    Axis,
    Bar,
    Board,
    Dot,
    KeyItem,
    Line,
    Mark,
    Matrix,
    Panel,
    Plot,
    Row,
    RowChart,
    Series,
    Style,
    Swatch,
    Table,
)
from ..document.text import Number, plain
from ..model import formats
from .plotly import Paint, colour_of, inert, plotly_figure

Json = dict[str, Any]
PLOT_PIXELS = 340
_ROW_PIXELS = 30
_MOST_SQUARES_WITH_NUMBERS = 10
_HINTS = {"lower": " (lower is better)", "higher": " (higher is better)"}


class Drawn(NamedTuple):
    """One panel, as if it were alone."""

    traces: list[Json]
    x: Json
    y: Json
    pixels: int
    shapes: Sequence[Json] = ()
    beside: Json | None = None
    """A second vertical axis, whose ticks are the rows' numbers."""


def drawn(panel: Panel, key: Sequence[KeyItem], paint: Paint) -> Drawn:
    if isinstance(panel, RowChart | Board):
        return _rows(_as_rows(panel) if isinstance(panel, Board) else panel, key, paint)
    if isinstance(panel, Plot):
        return _plot(panel, paint)
    return _matrix(panel, paint) if isinstance(panel, Matrix) else _grid(panel, paint)


def _plot(plot: Plot, paint: Paint) -> Drawn:
    """What a page lists under the plot, such as a curve's slope, goes in the legend."""
    figure = plotly_figure(plot, paint)
    traces = [trace for trace in figure["data"] if trace.get("meta") != "narrow"]
    for line in (line for line in plot.legend if not line.narrow):
        words = inert(": ".join(filter(None, (line.name, plain(*line.text)))))
        if own := [trace for trace in traces if trace["showlegend"] and trace["name"] == inert(line.name)]:
            own[0]["name"] = words
        else:
            nothing = {"type": "scatter", "x": [None], "y": [None], "mode": "none"}
            traces.append(nothing | {"name": words, "showlegend": True})
    return Drawn(traces, figure["layout"]["xaxis"], figure["layout"]["yaxis"], PLOT_PIXELS)


def _as_rows(board: Board) -> RowChart:
    assert board.axis
    rows = []
    for row in board.rows:
        name, ranks = row.name, ""
        if row.ranks:
            rank, low, high = row.ranks
            name, ranks = f"{rank}. {name}", f"rank {low} to {high}" if high > low else f"rank {low}"
        value, *others = (plain(*[p for p in own.text if isinstance(p, Number)] or own.text) for own in row.scores)
        beside = [f"{head.name}: {text}" for head, text in zip(board.heads[1:], others, strict=True)]
        rows.append(Row("", name, row.marks, [value], ["; ".join(filter(None, (ranks, *beside)))]))
    return RowChart(
        replace(board.axis, title=board.heads[0].name), rows, better=board.heads[0].better, reference=board.reference
    )


def _rows(chart: RowChart, key: Sequence[KeyItem], paint: Paint) -> Drawn:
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
    return Drawn(traces, x, y | {"ticktext": names}, pixels, list(_backdrop(chart, paint)), beside=beside)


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


class _Square(NamedTuple):
    shade: float | None
    """Its colour follows this, from the second series' through none to the first's."""
    text: str = ""
    strong: bool = False
    tip: str = ""


def _grid(table: Table, paint: Paint) -> Drawn:
    rows = [*table.rows, *table.last]
    names = [", ".join(plain(*cell.text) for cell in row.cells if cell.kind == "head") for row in rows]
    squares = [
        [
            _Square(cell.value, text, "marked" in cell.style, ", ".join([text, *labels]))
            for cell in row.cells
            if cell.kind != "head"
            for text, labels in [(plain(*cell.text), [part.label for part in cell.text if isinstance(part, Number)])]
        ]
        for row in rows
    ]
    return _heatmap(names, [head.name for head in table.heads if head.numeric], squares, paint)


def _matrix(matrix: Matrix, paint: Paint) -> Drawn:
    family, strengths = matrix.family, matrix.strengths()
    differences, count = family.ranking.differences, len(family.cells)
    squares = [[_Square(None)] * count for _ in family.cells]
    for y, x in (place for place in product(range(count), repeat=2) if place[0] != place[1]):
        pair = family.ranking.pair(family.cells[y], family.cells[x])
        text = formats.estimate_text(differences, pair, unit=False) * (count <= _MOST_SQUARES_WITH_NUMBERS)
        span = formats.range_text(differences, pair)
        tip = ", ".join([formats.estimate_text(differences, pair) + f" ({span})" * bool(span), pair["label"]])
        squares[y][x] = _Square(strengths[y][x], text, bool(family.standings[y][x]), tip)
    names = [f"{place}. {name}" for place, name in enumerate(family.names, 1)]
    own = _heatmap(names, names, squares, paint)
    return own._replace(
        x=own.x | {"ticktext": [str(place + 1) for place in range(count)], "title": {"text": "Row less column"}}
    )


def _heatmap(names: Sequence[str], heads: Sequence[str], squares: Sequence[Sequence[_Square]], paint: Paint) -> Drawn:
    largest = max((abs(square.shade or 0) for row in squares for square in row), default=0) or 1
    trace = {
        "type": "heatmap",
        "z": [[square.shade for square in row] for row in squares],
        "text": [[f"<b>{inert(s.text)}</b>" if s.strong else inert(s.text) for s in row] for row in squares],
        "texttemplate": "%{text}",
        "textfont": {"color": paint("ink")},
        "hoverinfo": "text",
        "hovertext": [
            ["<br>".join(map(inert, (name, head, square.tip))) for head, square in zip(heads, row, strict=True)]
            for name, row in zip(names, squares, strict=True)
        ],
        # Only the pale half of each colour is reached, or the text would lose its contrast.
        "zmin": -2 * largest,
        "zmax": 2 * largest,
        "colorscale": [[0, paint("c2")], [0.5, paint("surface")], [1, paint("c1")]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    bare = {"showgrid": False, "zeroline": False}
    wrapped = ["<br>".join(map(inert, textwrap.wrap(head, 18))) for head in heads]
    x = bare | {"tickvals": list(range(len(heads))), "ticktext": wrapped}
    y = bare | {"tickvals": list(range(len(names))), "ticktext": list(map(inert, names)), "autorange": "reversed"}
    return Drawn([trace], x, y, _ROW_PIXELS * max(3, len(names)) + 30)
