"""Entries of `metrics` and `levels` that apply to nothing. A misspelt one would lose its margin or its name unseen."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

from corpus_tools.errors import InputError, suggest

from ..model.result import Result
from .load import StudyFile


def unused_entries(file: StudyFile, columns: Collection[str], results: Mapping[str, Result]) -> Iterator[InputError]:
    """Suggestions come from the results alone, which are public whatever their tables are."""
    study, error = file.study, file.document.error
    borrowed = {spec.metric for spec in study.results.values()}
    measured = [column for spec in study.results.values() for column in spec.number_columns() + spec.other_columns()]
    for name in study.metrics:
        if name not in columns and name not in borrowed:
            yield error(
                ("metrics", name), f"no table has a column {name!r}, so this is unused", suggest(name, measured)
            )

    present: dict[str, set[str]] = {}
    for result in results.values():
        for column, levels in result["levels"].items():
            present.setdefault(column, set()).update(level for level, _ in levels)
    for column, declared in study.levels.items():
        if column not in columns and column not in present:
            yield error(
                ("levels", column), f"no table has a column {column!r}, so this is unused", suggest(column, present)
            )
        # A level can be absent for good reason, such as a `where`, so only a near miss is a likely mistake.
        others = {level.lower(): level for level in present.get(column, set()) - declared.keys()}
        for level in declared:
            if level not in present.get(column, ()) and (near := get_close_matches(level.lower(), others, 1, 0.8)):
                cause = f"no result has {level!r} as a level of {column!r}"
                yield error(("levels", column, level), cause, f"Did you mean {others[near[0]]!r}?")
