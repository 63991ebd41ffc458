"""Columns for the settings in which runs of one model on one task differ, so that they are not averaged as one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, repeat
from typing import NamedTuple

import pyarrow as pa

from ..errors import InputError, Warn, listed
from ..readers import LogFile, Row, Settings
from .cells import Cells, fold
from .options import Expected

_SUBJECT = ("task", "model", "solver", "condition")
_ALL = "settings"
_UNSET = "unset"


class _Run(NamedTuple):
    file: LogFile
    subject: tuple[object, ...]
    settings: Settings | None
    rows: int


class RunSettings:
    def __init__(self) -> None:
        self._runs: list[_Run] = []

    def take(self, rows: Sequence[Row], file: LogFile, settings: Mapping[object, Settings] | None) -> None:
        if not settings:
            self._runs.append(_Run(file, (), None, len(rows)))
            return
        for subject, alike in groupby(rows, lambda row: tuple(map(row.get, _SUBJECT))):
            self._runs.append(_Run(file, subject, settings.get(subject[-1]), len(list(alike))))

    def add_columns(self, cells: Cells, path_columns: Iterable[str], expected: Expected, warn: Warn) -> None:
        """Where the paths already tell the runs apart, the table gets them only if the study asks for one."""
        taken = {*cells.columns, *map(fold, path_columns)}
        whole = _unused(_ALL, taken)
        names = {key: _unused(key, taken) for key in self._differing(by_labels=False)}
        mixed = self._differing(by_labels=True)
        declared = cells.options.types.keys() & names.values()
        if not names or not (mixed or declared or {whole, *names.values()} & expected.labels):
            return
        described = [{key: (run.settings or {}).get(key, _UNSET) for key in names} for run in self._runs]
        self._add(cells, whole, [", ".join(map("=".join, own.items())) for own in described])
        used = set(map(fold, expected.named | expected.labels))
        # A study that names `run` may join a list of its runs, whose columns would clash with these.
        if "run" not in used or whole in used or declared:
            for key, name in names.items():
                self._add(cells, name, [own[key] for own in described])
        if mixed and "run" not in expected.labels and used.isdisjoint([whole, *(fold(names[key]) for key in mixed)]):
            cause = "runs of one model on one task differ in their settings, and a mean would take them for one"
            fix = f"Put the column `{whole}` in the study's `arm` or `by`, or filter on it."
            warn(InputError(cause, file=next(iter(mixed.values())).path, found=listed(mixed), fix=fix))

    def _differing(self, by_labels: bool) -> dict[str, LogFile]:
        """Each setting that differs, with a file in which it does."""
        groups: dict[object, list[tuple[LogFile, Settings]]] = defaultdict(list)
        for run in self._runs:
            if run.settings is not None:
                groups[run.subject, by_labels and run.file.labels].append((run.file, run.settings))
        return {
            key: file
            for (_, first), *others in groups.values()
            for file, settings in others
            for key in {**first, **settings}
            if first.get(key) != settings.get(key)
        }

    def _add(self, cells: Cells, name: str, values: Sequence[str]) -> None:
        spread = [cell for run, value in zip(self._runs, values, strict=True) for cell in repeat(value, run.rows)]
        cells.column(name).chunks.append((0, pa.array(spread, pa.string())))


def _unused(name: str, taken: set[str]) -> str:
    while fold(name) in taken or not fold(name):
        name = f"setting_{name}"
    taken.add(fold(name))
    return name
