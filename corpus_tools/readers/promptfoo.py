"""Output of promptfoo, as JSON or JSON Lines: a row per result and score."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, Warn
from ..json_fields import Record, count, label, number, part, parts, printable
from ..json_files import head, not_a, peek, records, stem
from . import ColumnType, Row, refuse_foreign
from ._scores import SCORE_COLUMNS, score_rows
from ._tally import Tally
from ._tokens import TOKEN_COLUMNS, TOTAL_DIFFERS, Tokens

COLUMNS: dict[str, ColumnType] = {
    **SCORE_COLUMNS,
    "provider": "text",
    "prompt": "text",
    "condition": "text",
    "error": "boolean",
    "passed": "boolean",
    **TOKEN_COLUMNS,
    "other_tokens": "integer",
    "replayed_tokens": "integer",
    "reported_cost": "number",
    "seconds": "number",
}
_FAILED_BY_ERROR = 2
_OPENING = re.compile(r'\s*\{\s*("evalId":|("results":\s*\{\s*)?"version":\s*[23],\s*"timestamp":)')
# An unnamed prompt's label is its template, its source code, or "file: its first words".
_NAME = re.compile(r"(?!.*: )[\w .,:/+@#-]{1,80}")


@dataclass(slots=True)
class _Result:
    shared: Row
    test: str
    """A hash of what was asked. With --repeat, several test indices have the same one."""
    test_index: int | None
    prompt_index: int | None
    scores: dict[str, float | None]
    once: Row


def recognises(path: Path) -> bool:
    if first := peek(path):
        return _is_result(first[0]) or _summary(first[0]) is not None
    return bool(_OPENING.match(head(path)))


def companions(path: Path) -> list[Path]:
    return []


def holds_text(path: Path) -> bool:
    return True


def read(path: Path, warn: Warn) -> Iterator[Row]:
    refuse_foreign(path, "promptfoo")
    tally = Tally(path)
    results = []
    for place, record, shared in _entries(path, warn):
        try:
            results.append(_result(record, shared, tally, place))
        except InputError as error:
            raise error.at(path, place) from None
    tally.report(warn)
    if not results:
        warn(InputError("the file has no results, so that it gives 0 rows", file=path, place="line 1"))

    # Results are stored as they finish.
    results.sort(key=lambda result: (result.test_index or 0, result.test, result.prompt_index or 0))
    _name_conditions(results, path, warn)
    items: dict[str, str] = {}
    repeats: Counter[tuple[object, ...]] = Counter()
    for result in results:
        item = items.setdefault(result.test, result.test if result.test_index is None else str(result.test_index))
        repeats[key := (result.shared["run"], result.shared["condition"], item)] += 1
        scores: list[Row] = [{"metric": metric, "score": score} for metric, score in result.scores.items()]
        yield from score_rows(COLUMNS, result.shared | {"item": item, "replicate": repeats[key]}, scores, result.once)


def _is_result(record: Record) -> bool:
    return isinstance(record.get("provider"), dict) and isinstance(record.get("prompt"), dict) and "success" in record


def _summary(record: Record) -> Record | None:
    """The command wraps the summary in an outer object, and the library does not."""
    summary: Record = record["results"] if isinstance(record.get("results"), dict) else record
    stats = summary.get("stats")
    return summary if "results" in summary and isinstance(stats, dict) and "successes" in stats else None


def _entries(path: Path, warn: Warn) -> Iterator[tuple[str, Record, Row]]:
    for place, record in records(path, warn):
        if _is_result(record):
            yield place, record, {"run": stem(path)}
            continue
        if (summary := _summary(record)) is None:
            raise not_a("promptfoo's output", path, place)
        try:
            shared: Row = {"run": label(record, "evalId") or stem(path)}
            shared["task"] = label(part(record, "config"), "description")
            results = parts(summary, "results")
            expected = sum(count(summary["stats"], key) or 0 for key in ("successes", "failures", "errors"))
        except InputError as error:
            raise error.at(path, place) from None
        if len(results) != expected:
            warn(InputError(f"the file holds {len(results):,} results, but its totals count {expected:,}", file=path))
        yield from ((f"result {position}", result, shared) for position, result in enumerate(results, start=1))


def _result(record: Record, shared: Row, tally: Tally, place: str) -> _Result:
    provider = part(record, "provider")
    if not isinstance(record.get("success"), bool) or (model := label(provider, "label", "id")) is None:
        raise InputError("the result lacks its `provider` or `success`", fix="Use the file as promptfoo wrote it.")
    # A failed assertion fills `error` too. Before there was a failureReason, only an error left a result ungraded.
    reason = count(record, "failureReason")
    error = reason == _FAILED_BY_ERROR if reason else bool(record.get("error")) and not record.get("gradingResult")
    named = part(record, "namedScores")
    scores = {"score": number(record, "score")}
    scores |= {"named/score" if name == "score" else printable(name): number(named, name) for name in named}
    if error:
        scores = dict.fromkeys(scores)
        tally.add(place, "result", "the call ended in an error, so that its scores are empty")

    milliseconds = number(record, "latencyMs")
    once = _spent(part(record, "response"), tally, place) | {
        "passed": None if error else record["success"],
        "other_tokens": count(part(record, "gradingResult", "tokensUsed"), "total"),
        "reported_cost": number(record, "cost"),
        "seconds": None if milliseconds is None else milliseconds / 1000,
    }
    prompt = _prompt_name(part(record, "prompt"))
    shared = shared | {"model": model, "provider": label(provider, "id"), "prompt": prompt, "error": error}
    return _Result(shared, _test_hash(record), count(record, "testIdx"), count(record, "promptIdx"), scores, once)


def _spent(response: Record, tally: Tally, place: str) -> Row:
    usage = part(response, "tokenUsage")
    total, prompt = count(usage, "total"), count(usage, "prompt")
    if response.get("cached") or (not prompt and count(usage, "cached")):
        # promptfoo answered from its own store, and kept no split into prompt and completion.
        return {"replayed_tokens": total or count(usage, "cached")}
    details = part(usage, "completionDetails")
    cache_read = count(details, "cacheReadInputTokens") or count(usage, "cached")
    cache_write = count(details, "cacheCreationInputTokens")
    stated = Tokens(prompt, cache_write, cache_read, count(usage, "completion"), count(details, "reasoning"))
    if (tokens := stated.fitted_to(total)) is None:
        tally.add(place, "result", TOTAL_DIFFERS)
    return (tokens or stated).columns()


def _prompt_name(prompt: Record) -> str:
    name, text = label(prompt, "label", "display"), prompt.get("raw")
    if name and _NAME.fullmatch(name) and isinstance(text, str) and name.strip() != text.strip():
        return name
    return f"prompt-{_short_hash(name or str(text), 8)}"


def _test_hash(record: Record) -> str:
    # promptfoo adds variables of its own, which differ between repeats.
    own = {name: value for name, value in part(record, "vars").items() if name[:1] != "_" and name != "sessionId"}
    case = part(record, "testCase")
    return _short_hash(json.dumps([own, case.get("description"), case.get("assert")], sort_keys=True), 16)


def _short_hash(text: str, digits: int) -> str:
    return hashlib.sha256(printable(text).encode()).hexdigest()[:digits]


def _name_conditions(results: list[_Result], path: Path, warn: Warn) -> None:
    """A condition is a provider with a prompt. Two can share both names, as one model at two temperatures does."""
    indices: dict[str, set[int]] = defaultdict(set)
    names = [f"{result.shared['model']} / {result.shared['prompt']}" for result in results]
    for name, result in zip(names, results, strict=True):
        indices[name].add(result.prompt_index or 0)
    for name, result in zip(names, results, strict=True):
        alike = sorted(indices[name])
        result.shared["condition"] = name if len(alike) == 1 else f"{name} #{alike.index(result.prompt_index or 0) + 1}"
    if ambiguous := sum(len(indices[name]) > 1 for name in names):
        cause = f"different conditions have the same model and prompt on {ambiguous:,} results"
        warn(InputError(cause, file=path, fix="Compare them by `condition`, or give each provider a label."))
