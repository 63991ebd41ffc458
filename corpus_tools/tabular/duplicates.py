"""The same rows twice: a file that is matched twice, a copy of it, or one that combines it with others."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from ..csv_out import table_rows
from ..errors import InputError
from ..patterns import Match
from .cells import Cells, is_string

_SAMPLED_ROWS = 8
_LEAST_PART_ROWS = 3
# Looking for parts is a courtesy, and these keep it cheap on a large table.
_MOST_COMPARED_ROWS = 200_000
_MOST_PAIRS = 1_000


def without_duplicates(table: pa.Table, cells: Cells, matches: Sequence[Match]) -> pa.Table:
    if len(matches) == 1 or cells.options.duplicates == "keep":
        return table
    copies = _copies(table, cells, matches)
    copies |= _parts(table, cells, matches, copies)
    if not copies:
        return table
    if cells.options.duplicates is None:
        copy, original = next(iter(copies.items()))
        twice = matches[copy].path == matches[original].path
        raise InputError(
            "the file is matched twice" if twice else "the file's rows are all in another of the table's files too",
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
    if len({tuple(match.columns.values()) for match in matches}) == len(matches):
        return copies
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


def _parts(table: pa.Table, cells: Cells, matches: Sequence[Match], copies: dict[int, int]) -> dict[int, int]:
    """For each file whose rows are all in a larger one, as in a combined file or a later save, that one."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for index, match in enumerate(matches):
        if index not in copies and _LEAST_PART_ROWS <= len(cells.span(index)) <= _MOST_COMPARED_ROWS:
            groups.setdefault(tuple(match.columns.values()), []).append(index)
    smaller = []
    for group in groups.values():
        largest = max(len(cells.span(index)) for index in group)
        smaller += [index for index in group if len(cells.span(index)) < largest]
    parts: dict[int, int] = {}

    @cache
    def is_varied(index: int, names: tuple[str, ...]) -> bool:
        """Rows with no identifier, such as a bare pass or fail, are alike by chance."""
        span = cells.span(index)
        return len(table[span.start : span.stop].group_by(list(names), use_threads=False).aggregate([])) * 2 > len(span)

    @lru_cache(maxsize=8)
    def counted(index: int, names: tuple[str, ...]) -> Counter[tuple[object, ...]]:
        span = cells.span(index)
        return Counter(table_rows(table[span.start : span.stop].select(names)))

    for index, other in _sharing_first_row(table, cells, smaller):
        ours, theirs = cells.span(index), cells.span(other)
        is_comparable = len(ours) < len(theirs) <= _MOST_COMPARED_ROWS and other not in copies
        if is_comparable and index not in parts and matches[index].columns == matches[other].columns:
            part = table[ours.start : ours.stop]
            # A combined file often has a column more, which says where each row came from.
            names = tuple(name for name in part.column_names if part[name].null_count < len(part))
            if is_varied(index, names) and _may_be_part(part.select(names), table[theirs.start : theirs.stop]):
                whole = counted(other, names)
                if all(whole[row] >= times for row, times in counted(index, names).items()):
                    parts[index] = other
    return parts


def _may_be_part(part: pa.Table, whole: pa.Table) -> bool:
    """A quick look in Arrow, since files with the same tasks often share a first row."""
    for position in range(len(part) - 1, 0, -(len(part) // _SAMPLED_ROWS + 1)):
        [row] = part[position : position + 1].to_pylist()
        same = [pc.equal(whole[name], value) for name, value in row.items() if value is not None]
        if same and not pc.any(reduce(pc.and_, same)).as_py():
            return False
    return True


def _sharing_first_row(table: pa.Table, cells: Cells, files: list[int]) -> list[tuple[int, int]]:
    """Each of these files with each other file that has its first row. Arrow first rules out nearly every row."""
    if not files:
        return []
    firsts = table.take([cells.span(index).start for index in files])
    firsts = firsts.select([name for name in firsts.column_names if not firsts[name].null_count])
    alike = pa.repeat(True, len(table))
    for name in firsts.column_names:
        values = firsts[name].cast(pa.string()) if is_string(firsts[name].type) else firsts[name]
        alike = pc.and_(alike, pc.is_in(table[name], values.combine_chunks()))
    positions = pc.indices_nonzero(alike)
    if not firsts.num_columns or len(positions) > _MOST_COMPARED_ROWS:
        return []
    holders: dict[tuple[object, ...], set[int]] = {}
    for position, row in zip(
        positions.to_pylist(), table_rows(table.select(firsts.column_names).take(positions)), strict=True
    ):
        holders.setdefault(row, set()).add(cells.source_index(position))
    pairs = (
        (index, other)
        for index, row in zip(files, table_rows(firsts), strict=True)
        for other in sorted(holders[row])
        if other != index
    )
    return list(islice(pairs, _MOST_PAIRS))
