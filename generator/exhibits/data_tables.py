"""`table("name")`: the rows of a public table, such as a matrix of checks or a ledger of sources."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from corpus_tools.errors import InputError, suggest

from ..model import formats
from ..model.result import MetricInfo
from ..model.snapshot import Column, Value
from ..pages.context import PageContext
from ..pages.markup import text
from .axes import PLAIN, with_unit
from .frame import Exhibit, publish
from .html_tables import check_mark, column_head, framed, number_cell
from .options import Options, as_level, read_options
from .selection import heading

_ADDRESS = re.compile(r"https?://([^\s<>\"]+)", re.IGNORECASE)
_LONGEST_ADDRESS = 48
_MOST_DIGITS = 3
_FEW_LETTERS = 16
_NUMERIC = ("integer", "number")

Row = dict[str, Value]


def data_table(page: PageContext, name: str, /, **keywords: Any) -> Markup:
    info = page.snapshot.tables.get(name)
    if info is None:
        raise InputError(f"there is no table {name!r}", fix=suggest(name, page.snapshot.tables))
    if not info["public"]:
        fix = "Show a result computed from it, or a `sql` table that says `publish: true`."
        raise InputError(f"the table {name!r} is private, so its rows cannot be shown", fix=fix)
    page.shown_tables.add(name)
    columns = {column["name"]: column for column in info["columns"]}
    options = read_options(keywords, ("caption", "columns", "links", "marks"), columns)
    links = _mapping(options, "links", columns)
    for address in links.values():
        _check_column(address, columns)
    heads = _mapping(options, "columns", columns) or {column: "" for column in columns if column not in links.values()}
    marks = options.texts("marks", 2) or ["pass", "fail"]
    exhibit = Exhibit("Table", "data", options.text("caption") or heading(name), info["evidence"], "")
    if info["description"]:
        exhibit.showing.append(([], [info["description"]]))
    if name not in page.snapshot.rows:
        exhibit.notes.append(([], "The rows of this table have been withdrawn."))
        return publish(page, exhibit)

    held = [dict(zip(columns, row, strict=True)) for row in page.snapshot.rows[name]]
    cut = len(held) < info["rows"]
    rows = _filtered(held, options, complete=not cut)
    if cut:
        which = "Rows that match, among the" if options.filters else "The"
        exhibit.notes.append(([], f"{which} first {len(held):,} of {info['rows']:,} rows. The dataset has them all."))
    elif not rows:
        exhibit.notes.append(([], "There are no rows to show."))
    for column, levels in options.filters.items():
        exhibit.notes.append(([], f"Only rows where {column} is {' or '.join(level or 'empty' for level in levels)}."))
    places = {id(row): place for place, row in enumerate(held)}

    def number(column: Column, row: Row, shown: str) -> str:
        """A file's numbers are data. A query's are computed, so each explains itself."""
        if not info["sql"]:
            return text(shown)
        place = places[id(row)]
        about = f"{_name(column, heads[column['name']])}, row {place + 1}"
        return page.from_query(name, column["name"], place, about, shown)

    writers = [_writer(columns[column], rows, marks, links.get(column), number) for column in heads]
    exhibit.table = framed(
        (column_head(_name(columns[c], head), numeric=columns[c]["type"] in _NUMERIC) for c, head in heads.items()),
        [f"<tr>{''.join(write(row) for write in writers)}</tr>" for row in rows],
    )
    offered = list(dict.fromkeys([*heads, *links.values()]))
    exhibit.sheets[""] = offered, [[row[column] for column in offered] for row in rows]
    return publish(page, exhibit)


def _check_column(name: str, columns: Mapping[str, Column]) -> None:
    if name not in columns:
        raise InputError(f"the table has no column {name!r}", fix=suggest(name, columns))


def _mapping(options: Options, option: str, columns: Mapping[str, Column]) -> dict[str, str]:
    value = options.given.get(option, {})
    if option == "columns" and isinstance(value, str | list | tuple):
        value = dict.fromkeys([value] if isinstance(value, str) else map(str, value), "")
    if not isinstance(value, Mapping) or not all(isinstance(part, str) for pair in value.items() for part in pair):
        example = '["a", "b"] or {"a": "Heading"}' if option == "columns" else '{"title": "url"}'
        raise InputError(f"`{option}` must name columns", fix=f"Write {option}={example}.")
    for name in value:
        _check_column(name, columns)
    return dict(value)


def _filtered(rows: list[Row], options: Options, *, complete: bool) -> list[Row]:
    for column, levels in options.filters.items():
        present = {as_level(row[column]) for row in rows}
        if complete and (missing := [level for level in levels if level not in present]):
            fix = suggest(str(missing[0]), sorted(filter(None, present)))
            raise InputError(f"no row has {column} = {missing[0]!r}", fix=fix)
    return [row for row in rows if all(as_level(row[c]) in levels for c, levels in options.filters.items())]


def _metric(column: Column) -> MetricInfo:
    return {**PLAIN, "unit": column.get("unit"), "digits": column.get("digits")}


def _name(column: Column, head: str) -> str:
    name = head or column.get("label") or heading(column["name"])
    return with_unit(name, _metric(column), "level")


def _writer(
    column: Column, rows: list[Row], marks: list[str], link: str | None, number: Callable[[Column, Row, str], str]
) -> Callable[[Row], str]:
    name, metric = column["name"], _metric(column)
    numbers = [value for row in rows if isinstance(value := row[name], int | float)]
    if metric["digits"] is None and metric["unit"] != "proportion":
        # The same decimals all the way down, so that the points line up.
        decimals = (len(f"{number:.{_MOST_DIGITS}f}".rstrip("0").partition(".")[2]) for number in numbers)
        metric["digits"] = max(decimals, default=0)
    years = column["type"] == "integer" and not metric["unit"] and all(1800 <= number <= 2200 for number in numbers)

    def write(row: Row) -> str:
        value = row[name]
        if isinstance(value, bool):
            return f"<td>{check_mark(value, marks[not value])}</td>"
        if isinstance(value, int | float):
            shown = str(value) if years else formats.amount(value, metric, "level", unit=False)
            return number_cell(_linked(shown, row[link]) if link else number(column, row, shown), value)
        if value is None:
            return number_cell("–", None) if column["type"] in _NUMERIC else "<td>–</td>"
        start = '<td class="sp-words">' if len(value) > _FEW_LETTERS else "<td>"
        if link:
            return f"{start}{_linked(value, row[link])}</td>"
        if address := _ADDRESS.fullmatch(value):
            short = address[1] if len(address[1]) <= _LONGEST_ADDRESS else address[1][: _LONGEST_ADDRESS - 1] + "…"
            return f"{start}{_linked(short, value)}</td>"
        return f"{start}{text(value)}</td>"

    return write


def _linked(words: str, address: Value) -> str:
    if isinstance(address, str) and _ADDRESS.fullmatch(address):
        return f'<a href="{text(address)}" rel="nofollow noopener">{text(words)}</a>'
    return text(words)
