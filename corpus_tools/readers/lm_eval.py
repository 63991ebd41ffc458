"""Sample files of lm-evaluation-harness: a row per document, filter and metric."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError, Warn, listed
from ..json_fields import Record, as_number, count, label, part, printable
from ..json_files import document, not_a, peek, records
from . import ColumnType, Row, refuse_foreign
from ._scores import SCORE_COLUMNS, mean_differs
from ._tally import Tally

COLUMNS: dict[str, ColumnType] = {**SCORE_COLUMNS, "filter": "text"}
_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.-]*\d)"
_SAMPLES = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl(\.gz)?")
_RESULTS = re.compile(rf".+_{_TIME}\.json(\.gz)?")


def recognises(path: Path) -> bool:
    if first := peek(path):
        return _is_sample(first[0]) or _is_summary(first[0])
    # The first value is too long to peek at, so the name decides.
    return bool(_SAMPLES.fullmatch(path.name) or (_RESULTS.fullmatch(path.name) and path.name.startswith("results_")))


def companions(path: Path) -> list[Path]:
    """The results file of the same run, which alone names the model. `--output_path x.json` changes its prefix."""
    if not (name := _SAMPLES.fullmatch(path.name)):
        return []
    same_run = sorted(file for ending in ("json", "json.gz") for file in path.parent.glob(f"*_{name['time']}.{ending}"))
    return [file for file in same_run if file.name.startswith("results_")][:1] or same_run[:1]


def holds_text(path: Path) -> bool:
    return not _RESULTS.fullmatch(path.name)


def read(path: Path, warn: Warn) -> Iterator[Row]:
    refuse_foreign(path, "lm-eval")
    try:
        if name := _SAMPLES.fullmatch(path.name):
            yield from _read_samples(path, printable(name["task"]), name["time"], warn)
        elif name := _RESULTS.fullmatch(path.name):
            _check_results(path, name["time"], warn)
        else:
            raise InputError(
                "the file's name does not give the task and the run, which lm-eval records nowhere else",
                fix="Keep lm-eval's own names: samples_TASK_TIME.jsonl beside results_TIME.json.",
            )
    except InputError as error:
        raise error.at(path) from None


def _is_sample(record: Record) -> bool:
    return "doc_id" in record and ("filtered_resps" in record or {"filter", "metrics"} <= record.keys())


def _is_summary(record: Record) -> bool:
    return isinstance(record.get("results"), dict) and ("n-shot" in record or "n-samples" in record)


def _summary(path: Path) -> Record:
    summary = document(path)
    if not isinstance(summary, dict) or not _is_summary(summary):
        raise not_a("a results file of lm-eval", path)
    return summary


def _check_results(path: Path, time: str, warn: Warn) -> None:
    """A results file has only averages. It gives no rows, so that one glob can match both kinds of file."""
    tasks = part(_summary(path), "n-samples")
    names = (_SAMPLES.fullmatch(file.name) for file in path.parent.glob(f"samples_*_{time}.jsonl*"))
    logged = {name["task"] for name in names if name}
    if (absent := [task for task in tasks if task not in logged]) or not logged:
        cause = f"there is no samples file for {len(absent):,} of the run's {len(tasks):,} tasks, which give 0 rows"
        fix = "Run lm-eval with --log_samples, and keep its samples_*.jsonl files beside this one."
        warn(InputError(cause, file=path, found=listed(absent, 3), fix=fix))


def _run(path: Path, task: str, warn: Warn) -> tuple[str | None, Record, int | None]:
    """The model, the task's summary and its number of documents."""
    for file in companions(path):
        summary = _summary(file)
        try:
            size = count(part(summary, "n-samples", task), "effective")
            return label(summary, "model_name"), part(summary, "results", task), size
        except InputError as error:
            raise error.at(file) from None
    fix = "Put the run's results_TIME.json in the same folder."
    warn(InputError("the run's results file is missing, so that `model` is empty on every row", file=path, fix=fix))
    return None, {}, None


def _read_samples(path: Path, task: str, time: str, warn: Warn) -> Iterator[Row]:
    model, stated, size = _run(path, task, warn)
    tally = Tally(path)
    lines_of_item: Counter[str] = Counter()
    repeats: Counter[tuple[str, str]] = Counter()
    scores: dict[str, list[float]] = defaultdict(list)
    for place, record in records(path, warn):
        try:
            if (item := label(record, "doc_id")) is None:
                raise not_a("a sample of lm-eval, which has a doc_id", path, place)
            filter_name, metrics = _filter_and_metrics(record, stated, lines_of_item[item])
        except InputError as error:
            raise error.at(path, place) from None
        lines_of_item[item] += 1
        repeats[item, filter_name] += 1
        if (replicate := repeats[item, filter_name]) > 1:
            tally.add(place, "line", "the document occurs again under the same filter, and is read as a replicate")
        if not metrics:
            tally.add(place, "line", "the line has no metric, so that its score is empty")
        for name in metrics or [""]:
            # The filter is part of the name, as in lm-eval's summary, so that two filters are not averaged unawares.
            metric = printable(f"{name},{filter_name}") if name else None
            score = as_number(record.get(name)) if name else None
            if metric and score is not None:
                scores[metric].append(score)
            elif metric:
                cause = "a metric's value is missing or is not one number, as with BLEU, and is left empty"
                tally.add(place, "score", cause)
            values = (model, task, item, replicate, metric, score, time, filter_name)
            yield dict(zip(COLUMNS, values, strict=True))

    tally.report(warn)
    if not lines_of_item:
        warn(InputError("the file has no samples, so that it gives 0 rows", file=path, place="line 1"))
    elif size is not None and size != len(lines_of_item):
        warn(InputError(f"the file holds {len(lines_of_item):,} of the task's {size:,} documents", file=path))
    else:
        _check_means(path, scores, stated, warn)


def _filter_and_metrics(record: Record, stated: Record, earlier_lines: int) -> tuple[str, list[str]]:
    metrics = record.get("metrics")
    if isinstance(metrics, list) and all(isinstance(name, str) for name in metrics):
        return label(record, "filter") or "none", metrics
    # Before November 2024 lines named neither. They come filter by filter, in the order of the summary.
    by_filter = defaultdict(list)
    for name, comma, filter_name in (key.partition(",") for key in stated):
        if comma and name in record:
            by_filter[printable(filter_name)].append(name)
    if earlier_lines >= len(by_filter):
        raise InputError(
            "the line does not list its metrics, and the run's results file does not tell them",
            fix="Put the run's own results_TIME.json in the same folder.",
        )
    return list(by_filter.items())[earlier_lines]


def _check_means(path: Path, scores: dict[str, list[float]], stated: Record, warn: Warn) -> None:
    fix = "The rows hold each document's own value. If the task does not average them, as for perplexity, use SQL."
    for metric, values in scores.items():
        figure = as_number(stated.get(metric))
        if figure is not None and (fault := mean_differs(path, metric, sum(values) / len(values), [figure], fix)):
            warn(fault)
