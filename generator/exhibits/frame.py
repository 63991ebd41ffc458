"""What surrounds every figure and table: its number, caption, badges and notes, and its numbers as CSV."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from corpus_tools.csv_out import write_csv
from corpus_tools.errors import InputError, suggest

from ..document import wording
from ..model.result import Result
from ..pages.context import PageContext
from ..pages.markup import render, text
from ..results.explanations import joined
from ..results.titles import in_a_sentence
from ..results.view import CORE_FIELDS, present_fields
from . import notes
from .html_tables import FRAME
from .marks import Chart, Key
from .options import Options, read_options
from .selection import ALL, POOLED, RESULT, Selection, View, columns_of, title_shape

Sheet = tuple[Sequence[str], Iterable[Sequence[object]]]


@dataclass
class Exhibit:
    kind: str
    """Figure or Table."""
    layout: str
    caption: str
    evidence: list[str]
    table: str
    """HTML, like `chart`."""
    chart: str = ""
    key: Key = field(default_factory=list)
    key_views: dict[str, list[str]] = field(default_factory=dict)
    showing: list[tuple[list[str], list[str]]] = field(default_factory=list)
    notes: list[tuple[list[str], str]] = field(default_factory=list)
    """Like `showing`, each with the keys of the views that it belongs to. With no keys it belongs to all."""
    sheets: dict[str, Sheet] = field(default_factory=dict)
    """By what follows the exhibit's name in the file's."""
    follows: dict[str | None, str] = field(default_factory=dict)


def in_views(keys: Sequence[str]) -> Markup:
    """The attributes of an element that belongs only to some views. selector.js moves `data-off` about."""
    return Markup(f' data-views="{" ".join(keys)}"{"" if POOLED in keys else " data-off"}' if keys else "")


def each_view(selection: Selection, bodies: Iterable[str]) -> str:
    return "".join(
        f"<div{in_views(keys_of(selection, view))}>{body}</div>"
        for view, body in zip(selection.views, bodies, strict=True)
    )


def keys_of(selection: Selection, view: View) -> list[str]:
    return view.keys if len(selection.views) > 1 else []


def options_for(page: PageContext, names: Sequence[str], keywords: dict[str, Any], own: Iterable[str]) -> Options:
    results = page.snapshot.results
    if not names or len(set(names)) < len(names):
        raise InputError("it needs one or more different results", fix="Name each result once.")
    for name in names:
        if name not in results:
            raise InputError(f"there is no result {name!r}", fix=suggest(name, results))
    columns = dict.fromkeys(column for name in names for column in columns_of(results[name]))
    return read_options(keywords, ["caption", "layout", "labels", "side_by_side", "compact", *own], columns)


def of_results(selection: Selection, layout: str, table: str, chart: Chart | None = None) -> Exhibit:
    results = selection.results.values()
    exhibit = Exhibit(
        kind="Figure" if chart else "Table",
        layout=layout,
        caption=selection.options.text("caption") or _caption(list(results)),
        evidence=list(dict.fromkeys(name for result in results for name in result["evidence"])),
        table=table,
        sheets={"": _cells_sheet(selection)},
    )
    if chart:
        exhibit.chart, exhibit.key, exhibit.key_views = each_view(selection, chart.bodies), chart.key, chart.key_views
    by_note: dict[str, list[str]] = {}
    for view in selection.views:
        keys = keys_of(selection, view)
        exhibit.showing.append((keys, notes.showing(selection, view, intervals=not chart or chart.intervals)))
        for note in notes.view_notes(selection, view, grid=layout in ("grid", "pivot")):
            by_note.setdefault(note, []).extend(keys)
    exhibit.notes = [(by_note[note], note) for note in sorted(by_note, key=notes.is_footnote)]
    exhibit.notes += [([], note) for note in (*(chart.notes if chart else ()), *notes.result_notes(selection))]
    if driver := selection.driver:
        exhibit.follows = {level: selection.name(driver, level) for level in selection.followed}
        if ALL not in selection.views[0].keys:
            exhibit.follows[None] = selection.name(driver, None)
    return exhibit


def _caption(results: list[Result]) -> str:
    """What the titles share is said once: "Mean cost and latency"."""
    first, *others = dict.fromkeys(result["title"] for result in results)
    shapes = {title_shape(result) for result in results}
    if len(shapes) == 1 and not shapes.pop()[1]:
        _, *others = dict.fromkeys(result["metric"]["label"] for result in results)
    return joined([first, *map(in_a_sentence, others)])


def _cells_sheet(selection: Selection) -> Sheet:
    entries = selection.whole.entries
    fields = [*CORE_FIELDS, *{key: 0 for result in selection.results.values() for key in present_fields(result)}]
    rows = []
    for entry in entries:
        result, cell = entry.result, dict(entry.cell)
        unit = {"percent": "%", "correlation": "", "count": ""}.get(result["quantity"], result["metric"]["unit"])
        about = [" ".join(entry.cell.get("cautions", ())), unit, " ".join(result["evidence"])]
        rows.append([*entry.levels([RESULT, *selection.columns]), *map(cell.get, fields), *about])
    return header(selection, [*fields, "cautions", "unit", "evidence"]), rows


def header(selection: Selection, fields: list[str]) -> list[str]:
    """A CSV's column names. One of the study's that clashes with one of ours gets a prefix."""
    return ["result", *(f"at_{c}" if c in ("result", *fields) else c for c in selection.columns), *fields]


def publish(page: PageContext, exhibit: Exhibit) -> Markup:
    page.exhibits.append((exhibit.kind, exhibit.follows))
    number = sum(kind == exhibit.kind for kind, _ in page.exhibits)
    name = f"{exhibit.kind.lower()}-{number}"
    for suffix, (columns, rows) in exhibit.sheets.items():
        stream = io.StringIO(newline="")
        write_csv(stream, columns, rows)
        page.files[f"{name}{suffix}.csv"] = stream.getvalue().encode()
    levels = [level for level in exhibit.follows if level is not None]
    # Measured needs no badge on its own, but must be named beside another class.
    evidence = [] if exhibit.evidence == ["measured"] else exhibit.evidence
    html = render(
        "exhibits/exhibit.html",
        name=name,
        title=f"{exhibit.kind} {number}",
        layout=exhibit.layout,
        caption=text(exhibit.caption),
        badges=[(badge, wording.EVIDENCE.get(badge, "")) for badge in evidence],
        levels=json.dumps(levels, separators=(",", ":")) if levels else "",
        showing=[(in_views(keys), parts) for keys, parts in exhibit.showing if parts],
        key=[(in_views(exhibit.key_views.get(swatch, ())), swatch, meaning) for swatch, meaning in exhibit.key],
        chart=Markup(exhibit.chart),
        table=Markup(exhibit.table.replace(FRAME, f'{FRAME} aria-labelledby="{name}-title"')),
        notes=[(in_views(keys), note) for keys, note in exhibit.notes],
        downloads=[(f"{name}{suffix}.csv", f"{suffix[1:].capitalize()} CSV".strip()) for suffix in exhibit.sheets],
    )
    return one_block(html)


def one_block(html: str) -> Markup:
    """With no blank line, so that Markdown leaves it alone.

    Inside an author's `<div markdown>`, Markdown counts a <div> only at the start of a line, but every </div>.
    """
    return Markup(" ".join(filter(None, map(str.strip, html.split("\n")))).replace("<div", "\n<div").lstrip())
