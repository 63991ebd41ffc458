"""Rows that sum up the others, which would otherwise be counted as data."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..errors import InputError, Warn, listed
from .cells import Cells
from .header import Row, Rows, filled

_TOTAL = re.compile(r"(.+ )?(sub-?)?totals?( ?\(.*\))?:?|(sum|summe|gesamt|totale|totaal|合計|合计|итого):?", re.I)
_AVERAGE = re.compile(r"(average|avg\.?|mean|median|overall|all):?", re.I)


def without_totals(cells: Cells, rows: Rows, warn: Warn) -> Rows:
    """A total is told from a label that reads alike by its empty cells, or by standing alone at the end."""
    if cells.options.totals == "keep":
        yield from rows
        return
    held: list[Row] = []
    labels: set[str] = set()
    above: Sequence[str] = ()
    for item in rows:
        row = item[1]
        if (not row[0].strip() and "" not in labels) or _sums_up(row[0] or _first_word(row)):
            if above:
                held.append(Row(*item))
                continue
            labels.update((_first_word(row), row[0].strip()))
        elif held:
            yield from _sift(cells, held, above, labels, warn, at_end=False)
            held = []
        above = row
        yield item
    yield from _sift(cells, held, above, labels, warn, at_end=True)


def _first_word(row: Sequence[str]) -> str:
    return next((cell.strip() for cell in row if cell.strip()), "")


@lru_cache(maxsize=4096)
def _sums_up(cell: str) -> bool:
    return len(cell) < 100 and bool(_TOTAL.fullmatch(cell.strip()) or _AVERAGE.fullmatch(cell.strip()))


def _sift(cells: Cells, held: list[Row], above: Sequence[str], labels: set[str], warn: Warn, at_end: bool) -> Rows:
    words = [_first_word(row) if _sums_up(_first_word(row)) else "" for _, row in held]
    stand_alone = at_end and len(set(words)) == len(words)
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
                fix="Set the table's `totals: drop` to leave it out, or `totals: keep` if it is data.",
            )
            if word:
                raise doubt
            warn(doubt)
        labels.add(word)
        yield line, row
