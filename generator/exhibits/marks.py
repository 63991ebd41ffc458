"""The SVG shapes that every chart is made of. Places are in percent, so a chart fits any width with no script.

figures.js hands these same shapes to Plotly, which is why it can take over without anything moving.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..model import formats
from ..pages.context import cell_id
from ..pages.markup import text
from ..results.view import interval_name, verdict_words
from .selection import Entry

SERIES = 8
ACCENT, MUTED, INK = "sp-c-accent", "sp-c-muted", "sp-c-ink"
_EQUIVALENT = "sp-c3"

Key = list[tuple[str, str]]
"""A legend: each swatch's classes, and what it means."""


@dataclass
class Chart:
    bodies: list[str]
    """HTML for each view of the selection."""
    key: Key = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    key_views: dict[str, list[str]] = field(default_factory=dict)
    """For a swatch that only some views use, their keys."""
    intervals: bool = True
    """Whether it draws the cells' intervals, where they have any."""


def series(index: int) -> str:
    return f"sp-c{index % SERIES + 1}" + (" sp-pale" if index // SERIES % 2 else "")


def colour_of(entry: Entry) -> str:
    if entry.cell["label"] == "suggestive":
        return MUTED
    return _EQUIVALENT if entry.cell["verdict"] == "equivalent" else ACCENT


def label_key(entries: Iterable[Entry], *, coloured: bool = False) -> Key:
    """`coloured` is for charts that use `colour_of`, where a solid marker across zero needs explaining."""
    tested = [entry for entry in entries if entry.estimate is not None and entry.cell["label"] != "descriptive"]
    used = {colour if coloured or colour == MUTED else ACCENT for colour in map(colour_of, tested)}
    meanings = {
        ACCENT: "Established difference" if _EQUIVALENT in used else "Established",
        _EQUIVALENT: "Established as equivalent",
        MUTED: "Suggestive",
    }
    return [(f"sp-round {c}{' sp-hollow' * (c == MUTED)}", words) for c, words in meanings.items() if c in used]


def verdict_text(entry: Entry) -> str:
    return verdict_words(entry.result, entry.cell)


@dataclass(frozen=True)
class Tip:
    """What a shape says under the pointer, and the cell that a click on it explains."""

    lines: Sequence[str]
    value: float | None = None
    entry: Entry | None = None

    def close(self, tag: str) -> str:
        value = "" if self.value is None else f' data-value="{self.value:.10g}"'
        cell = f' data-cell="{cell_id(self.entry.name, self.entry.cell["at"])}"' if self.entry else ""
        return f"{value}{cell}><title>{'&#10;'.join(text(line) for line in self.lines if line)}</title></{tag}>"


def tip_of(entry: Entry, name: str = "") -> Tip:
    result, cell = entry.result, entry.cell
    estimate = formats.estimate_text(result, cell)
    if span := formats.range_text(result, cell, unit=False):
        estimate += f" ({interval_name(result)} {span})"
    facts = [verdict_text(entry), cell["label"] if cell["label"] != "descriptive" else ""]
    facts += [f"n = {cell['n']:,}" if cell["n"] else ""]
    place = ", ".join(filter(None, (name, formats.at_text(result, cell["at"]))))
    return Tip([place[:1].upper() + place[1:], estimate, ", ".join(filter(None, facts))], entry.estimate, entry)


def dot(x: float, y: float, classes: str, tip: Tip, radius: float = 5) -> str:
    return f'<circle class="{classes}" cx="{x:g}%" cy="{y:g}%" r="{radius:g}"{tip.close("circle")}'


def estimate_dot(x: float, y: float, entry: Entry, colour: str, radius: float = 5, name: str = "") -> str:
    hollow = " sp-hollow" if entry.cell["label"] == "suggestive" else ""
    return dot(x, y, colour + hollow, tip_of(entry, name), radius)


def line(x1: float, y1: float, x2: float, y2: float, classes: str) -> str:
    return f'<line class="{classes}" x1="{x1:g}%" y1="{y1:g}%" x2="{x2:g}%" y2="{y2:g}%"/>'


def bar(start: float, end: float, classes: str, tip: Tip | None = None, thickness: float = 70) -> str:
    place = f'x="{min(start, end):g}%" y="{50 - thickness / 2:g}%" width="{round(abs(end - start), 2):g}%"'
    return f'<rect class="{classes}" {place} height="{thickness:g}%"' + (tip.close("rect") if tip else "/>")


def path(points: Iterable[tuple[float, float]], classes: str, *, closed: bool = False) -> str:
    # A path takes no percentages, so it gets a stretched drawing area of its own.
    places = " ".join(f"{x:g},{y:g}" for x, y in points)
    shape = f'<{"polygon" if closed else "polyline"} class="{classes}" points="{places}"/>'
    return f'<svg viewBox="0 0 100 100" preserveAspectRatio="none">{shape}</svg>'


def tick_label(x: float, y: float, label: str, classes: str) -> str:
    return f'<text class="{classes}" x="{x:g}%" y="{y:g}%">{text(label)}</text>'
