"""Logs of Inspect AI, as `.eval` or `.json`: a row per sample, epoch and score."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ..errors import InputError, Warn
from ..json_fields import Record, as_number, count, label, number, part, parts, printable
from ..json_files import document, head, not_a, peek, stem
from . import ColumnType, Row, refuse_foreign
from ._eval_archive import header_then_samples, is_eval_archive
from ._scores import SCORE_COLUMNS, mean_differs, score_rows
from ._tally import Tally
from ._tokens import TOKEN_COLUMNS, TOTAL_DIFFERS, Tokens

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
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_OPENING = re.compile(r'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')

_ScoreKey = tuple[str, str]
"""A scorer, and the name of one of its scores."""


@dataclass(slots=True)
class _Sample:
    item: str
    epoch: int
    error: bool
    limit: str | None
    scores: dict[_ScoreKey, float | None]
    spent: Row


def recognises(path: Path) -> bool:
    return is_eval_archive(path) or bool(_OPENING.match(head(path))) or any(map(_is_header, peek(path)[:1]))


def companions(path: Path) -> list[Path]:
    return []


def holds_text(path: Path) -> bool:
    return True


def read(path: Path, warn: Warn) -> Iterator[Row]:
    refuse_foreign(path, "inspect")
    entries = header_then_samples(path) if path.suffix == ".eval" or is_eval_archive(path) else _json_entries(path)
    tally = Tally(path)
    place, header = next(entries)
    if not _is_header(header):
        raise not_a("an Inspect log", path, place)
    try:
        spec = header["eval"]
        model = label(spec, "model")
        run = label(spec, "eval_id", "task_id") or stem(path)
        shared: Row = {"model": model, "task": label(spec, "task"), "run": run, "solver": label(spec, "solver")}
        samples = []
        for place, record in entries:
            samples.append(_sample(record, model, tally, place))
        place = "the header"
        tally.report(warn)
        _check_completeness(header, len(samples), path, warn)
        _check_means(header, samples, path, warn)
    except InputError as error:
        raise error.at(path, place) from None

    # Samples are stored as they finish. Shorter first puts item 2 before item 10.
    samples.sort(key=lambda sample: (len(sample.item), sample.item, sample.epoch))
    keys = dict.fromkeys(key for sample in samples for key in sample.scores)
    uses = Counter(name for _, name in keys)
    metrics = {(scorer, name): name if uses[name] == 1 else f"{scorer}/{name}" for scorer, name in keys}
    for sample in samples:
        scores: list[Row] = [
            {"metric": metric, "score": sample.scores.get(key), "scorer": key[0]} for key, metric in metrics.items()
        ]
        identity: Row = {"item": sample.item, "replicate": sample.epoch, "error": sample.error, "limit": sample.limit}
        yield from score_rows(COLUMNS, shared | identity, scores, sample.spent)


def _is_header(record: Record) -> bool:
    return isinstance(record.get("eval"), dict) and {"task", "model"} <= record["eval"].keys()


def _json_entries(path: Path) -> Iterator[tuple[str, Record]]:
    log = document(path)
    if not isinstance(log, dict):
        raise not_a("an Inspect log", path)
    yield "line 1", log
    yield from ((f"sample {position}", sample) for position, sample in enumerate(parts(log, "samples"), start=1))


def _sample(record: Record, model: str | None, tally: Tally, place: str) -> _Sample:
    if (item := label(record, "id")) is None:
        raise InputError("the sample has no id", fix="Use the log as Inspect wrote it.")
    scores = dict(_scores(part(record, "scores"), tally, place))
    if record.get("invalidation"):
        scores = dict.fromkeys(scores)
        tally.add(place, "sample", "the sample was marked invalid, so that its scores are left empty")
    elif not scores:
        reason = "ended in an error" if record.get("error") else "was not scored"
        tally.add(place, "sample", f"the sample {reason}, so that its scores are empty")
    spent = _spent(part(record, "model_usage"), model, tally, place) | {"seconds": number(record, "total_time")}
    limit = label(part(record, "limit"), "type")
    return _Sample(item, count(record, "epoch") or 1, bool(record.get("error")), limit, scores, spent)


def _scores(scores: Record, tally: Tally, place: str) -> Iterator[tuple[_ScoreKey, float | None]]:
    for scorer in scores:
        whole = part(scores, scorer).get("value")
        for name, value in (whole if isinstance(whole, dict) else {scorer: whole}).items():
            score = _GRADES.get(value, _WORDS.get(value.lower())) if isinstance(value, str) else None
            score = as_number(value) if score is None else score
            # NaN is how a scorer declines to score.
            if score is None and value is not None and value == value:
                cause = "a score is not a number, C, P, I, N, yes or no, and is left empty, where Inspect may count 0"
                tally.add(place, "score", cause, "Have the scorer return a number, and run `inspect score` again.")
            yield (printable(scorer), printable(name)), score


def _spent(usages: Record, model: str | None, tally: Tally, place: str) -> Row:
    """The evaluated model's tokens by kind. Graders and other models are priced differently, so they stay apart."""
    if not usages:
        return {}
    own, cost, other = Tokens(), None, 0
    for name in usages:
        usage = part(usages, name)
        fields = ("input_tokens", "input_tokens_cache_write", "input_tokens_cache_read", "output_tokens")
        stated = Tokens(*(count(usage, field) for field in (*fields, "reasoning_tokens")))
        if (tokens := stated.fitted_to(count(usage, "total_tokens") or None)) is None:
            tally.add(place, "sample", TOTAL_DIFFERS)
            tokens = stated
        if name == model:
            own, cost = tokens, number(usage, "total_cost")
        else:
            other += tokens.total
    return own.columns() | {"other_tokens": other, "reported_cost": cost}


def _check_completeness(header: Record, found: int, path: Path, warn: Warn) -> None:
    status = label(header, "status") or "started"
    expected = count(part(header, "results"), "total_samples")
    if not found:
        fix = "Leave the log out, or run the evaluation again without --no-log-samples."
        warn(InputError("the log has no samples, so that it gives 0 rows", file=path, place="line 1", fix=fix))
    elif expected is not None and expected != found:
        warn(InputError(f"the log holds {found:,} of its {expected:,} samples", file=path))
    if found and status != "success":
        cause = f"the evaluation did not finish, so that its {found:,} samples may not be all of them"
        fix = "Finish it with `inspect eval-retry`, and keep only the new log."
        warn(InputError(cause, file=path, found=f"status {status[:40]!r}", fix=fix))


def _check_means(header: Record, samples: list[_Sample], path: Path, warn: Warn) -> None:
    if count(part(header, "results"), "total_samples") != len(samples):
        return
    stated: dict[_ScoreKey, list[float]] = defaultdict(list)
    for summary in parts(part(header, "results"), "scores"):
        key = label(summary, "scorer") or "", label(summary, "name") or ""
        values = (as_number(part(summary, "metrics", name).get("value")) for name in ("accuracy", "mean"))
        stated[key] += [value for value in values if value is not None]
    for key, figures in stated.items():
        by_item = defaultdict(list)
        for sample in samples:
            if (score := sample.scores.get(key)) is not None:
                by_item[sample.item].append(score)
        fix = (
            "The rows hold each epoch's own score. If the task has another reducer or its own grades, apply it in SQL."
        )
        if by_item and (fault := mean_differs(path, key[1], fmean(map(fmean, by_item.values())), figures, fix)):
            warn(fault)
