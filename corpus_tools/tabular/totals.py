"""Rows that sum up the others, which would otherwise be counted as data."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean, median

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, Warn, listed
from .cells import Cells, is_string
from .header import Row, Rows, filled
from .numbers import parse

_TOTAL = re.compile(r"(.+ )?(sub-?)?totals?( ?\(.*\))?:?|(sum|summe|gesamt|totale|totaal|合計|合计|итого):?", re.I)
_AVERAGE = re.compile(r"(average|avg\.?|mean|median|overall|all):?", re.I)
_TOTAL_LABEL = r"^((grand |sub-? ?)?totals?|average|avg\.?|mean|overall):?$"
_MOST_ROWS_TO_SUM = 10_000
_SETTING = "Set the table's `totals: drop` to leave it out, or `totals: keep` if it is data."


def without_totals(cells: Cells, rows: Rows, warn: Warn) -> Rows:
    """A total is told from a label that reads alike by its empty cells, or by standing alone at the end."""
    if cells.options.totals == "keep":
        yield from rows
        return
    held: list[Row] = []
    labels: set[str] = set()
    above: Sequence[str] = ()
    body: list[Sequence[str]] = []
    for item in rows:
        row = item[1]
        if (not row[0].strip() and "" not in labels) or _sums_up(row[0] or _first_word(row)):
            if above:
                held.append(Row(*item))
                continue
            labels.update((_first_word(row), row[0].strip()))
        elif held:
            yield from _sift(cells, held, above, labels, warn, None)
            held = []
        above = row
        if len(body) <= _MOST_ROWS_TO_SUM:
            body.append(row)
        yield item
    yield from _sift(cells, held, above, labels, warn, body)


def _first_word(row: Sequence[str]) -> str:
    return next((cell.strip() for cell in row if cell.strip()), "")


@lru_cache(maxsize=4096)
def _sums_up(cell: str) -> bool:
    return len(cell) < 100 and bool(_TOTAL.fullmatch(cell.strip()) or _AVERAGE.fullmatch(cell.strip()))


def _sift(
    cells: Cells, held: list[Row], above: Sequence[str], labels: set[str], warn: Warn, body: list[Sequence[str]] | None
) -> Rows:
    """The `body` is given where the held rows are the file's last."""
    words = [_first_word(row) if _sums_up(_first_word(row)) else "" for _, row in held]
    stand_alone = body is not None and len(set(words)) == len(words)
    for (line, row), word in zip(held, words, strict=True):
        is_total = stand_alone and word not in labels
        if not word:
            # A total with no name: nothing but numbers, under rows that begin with a label.
            is_total &= not any(map(str.isalpha, "".join(row))) and any(map(str.isalpha, above[0]))
        elif _TOTAL.fullmatch(word):
            is_total |= filled(row) < filled(above) and word not in labels
        if is_total:
            if cells.options.totals == "drop":
                continue
            source = cells.sources[-1]
            doubt = InputError(
                "this row looks like a total or an average of the others",
                file=source.file,
                place=f"{source.counts} {line}",
                found=listed(row),
                fix=_SETTING,
            )
            # A whole row called `all` or `mean` that sums up nothing is likelier an arm, but may be a weighted mean.
            if word and (_TOTAL.fullmatch(word) or filled(row) < filled(above) or _may_summarise(row, body or [])):
                raise doubt
            warn(doubt)
        labels.add(word)
        yield line, row


def _may_summarise(row: Sequence[str], body: list[Sequence[str]]) -> bool:
    """Whether one of the row's numbers is its column's sum, mean or median, to the digits that it shows."""
    if len(body) > _MOST_ROWS_TO_SUM:
        return True
    for cell, *others in zip(row, *body, strict=True):
        own = parse(cell.strip())
        numbers = [parse(other.strip()) for other in others] if own.is_number else []
        decimals = re.search(r"[.,](\d+)\D*$", cell)
        step = 10.0 ** -(len(decimals[1] if decimals else "") + 2 * ("%" in cell))
        for mark in ("point", "comma"):
            values = [value for number in numbers if (value := getattr(number, mark)) is not None]
            if (shown := getattr(own, mark)) is not None and len(values) > 1:
                middles = (fmean(values), median(values)) if len(set(values)) > 1 else ()
                if any(abs(shown - summary) <= step * 0.51 for summary in (sum(values), *middles)):
                    return True
    return False


def without_total_labels(table: pa.Table, cells: Cells, warn: Warn) -> pa.Table:
    """Subtotals in any format: rows whose unit, pair, arm or `by` label is a word such as `Average`."""
    if cells.options.totals == "keep":
        return table
    for name in sorted(cells.labels.intersection(table.column_names)):
        if not is_string(table[name].type):
            continue
        if pa.types.is_dictionary(table[name].type) and not any(
            pc.match_substring_regex(chunk.dictionary, _TOTAL_LABEL, ignore_case=True).true_count
            for chunk in table[name].chunks
        ):
            continue
        levels = table[name].unique().cast(pa.string())
        totals = levels.filter(pc.match_substring_regex(levels, _TOTAL_LABEL, ignore_case=True))
        # Beside `max`, a `mean` is a method.
        if not len(totals) or pc.match_substring_regex(levels, "^max$", ignore_case=True).true_count:
            continue
        is_total = pc.is_in(table[name], totals)
        if cells.options.totals == "drop":
            table = table.filter(pc.invert(is_total))
            continue
        count = pc.sum(is_total).as_py()
        cause = f"a label reads like a total or an average of the others, and is counted as data ({count:,} rows)"
        file = cells.sources[0].file if len(cells.sources) == 1 else None
        warn(InputError(cause, file=file, place=f"column {name!r}", found=listed(totals.to_pylist()), fix=_SETTING))
    return table
