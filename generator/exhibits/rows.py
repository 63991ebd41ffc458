"""Lays out the charts that have a named row for each thing and one horizontal axis.

Names and numbers are HTML beside the SVG, so they wrap, and each number opens its explanation.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..model import formats
from ..pages.markup import text
from . import marks
from .axes import Axis
from .notes import caution_signs
from .selection import RESULT, Entry, Selection

_TALL = 14
_TAG = re.compile(r"<[^>]*>")
_ENTITY = re.compile(r"&#\d+;")


@dataclass
class Row:
    group: str
    name: str
    shapes: str
    value: str
    """HTML, like `detail`, which goes under the value, and `under`, which goes under the shapes."""
    detail: str = ""
    under: str = ""
    strong: bool = False


@dataclass
class Panel:
    axis: Axis
    axis_title: str
    rows: list[Row]
    title: str = ""
    margin: float | None = None
    better: str | None = None


def place_of(selection: Selection, entry: Entry, columns: Sequence[str]) -> tuple[str, str]:
    """The heading that an entry's row goes under, and the row's own name."""
    if name := selection.label(entry, columns[-1:]):
        return selection.label(entry, columns[:-1]), name
    fixed = [column for column in selection.columns if column in entry.at]
    whole = entry.result["title"] if "x_metric" in entry.result else selection.label(entry, [RESULT])
    return "", selection.label(entry, columns or fixed[-1:]) or whole


def estimate_row(selection: Selection, entry: Entry, columns: Sequence[str], shapes: str) -> Row:
    value = selection.number(entry) + caution_signs(entry)
    detail = formats.range_text(entry.result, entry.cell, unit=False) or ""
    if not detail and entry.estimate is not None and entry.cell["label"] == "suggestive":
        detail = "no interval"
    if "attempts" in entry.cell and entry.estimate is not None:
        detail = f"{entry.cell.get('successes', 0):,} of {entry.cell['attempts']:,} succeeded"
    pooled = bool(columns) and columns[-1] not in entry.at
    return Row(*place_of(selection, entry, columns), shapes, value, text(detail), strong=pooled)


def draw(views: list[list[Panel]]) -> list[str]:
    """HTML for each view. All share their columns' widths, so that the axis stays where it is."""
    rows = [row for panels in views for panel in panels for row in panel.rows]
    names = max((len(row.name) for row in rows), default=0)
    values = max((max(_length(row.value) + 3, 0.85 * _length(row.detail)) for row in rows if row.shapes), default=0)
    widths = f"--sp-name:{min(names + 4, 26)}ch;--sp-value:{min(values, 26):.0f}ch"
    return ["".join(_panel(panel, widths) for panel in panels) for panels in views]


def _length(html: str) -> int:
    return len(_ENTITY.sub("x", _TAG.sub("", html)))


def _panel(panel: Panel, widths: str) -> str:
    tall = len(panel.rows) > _TALL
    parts = [f'<div class="sp-panel" style="{widths}">']
    if panel.title:
        parts.append(f'<div class="sp-panel-title">{text(panel.title)}</div>')
    parts.append(f'<div class="sp-rows{" sp-tall" * tall}">{_backdrop(panel, tall)}')
    group = ""
    for row in panel.rows:
        if row.group != group:
            group = row.group
            parts.append(f'<div class="sp-group"><bdi>{text(group)}</bdi></div>')
        shapes = f'<svg class="sp-marks" aria-hidden="true">{row.shapes}</svg>' if row.shapes else ""
        detail = f" <small>{row.detail}</small>" if row.detail else ""
        under = f'<div class="sp-under">{row.under}</div>' if row.under else ""
        parts.append(
            f'<div class="sp-row{" sp-strong" * row.strong}{" sp-undrawn" * (not shapes)}">'
            f'<bdi class="sp-name">{text(row.name)}</bdi>{shapes}<div class="sp-value">{row.value}{detail}</div>'
            f"{under}</div>"
        )
    hint = {"lower": "← lower is better", "higher": "higher is better →"}.get(panel.better or "")
    better = f" <small>{hint}</small>" if hint else ""
    parts.append(f'</div><div class="sp-axis-title"><bdi>{text(panel.axis_title)}</bdi>{better}</div></div>')
    return "".join(parts)


def _backdrop(panel: Panel, tall: bool) -> str:
    axis, shapes = panel.axis, []
    if panel.margin:
        shapes.append(marks.bar(axis.place(-panel.margin), axis.place(panel.margin), "sp-band", thickness=100))
    for value, label in axis.ticks:
        x = axis.place(value)
        shapes.append(marks.line(x, 0, x, 100, "sp-gridline" if value else "sp-zero"))
        shapes.append(marks.tick_label(x, 100, label, "sp-below"))
        if tall:
            shapes.append(marks.tick_label(x, 0, label, "sp-above"))
    backdrop = f'<svg class="sp-backdrop">{"".join(shapes)}</svg>'
    return f'<div class="sp-plot" data-x="{axis.span}" aria-hidden="true">{backdrop}</div>'
