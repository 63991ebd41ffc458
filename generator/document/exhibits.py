"""Figures and tables as data. Places are on the axes' own scales, and looks are named, so any writer can draw them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from .text import Number, Text

Colour = Literal["accent", "muted", "ink", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8"]
COLOURS = get_args(Colour)
Trait = Literal["pale", "hollow", "thin", "thick", "dashed", "dotted", "run", "part", "tinted", "marked", "undefined"]
Swatch = Literal["round", "stroke", "upright", "band", "about"]
Style = tuple[Colour | Trait | Swatch, ...]

POOLED, ALL = "p", "a"
Views = Sequence[str]
"""The choices of the selector under which something shows: those two, or a level's place in `Exhibit.follows`.
With none, it always shows."""

Place = tuple[float, float]
MIDDLE = 50
"""In a `Row`, y is a percentage of the row's height, from its top."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]
    title: str = ""
    scale: float = 1
    """What a value is multiplied by to be shown."""
    sign: str = ""
    """The % or currency that its ticks carry."""
    has_names: bool = False
    """Its ticks name steps, so nothing lies between them."""

    def place(self, value: float) -> float:
        """How far along the axis a value is, in percent."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


class Tip(NamedTuple):
    """What a mark says under the pointer, and the id of the cell that a click on it explains."""

    lines: Sequence[str]
    cell: str | None = None


class Dot(NamedTuple):
    x: float
    y: float
    style: Style
    tip: Tip
    radius: float = 5


class Bar(NamedTuple):
    start: float
    end: float
    style: Style
    tip: Tip


class Line(NamedTuple):
    places: Sequence[Place]
    style: Style
    filled: bool = False


Mark = Dot | Bar | Line


@dataclass
class Row:
    group: str
    name: str
    marks: Sequence[Mark]
    value: Text
    detail: Text = ()
    parts: Sequence[tuple[Style, str, Number]] = ()
    """What a stacked bar is made of."""
    strong: bool = False


@dataclass
class RowChart:
    """A named row for each thing, over one horizontal axis."""

    axis: Axis
    rows: Sequence[Row] = ()
    title: str = ""
    better: str | None = None
    reference: float = 0
    margin: float | None = None
    """The band around the reference in which a difference is too small to matter."""


class Series(NamedTuple):
    name: str
    """Its words in the key, if it has any there."""
    marks: Sequence[Dot | Line]
    behind: Sequence[Line] = ()
    """Its intervals, which go under the marks of every series."""


@dataclass
class Plot:
    """A chart with two axes."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    title: str = ""
    summary: Text = ()
    upright_lines: bool = False


class Head(NamedTuple):
    name: str
    numeric: bool = False
    views: Views = ()


class TableCell(NamedTuple):
    text: Text
    kind: Literal["head", "text", "words", "number"] = "text"
    """`words` are many enough to wrap."""
    value: float | None = None
    """What its column sorts by."""
    style: Style = ()
    tint: float | None = None
    """The size of its effect beside the largest, from 0 to 1."""
    views: Views = ()


class TableRow(NamedTuple):
    cells: Sequence[TableCell]
    views: Views = ()
    leads: bool = False
    """It heads the rows that follow, so the table cannot be sorted."""


@dataclass
class Table:
    heads: Sequence[Head]
    rows: Sequence[TableRow]
    last: Sequence[TableRow] = ()
    """Rows that stay at the bottom, however the others are sorted."""
    title: str = ""
    note: str = ""


Panel = RowChart | Plot | Table


class Pane(NamedTuple):
    views: Views
    panels: Sequence[Panel]


class KeyItem(NamedTuple):
    style: Style
    words: str
    views: Views = ()


Sheet = tuple[Sequence[str], Sequence[Sequence[object]]]


@dataclass
class Exhibit:
    kind: Literal["Figure", "Table"]
    layout: str
    caption: Text
    evidence: list[str]
    tables: list[Pane] = field(default_factory=list)
    chart: list[Pane] = field(default_factory=list)
    key: list[KeyItem] = field(default_factory=list)
    showing: list[tuple[Views, list[str]]] = field(default_factory=list)
    """Which level, baseline, interval and n."""
    notes: list[tuple[Views, str]] = field(default_factory=list)
    sheets: dict[str, Sheet] = field(default_factory=dict)
    """Its numbers unrounded, by what follows the exhibit's name in a file's."""
    follows: dict[str | None, str] = field(default_factory=dict)
    """The selector's levels that it can show, with their names. None is pooled."""
    number: int = 0

    @property
    def name(self) -> str:
        return f"{self.kind.lower()}-{self.number}"
