"""Tables with a row for each cell, point or condition. One table serves every view: its rows say where they belong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..document import wording
from ..model import formats
from ..model.result import Quantity
from ..pages.markup import text
from ..results.view import field_text, has_sides, interval_name, view_of
from . import marks
from .axes import with_unit
from .frame import Sheet, each_view, header, in_views, keys_of
from .html_tables import check_mark, column_head, framed, number_cell, row_head
from .notes import caution_signs
from .selection import RESULT, Entry, Selection, heading

MOST_POINT_ROWS = 300


@dataclass(frozen=True)
class _Column:
    name: str
    content: Callable[[Entry], str]
    """HTML. A column that is empty in every row is left out."""
    value: Callable[[Entry], float | None] | None = None
    """Makes it a column of numbers."""


def _keys(selection: Selection) -> dict[Entry, list[str]]:
    keys: dict[Entry, list[str]] = {entry: [] for entry in selection.entries}
    for view in selection.views:
        for entry in view.entries:
            keys[entry] += keys_of(selection, view)
    return keys


def _coordinates(selection: Selection, also: Sequence[str] = ()) -> tuple[list[str], Callable[[Entry], str]]:
    """The leading column heads, and a function for a row's. The selector's column shows only where it varies."""
    columns = list(dict.fromkeys([*selection.whole.columns, *also])) or selection.arms[:1] or [RESULT]
    alone = columns == [selection.driver]
    where = {c: in_views(selection.whole.keys if c == selection.driver and not alone else []) for c in columns}

    def cells(entry: Entry) -> str:
        return "".join(
            row_head(selection.label(entry, [column], headed=True) or "–", where[column]) for column in columns
        )

    return [column_head(heading(column), attributes=where[column]) for column in columns], cells


def long_table(selection: Selection) -> str:
    entries, keys = selection.whole.entries, _keys(selection)
    heads, coordinates = _coordinates(selection)
    cells = []
    for column in _columns(selection):
        contents = [column.content(entry) for entry in entries]
        if any(contents):
            heads.append(column_head(column.name, numeric=column.value is not None))
            cells.append(
                [
                    number_cell(html or "–", column.value(entry)) if column.value else f"<td>{html}</td>"
                    for entry, html in zip(entries, contents, strict=True)
                ]
            )
    rows = [
        f"<tr{in_views(keys[entry])}>{coordinates(entry)}{''.join(own)}</tr>"
        for entry, *own in zip(entries, *cells, strict=True)
    ]
    return framed(heads, rows) if rows else ""


def _columns(selection: Selection) -> list[_Column]:
    results = list(selection.results.values())
    first = results[0]
    units = len({(formats.unit_of(result["metric"], result["quantity"])) for result in results}) > 1
    intervals = {interval_name(result) for result in results}
    adjusted = any("adjust" in result for result in results)
    views = [view_of(result) for result in results]
    name = views[0].estimate_name if all(view is views[0] for view in views) else "Estimate"
    own = {key: field.title for view in views for key, field in view.fields.items() if field.in_table}

    def field(title: str, key: str, show: Callable[[Entry, float], str]) -> _Column:
        def value(entry: Entry) -> float | None:
            found = entry.cell.get(key)
            return found if isinstance(found, int | float) else None

        return _Column(title, lambda e: "" if (found := value(e)) is None else text(show(e, found)), value)

    def level(entry: Entry, value: float) -> str:
        return formats.amount(value, entry.result["metric"], "level", unit=units)

    def own_text(key: str, entry: Entry, _: float) -> str:
        return field_text(entry.result, entry.cell, key, unit=units)

    statistic = views[0].side_statistic
    before, after = f"Baseline's {statistic}", statistic.capitalize()
    sides = all(view.points == "sides" for view in views) or selection.options.text("layout") == "before-after"
    return [
        *[field(before, "baseline_level", level), field(after, "arm_level", level)] * sides,
        _Column(
            name if units else with_unit(name, first["metric"], first["quantity"]),
            lambda entry: selection.number(entry, unit=units) + caution_signs(entry),
            lambda entry: entry.estimate,
        ),
        _Column(
            heading(*intervals) if len(intervals) == 1 else "Interval",
            lambda entry: text(formats.range_text(entry.result, entry.cell, unit=False) or ""),
            lambda entry: entry.cell["low"],
        ),
        *[field("p", "p", lambda _, p: formats.p_text(p))] * (not adjusted or len(results) > 1),
        *(field(title, key, partial(own_text, key)) for key, title in own.items()),
        field("n", "n", lambda entry, n: f"{n:,}" if view_of(entry.result).n_in_table else ""),
        _Column("Verdict" if any(entry.cell["verdict"] for entry in selection.entries) else "Note", _verdict),
    ]


def _verdict(entry: Entry) -> str:
    cell = entry.cell
    remarks = [wording.SHORT_CAUTIONS[caution] for caution in cell.get("cautions", ())]
    if "wider_equivalent" in cell and "wider_margin" in entry.result:
        margin = formats.margin_text(entry.result, entry.result["wider_margin"])
        remarks.insert(0, f"{'' if cell['wider_equivalent'] else 'not shown '}within {margin}")
    if entry.estimate is not None and "reason" in cell:
        remarks.insert(0, cell["reason"])
    small = f" <small>{text('; '.join(remarks))}</small>" if remarks else ""
    verdict = marks.verdict_text(entry)
    return (f"<b>{verdict}</b>" if cell["label"] == "established" else verdict) + small


def conditions_table(selection: Selection) -> str:
    """A decision rule: under each arm's verdict, each condition as met or not."""
    bodies = []
    for view in selection.views:
        rows = []
        for entry in view.entries:
            cell, result = entry.cell, entry.result
            name = selection.label(entry, dict.fromkeys([*view.columns, *selection.arms]))
            before, after = cell.get("baseline_level"), cell.get("arm_level")
            change = f"{selection.number(entry)}{caution_signs(entry)}"
            if before is not None and after is not None:
                start = formats.amount(before, result["metric"], "level", unit=False)
                end = formats.amount(after, result["metric"], "level")
                change += f" <small>median {text(start)} → {text(end)}</small>"
            verdict = check_mark(cell["verdict"] == "met", marks.verdict_text(entry))
            rows.append(f'<tr class="sp-lead">{row_head(name)}<td>{change}</td><td>{verdict}</td></tr>')
            for condition in cell.get("conditions", ()):
                mark = check_mark(condition["met"], "met" if condition["met"] else "not met")
                head = row_head(condition["text"], code=condition.get("sql"))
                rows.append(f"<tr>{head}<td>{text(condition['detail'])}</td><td>{mark}</td></tr>")
        bodies.append(framed(map(column_head, ("Condition", "Seen", "Outcome")), rows, sorts=False))
    return each_view(selection, bodies)


def conditions_sheet(selection: Selection) -> Sheet:
    rows = [
        [*entry.levels([RESULT, *selection.columns]), c["text"], c["met"], c["detail"], c.get("sql")]
        for entry in selection.whole.entries
        for c in entry.cell.get("conditions", ())
    ]
    return header(selection, ["condition", "met", "seen", "sql"]), rows


def _by_side(entry: Entry) -> list[Entry]:
    """The baseline's runs come with every arm's cell. This puts them under the baseline's own name."""
    points, arm, baseline = entry.points or [], entry.result["arm"], entry.result["baseline"]
    theirs = [point for point in points if point.get("baseline")]
    if not (theirs and arm and baseline):
        return [entry]
    own = [point for point in points if not point.get("baseline")]
    return [replace(entry, at=entry.at | {arm: baseline}, points=theirs), replace(entry, points=own)]


def points_table(selection: Selection) -> tuple[str, Sheet]:
    """The single values that a scatter plot or dots draw."""
    keys, places = _keys(selection), [RESULT, *selection.columns]
    groups = {
        side.levels(places): (side, keys[entry])
        for entry in selection.whole.entries
        for side in _by_side(entry)
        if side.points
    }
    first = next(iter(selection.results.values()))
    single, paired, sides = len(selection.results) == 1, "x_metric" in first, has_sides(first)
    heads, coordinates = _coordinates(selection, selection.arms if sides else ())
    heads.append(column_head(heading(" × ".join(first["unit"]) or "row")))
    if paired:
        heads.append(column_head(first["x_metric"]["label"] if single else "x", numeric=True))
    heads.append(column_head(first["metric"]["label"] if single else "Value", numeric=True))
    rows: list[str] = []
    records = []
    room = max(1, MOST_POINT_ROWS // len(groups))
    for place, (entry, views) in groups.items():
        result, lead = entry.result, f"<tr{in_views(views)}>{coordinates(entry)}"
        quantity: Quantity = "level" if paired or sides else result["quantity"]
        for index, point in enumerate(entry.points or ()):
            values = [(point.get("x"), result.get("x_metric", result["metric"]))] * paired
            values.append((point["value"], result["metric"]))
            records.append([*place, point["name"], *(value for value, _ in values)])
            if index < room:
                shown = ((v, "–" if v is None else formats.amount(v, metric, quantity)) for v, metric in values)
                numbers = "".join(number_cell(text(words), value) for value, words in shown)
                rows.append(f"{lead}<td>{text(point['name'])}</td>{numbers}</tr>")
    html = framed(heads, rows)
    if len(rows) < len(records):
        html += f'<p class="sp-cut">Only the first {room:,} values of each cell are listed. The CSV has them all.</p>'
    return html, (header(selection, ["name", *(["x", "y"] if paired else ["value"])]), records)
