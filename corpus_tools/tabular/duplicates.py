"""The same rows twice, from a file that is matched twice or from a copy of it."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from ..csv_out import table_rows
from ..errors import InputError
from ..patterns import Match
from .cells import Cells

_SAMPLED_ROWS = 8


def without_duplicates(table: pa.Table, cells: Cells, matches: Sequence[Match]) -> pa.Table:
    if len(matches) == 1 or cells.options.duplicates == "keep":
        return table
    copies = _copies(table, cells, matches)
    if not copies:
        return table
    if cells.options.duplicates is None:
        copy, original = next(iter(copies.items()))
        twice = matches[copy].path == matches[original].path
        raise InputError(
            "the file is matched twice" if twice else "the file has the same rows as another of the table's files",
            file=cells.sources[copy].file,
            found=None if twice else matches[original].path,
            fix="Narrow `from`, or set the table's `duplicates: drop` to read the rows once, or `duplicates: keep` "
            "if they are separate measurements. A {name} in `from` also tells files apart.",
        )
    spans = (cells.span(index) for index in range(len(matches)) if index not in copies)
    return pa.concat_tables(table[span.start : span.stop] for span in spans).combine_chunks()


def _copies(table: pa.Table, cells: Cells, matches: Sequence[Match]) -> dict[int, int]:
    """For each file that repeats an earlier one, that one."""
    first: dict[str, int] = {}
    copies = {
        index: seen for index, (path, _) in enumerate(matches) if (seen := first.setdefault(path, index)) != index
    }
    shapes = [(len(cells.span(index)), *match.columns.values()) for index, match in enumerate(matches)]
    counts = Counter(shapes)
    suspects = [index for index, shape in enumerate(shapes) if shape[0] and counts[shape] > 1 and index not in copies]
    if not suspects:
        return copies
    samples = {index: cells.span(index)[:: len(cells.span(index)) // _SAMPLED_ROWS + 1] for index in suspects}
    rows = table_rows(table.take([row for sample in samples.values() for row in sample]))
    alike: dict[tuple[object, ...], list[int]] = {}
    for index, sample in samples.items():
        earlier = alike.setdefault((shapes[index], *(next(rows) for _ in sample)), [])
        for other in earlier:
            ours, theirs = cells.span(index), cells.span(other)
            if table[ours.start : ours.stop].equals(table[theirs.start : theirs.stop]):
                copies[index] = other
                break
        else:
            earlier.append(index)
    return copies
