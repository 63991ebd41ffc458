"""Logs of Inspect AI, as `.eval` or `.json`: a row per sample, epoch and score."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError, Warn
from ..json_files import head, peek
from . import ColumnType, FileRows, LogFile, Row, refuse_foreign
from ._claims import Claims
from ._eval_archive import is_eval_archive
from ._inspect_log import Log, Sample, is_header, read_log
from ._inspect_usage import Usage
from ._scores import SCORE_COLUMNS, score_rows
from ._tokens import TOKEN_COLUMNS

COLUMNS: dict[str, ColumnType] = {
    **SCORE_COLUMNS,
    "scorer": "text",
    "solver": "text",
    "error": "boolean",
    "limit": "text",
    **TOKEN_COLUMNS,
    "other_tokens": "integer",
    "reported_cost": "number",
    "seconds": "number",
}
_OPENING = re.compile(r'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')


def recognises(path: Path) -> bool:
    return is_eval_archive(path) or bool(_OPENING.match(head(path))) or any(map(is_header, peek(path)[:1]))


def companions(path: Path) -> list[Path]:
    return []


def holds_text(path: Path) -> bool:
    return True


def read(path: Path, warn: Warn) -> Iterator[Row]:
    yield from next(read_together([LogFile(path)], warn)).rows


def read_together(files: Sequence[LogFile], warn: Warn) -> Iterator[FileRows]:
    """A retry writes a new log, with the samples that it reused and those that it ran again. The latest counts."""
    warnings: list[list[InputError]] = [[] for _ in files]
    logs = []
    for file, own in zip(files, warnings, strict=True):
        refuse_foreign(file.path, "inspect")
        logs.append(read_log(file.path, own.append))

    claims = Claims(files)
    latest: dict[tuple[object, ...], tuple[Log, Sample]] = {}
    for index in sorted(range(len(logs)), key=lambda index: _merit(logs[index]), reverse=True):
        log, kept, replaced = logs[index], [], []
        for sample in log.samples:
            key = log.task_id and (log.task_id, log.shared["model"], log.shared["task"], sample.item, sample.epoch)
            later = latest.setdefault((key, files[index].labels), (log, sample))
            if claims.keeps(index, key):
                kept.append(sample)
            else:
                replaced.append((sample, *later))
        if any(_was_scored_again(log, *one) for one in replaced):
            cause = "another log has these samples with other scores: both scores are kept, and the tokens count once"
            fix = "Keep one of the logs, or tell them apart with a {name} in `from`."
            warnings[index].append(InputError(cause, file=files[index].path, fix=fix))
            for sample, _, _ in replaced:
                sample.usage, sample.seconds = Usage(), None
            continue
        for sample, _, successor in replaced:
            _pass_on(sample, successor)
        if log.samples and not kept:
            warnings[index].clear()
        log.samples = kept

    for index, log in enumerate(logs):
        for warning in warnings[index]:
            warn(warning)
        yield FileRows(_rows(log), claims.repeats(index), claims.shares(index), {None: log.settings})


def _merit(log: Log) -> tuple[str, bool, int]:
    return log.created, log.status == "success", sum(len(sample.scores) for sample in log.samples)


def _was_scored_again(log: Log, sample: Sample, later_log: Log, later: Sample) -> bool:
    differs = any(score not in (None, later.scores.get(key)) for key, score in sample.scores.items())
    return differs and log.shared["run"] == later_log.shared["run"] and sample.uuid == later.uuid


def _pass_on(sample: Sample, successor: Sample) -> None:
    """An attempt that failed was paid for. Newer versions record it in the retry's log themselves."""
    if sample.error and not successor.was_retried and (sample.uuid != successor.uuid or not successor.error):
        successor.usage = successor.usage.plus(sample.usage)


def _rows(log: Log) -> Iterator[Row]:
    keys = dict.fromkeys(key for sample in log.samples for key in sample.scores)
    uses = Counter(name for _, name in keys)
    metrics = {(scorer, name): name if uses[name] == 1 else f"{scorer}/{name}" for scorer, name in keys}
    for sample in log.samples:
        scores: list[Row] = [
            {"metric": metric, "score": sample.scores.get(key), "scorer": key[0]} for key, metric in metrics.items()
        ]
        identity: Row = {"item": sample.item, "replicate": sample.epoch, "error": sample.error, "limit": sample.limit}
        once = sample.usage.columns() | {"seconds": sample.seconds}
        yield from score_rows(COLUMNS, log.shared | identity, scores, once)
