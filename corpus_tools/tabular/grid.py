"""From the rows of a CSV file or a sheet to a table's cells: titles, blank rows, totals and repeated headers."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice

import pyarrow as pa

from ..errors import InputError, Warn, listed
from .cells import BATCH_ROWS, Cells, fold
from .header import SEARCHED_ROWS, Row, column_names, extent, filled, find_header

Rows = Iterator[tuple[int, Sequence[str]]]

_TOTAL = re.compile(r"(.+ )?(sub-?)?totals?( ?\(.*\))?:?|(sum|summe|gesamt|totale|totaal|合計|合计|итого):?", re.I)
_SUMMARY = re.compile(rf"{_TOTAL.pattern}|(average|avg\.?|mean|median|overall|all):?", re.I)
_INDEX_NAMES = ("", "Unnamed: 0")
_FEW_ROWS = 200


def add_grid(cells: Cells, rows: Rows, warn: Warn) -> None:
    """Adds the rows, each given with its line number, to the file that `cells` has begun."""
    header, rows = _split_header(cells, rows, warn)
    names = column_names(header, cells.options.names, cells.sources[-1].counts)
    has_index = bool(names) and names[0] in _INDEX_NAMES and "column1" not in cells.spellings
    unnamed = {index for index, name in enumerate(names) if not name}
    names = [name or f"column{index}" for index, name in enumerate(names, 1)]
    names = column_names(header._replace(cells=names), None, cells.sources[-1].counts)
    cells.headers[cells.sources[-1].file] = frozenset(map(fold, names))
    body = _without_totals(cells, _body(cells, rows, header, len(names)))
    is_first = True
    while (batch := list(islice(body, BATCH_ROWS))) or is_first:
        lines = [line for line, _ in batch]
        columns = list(zip(*(row for _, row in batch), strict=True)) or [()] * len(names)
        if is_first:
            has_index = has_index and all(cell.strip().isdigit() for cell in columns[0])
        kept = {
            name: column
            for index, (name, column) in enumerate(zip(names, columns, strict=True))
            if not (index == 0 and has_index) and (index not in unnamed or filled(column))
        }
        if 0 < len(batch) < _FEW_ROWS:
            # Small files are gathered, since an array for each would cost more than reading it.
            for name in kept:
                cells.column(name).is_text = False
            for line, *values in zip(lines, *kept.values(), strict=True):
                cells.add_record(dict(zip(kept, values, strict=True)), line)
        else:
            arrays = ((name, pa.array(column, pa.string())) for name, column in kept.items())
            cells.add_arrays(arrays, lines, typed=False)
        is_first = False


def first_rows(rows: Rows) -> list[Row]:
    return list(islice((Row(line, row) for line, row in rows if filled(row)), SEARCHED_ROWS))


def _split_header(cells: Cells, rows: Rows, warn: Warn) -> tuple[Row, Rows]:
    wanted, (file, _, counts, _) = cells.options.header, cells.sources[-1]
    top = first_rows(dropwhile(lambda row: row[0] < (wanted or 0), rows))
    if wanted and (not top or top[0].line != wanted):
        raise InputError(f"`header` is {wanted}, but no names start on that {counts}", fix="Correct `header`.")
    if not top:
        raise InputError("the file has no rows", fix="Export it again, or remove it.")
    if wanted == 0:
        width = len(cells.options.names or ()) or max(extent(row.cells) for row in top)
        return Row(top[0].line, [f"column{index + 1}" for index in range(width)]), chain(top, rows)
    index = 0 if wanted else find_header(top, cells.spellings)
    header = top[index]
    if any(filled(row.cells) > 1 for row in top[:index]):
        cause = f"this {counts} is read as the header, and what is above it is left out"
        fix = f"If that is right, set the table's `header: {header.line}`."
        warn(InputError(cause, file=file, place=f"{counts} {header.line}", found=listed(header.cells), fix=fix))
    return header, chain(top[index + 1 :], rows)


def _body(cells: Cells, rows: Rows, header: Row, width: int) -> Rows:
    """The rows that are not blank, each as wide as the header."""
    _, _, counts, delimiter = cells.sources[-1]
    header_cells = [fold(cell) for cell in header.cells[:width]]
    for line, row in rows:
        first = row[0].strip() if row else ""
        if not first and not filled(row):
            continue
        if len(row) != width:
            if extent(row) > width or (len(row) < width and delimiter):
                raise InputError(
                    f"the row has {len(row)} cells, but the header on {counts} {header.line} has {width}",
                    place=f"{counts} {line}",
                    found=(delimiter or " | ").join(row)[:200],
                    fix="Give every row a cell for each column and every column a name, put quotes around a cell "
                    "that holds the delimiter, and remove notes. If the header is wrong, set the table's `header`.",
                )
            row = [*row[:width], *[""] * (width - len(row))]
        # Files that were joined end to end may each have brought a byte-order mark.
        if row[-1].strip().lower().lstrip("\ufeff") == header_cells[-1] and cells.options.repeated_headers != "keep":  # noqa: SIM102
            if [fold(cell.lstrip("\ufeff").strip('"')) for cell in row] == header_cells:
                if cells.options.repeated_headers == "drop":
                    continue
                fix = "Set the table's `repeated_headers: drop`, or `keep` if the row is data."
                raise InputError("this row repeats the header", place=f"{counts} {line}", fix=fix)
        yield line, row


def _without_totals(cells: Cells, rows: Rows) -> Rows:
    """A total is told from a label that reads alike by its empty cells, or by standing alone at the end."""
    if cells.options.totals == "keep":
        yield from rows
        return
    held: list[tuple[int, Sequence[str], str]] = []
    labels: set[str] = set()
    above: Sequence[str] = ()
    for line, row in rows:
        first = row[0].strip() or next(cell.strip() for cell in row if cell.strip())
        if above and _SUMMARY.fullmatch(first):
            held.append((line, row, first))
            continue
        if held:
            yield from _sift(cells, held, above, labels, at_end=False)
            held = []
        if not above and _SUMMARY.fullmatch(first):
            labels.add(first)
        above = row
        yield line, row
    yield from _sift(cells, held, above, labels, at_end=True)


def _sift(
    cells: Cells, held: list[tuple[int, Sequence[str], str]], above: Sequence[str], labels: set[str], at_end: bool
) -> Rows:
    is_alone = len({word for _, _, word in held}) == len(held)
    for line, row, word in held:
        has_gaps = filled(row) < filled(above)
        if _TOTAL.fullmatch(word):
            is_total = has_gaps or (at_end and is_alone and word not in labels)
        else:
            is_total = at_end and is_alone and word not in labels
        if not is_total:
            labels.add(word)
            yield line, row
        elif cells.options.totals != "drop":
            raise InputError(
                "this row looks like a total or an average of the others",
                place=f"{cells.sources[-1].counts} {line}",
                found=listed(row),
                fix="Set the table's `totals: drop` to leave it out, or `totals: keep` if it is data.",
            )
