"""One row for a session that goes on in a second file."""

from collections.abc import Sequence

from . import FileRows, LogFile, Row


def joined(files: Sequence[LogFile], rows: list[list[Row]], repeats: list[set[int]]) -> list[FileRows]:
    """`repeats` has, for each file, the positions of those that it repeats. A {name} keeps the parts apart."""
    linked = {index for index, others in enumerate(repeats) if others}.union(*repeats)
    first: dict[tuple[object, ...], tuple[int, Row]] = {}
    # A file that repeats none is where a session begins.
    for index in sorted(linked, key=lambda index: (bool(repeats[index]), index)):
        kept = []
        for row in rows[index]:
            owner, earlier = first.setdefault((files[index].labels, row["run"], row["model"]), (index, row))
            if owner == index:
                kept.append(row)
            else:
                _add(earlier, row)
                repeats[index].add(owner)
        rows[index] = kept
    return [FileRows(own, [files[n] for n in sorted(others)]) for own, others in zip(rows, repeats, strict=True)]


def _add(row: Row, more: Row) -> None:
    for name, value in more.items():
        so_far = row[name]
        if name == "error":
            row[name] = so_far if value is None else value
        elif isinstance(value, int | float) and isinstance(so_far, int | float):
            row[name] = so_far + value
        elif name.startswith("side_") or name in ("messages", "reported_cost"):
            row[name] = None
        elif so_far is None:
            row[name] = value
