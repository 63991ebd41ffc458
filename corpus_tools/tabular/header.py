"""Which row holds the column names, and what they are."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..errors import InputError, listed
from . import limits
from .cells import fold

SEARCHED_ROWS = 50
_NUMBER = re.compile(r"[-+]?[\d.,]*\d%?")


Rows = Iterator[tuple[int, Sequence[str]]]
"""Each row with its line number."""


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def extent(cells: Sequence[str]) -> int:
    """The width without trailing empty cells."""
    return next((index for index in range(len(cells), 0, -1) if cells[index - 1].strip()), 0)


def known_names(cells: Sequence[str], known: Collection[str]) -> int:
    return sum(1 for name in set(map(fold, cells)) if name in known)


def find_header(rows: Sequence[Row], known: Collection[str]) -> int:
    """The header's index among a file's first rows that are not blank.

    It is the first row, unless a later one is fuller or has the study's names, and comes before the numbers start.
    """
    widths = Counter(extent(row.cells) for row in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    best = 0
    for index, (_, cells) in enumerate(rows):
        header = rows[best].cells
        names, best_names = known_names(cells, known), known_names(header, known)
        has_numbers = any(_NUMBER.fullmatch(cell.strip()) for cell in cells)
        is_wide = extent(cells) >= usual and filled(cells) > 1
        is_title = filled(header) == 1 and best_names == 0
        # An unnamed index column leaves a header one cell short of its rows.
        is_fuller = filled(cells) > filled(header) + (not header[0].strip())
        if is_title and filled(cells) > 1 and (usual > 1 or names):
            best = index
        elif is_fuller and is_wide and (names > best_names or (names == best_names == 0 and not has_numbers)):
            best = index if names or extent(cells) == usual else best
        elif best_names == 0 and not has_numbers and names >= min(2, usual):
            best = index
        elif has_numbers and is_wide and usual > 2:
            break
    return best


def column_names(header: Row, given: Sequence[str] | None, counts: str) -> list[str]:
    """The names, with "" for a column that has none."""
    place = f"{counts} {header.line}"
    names = [" ".join(name.splitlines()).strip() for name in given or header.cells[: extent(header.cells)]]
    limits.check(len(names), limits.COLUMNS, "columns in a table", place)
    if given and len(given) < extent(header.cells):
        cause = f"`names` has {len(given)} names, but the row has {extent(header.cells)} cells"
        raise InputError(cause, place=place, fix="Give a name for every column, in order.")
    repeated = [name for name, count in Counter(map(fold, names)).items() if name and count > 1]
    if repeated:
        raise InputError(
            "two columns have the same name",
            place=place,
            found=listed(repeated),
            fix="Rename one, or list a name for every column in the table's `names`. If this row is not the header, "
            "set `header` to the one that is, or to 0 for none.",
        )
    return names
