"""`sort`: the order of an exhibit's rows, by merit or by name."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from .entries import RESULT, Entry, grouped

SORTS = ("best", "name")

Key = tuple[object, ...]


def by_name(name: str) -> Key:
    """Without regard to case, and with digits by their value: run2, Run10."""
    return tuple(float(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", name.casefold())))


def by_merit(entries: Sequence[Entry], *, every_result: bool) -> Key:
    """The first result decides, unless all are parts of one bar. Its pooled cell speaks for those that it pools."""
    own = [entry for entry in entries if every_result or entry.name == entries[0].name]
    fewest = min(len(entry.at) for entry in own)
    known = [entry.estimate for entry in own if len(entry.at) == fewest and entry.estimate is not None]
    if not known:
        return (math.inf,)
    return ((1 if own[0].result["metric"]["better"] == "lower" else -1) * fmean(known),)


def nested(
    entries: Iterable[Entry], columns: Sequence[str], key: Callable[[str, str | None, list[Entry]], Key]
) -> list[Entry]:
    """Orders the levels of the first column, and inside each of them those of the next."""
    if not columns:
        return list(entries)
    groups = sorted(grouped(entries, columns[:1]).items(), key=lambda group: key(columns[0], group[0][0], group[1]))
    return [entry for _, group in groups for entry in nested(group, columns[1:], key)]


def sorted_columns(sort: str | None, compared: str | None, columns: Iterable[str], steps: str | None) -> set[str]:
    """Merit is among the levels that were compared, if any were. What a layout runs along keeps its order."""
    if sort == "best" and compared:
        return {compared} - {steps}
    return set(columns) - {RESULT, steps} if sort else set()
