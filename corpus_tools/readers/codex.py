"""Rollouts of Codex CLI and the output of `codex exec --json`: a row per session and model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, Warn
from ..json_fields import Record, count, label, part
from ..json_files import not_a, peek, records, stem
from . import ColumnType, Row, refuse_foreign
from ._tally import Tally
from ._tokens import TOKEN_COLUMNS, Tokens

COLUMNS: dict[str, ColumnType] = {"run": "text", "model": "text", **TOKEN_COLUMNS, "error": "boolean"}
_ROLLOUT_LINES = ("session_meta", "turn_context", "event_msg", "response_item")
_EXEC_LINES = ("thread.started", "turn.started", "turn.completed", "turn.failed")


@dataclass
class _Session:
    place: str
    model: str | None = None
    forked_from: str | None = None
    error: bool | None = None
    running_total: Tokens = field(default_factory=Tokens)
    spent: dict[str | None, Tokens] = field(default_factory=dict)

    def take(self, total: Tokens, last_call: Tokens | None, tally: Tally, place: str) -> None:
        """Books what the running total has gained to the model in use. A repeated snapshot gains nothing."""
        if (gained := total.since(self.running_total)) is None:
            if total.total and last_call not in (None, total):
                raise InputError(
                    "the running total of tokens goes down without starting again from zero",
                    fix="Check whether lines were reordered, or two rollouts were joined.",
                )
            tally.add(place, "line", "the running total of tokens goes down, and is read as a new count from zero")
            gained = total
        self.running_total = total
        if gained.total:
            self.spent[self.model] = self.spent.get(self.model, Tokens()).plus(gained)


def recognises(path: Path) -> bool:
    return any(map(_is_event, peek(path)))


def companions(path: Path) -> list[Path]:
    return []


def holds_text(path: Path) -> bool:
    return True


def read(path: Path, warn: Warn) -> Iterator[Row]:
    refuse_foreign(path, "codex")
    tally = Tally(path)
    sessions: dict[str, _Session] = {}
    run = stem(path)
    for place, record in records(path, warn):
        if not _is_event(record):
            continue
        try:
            started = label(record["payload"], "id") if record["type"] == "session_meta" else label(record, "thread_id")
            # A fork's rollout goes on with a copy of its parent's, whose first line starts no other session.
            if started and (run not in sessions or started != sessions[run].forked_from):
                run = started
            if run not in sessions:
                sessions[run] = _Session(place)
            _take(record, sessions[run], tally, place)
        except InputError as error:
            raise error.at(path, place) from None
    if not sessions:
        raise not_a("a Codex rollout or the output of `codex exec --json`", path)

    for run, session in sessions.items():
        if not session.spent:
            tally.add(session.place, "session", "the session reports no tokens, so that its counts are empty")
        for model, tokens in (session.spent or {session.model: Tokens()}).items():
            yield {"run": run, "model": model, **tokens.columns(), "error": session.error}
    tally.report(warn)


def _is_event(record: Record) -> bool:
    kind = record.get("type")
    return kind in _EXEC_LINES or (kind in _ROLLOUT_LINES and isinstance(record.get("payload"), dict))


def _take(record: Record, session: _Session, tally: Tally, place: str) -> None:
    payload = part(record, "payload")
    match record["type"]:
        case "session_meta" if parent := label(payload, "forked_from_id"):
            session.forked_from = session.forked_from or parent
            tally.add(place, "session", "the session is a fork, whose counts can include its parent's")
        case "turn_context":
            session.model = label(payload, "model") or session.model
        case "event_msg" if payload.get("type") == "token_count":
            if total := part(payload, "info", "total_token_usage"):
                last_call = part(payload, "info", "last_token_usage")
                session.take(_tokens(total), _tokens(last_call) if last_call else None, tally, place)
        case "turn.completed":
            session.error = False
            if total := part(record, "usage"):
                session.take(_tokens(total), None, tally, place)
        case "turn.failed":
            session.error = True
            tally.add(place, "turn", "the turn failed, and Codex reports no tokens for a failed turn")


def _tokens(usage: Record) -> Tokens:
    fields = ("input_tokens", "cache_write_input_tokens", "cached_input_tokens", "output_tokens")
    return Tokens(*(count(usage, name) for name in (*fields, "reasoning_output_tokens"))).without_cached_input()
