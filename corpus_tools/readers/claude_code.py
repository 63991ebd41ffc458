"""Result streams and transcripts of Claude Code: a row per session and model."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..errors import InputError, Warn
from ..json_fields import Record, label, part
from ..json_files import head, not_a, peek, records, stem
from . import ColumnType, Row, refuse_foreign
from ._claude_session import Session
from ._message_ledger import MessageLedger
from ._tally import Tally
from ._tokens import SIDE_COLUMNS, TOKEN_COLUMNS, Spend, Tokens, anthropic_extras, anthropic_tokens

COLUMNS: dict[str, ColumnType] = {
    "run": "text",
    "model": "text",
    **TOKEN_COLUMNS,
    **SIDE_COLUMNS,
    "messages": "integer",
    "reported_cost": "number",
    "error": "boolean",
}
_NOTHING = Spend(Tokens(), Tokens())


def recognises(path: Path) -> bool:
    # A pasted image can make the first message too long to be parsed from the start of the file.
    return any(map(_is_event, peek(path))) or '\n{"parentUuid":' in f"\n{head(path)}"


def companions(path: Path) -> list[Path]:
    """A session's transcript and those of its subagents are read together."""
    if session := _session_of_subagent(path):
        return [session]
    folder = path.parent / stem(path) / "subagents"
    return sorted(file for ending in ("jsonl", "jsonl.gz") for file in folder.rglob(f"agent-*.{ending}"))


def holds_text(path: Path) -> bool:
    return True


def read(path: Path, warn: Warn) -> Iterator[Row]:
    refuse_foreign(path, "claude-code")
    if _session_of_subagent(path):
        cause = "a subagent is counted with its session's transcript, so that this file gives 0 rows of its own"
        warn(InputError(cause, file=path, fix="Name the sessions' transcripts only. Their subagents are found."))
        return

    sessions: dict[str, Session] = {}
    spent: dict[str, dict[str | None, Spend]] = defaultdict(dict)
    messages: Counter[tuple[str, str | None]] = Counter()
    with closing(MessageLedger()) as ledger:
        _scan(path, None, sessions, ledger, warn)
        if not sessions:
            raise not_a("a Claude Code transcript or result stream", path)
        for subagent in companions(path):
            _scan(subagent, next(reversed(sessions)), sessions, ledger, warn)
        for run, model, number, spend in ledger.totals():
            spent[run][model] = spent[run].get(model, _NOTHING).plus(spend)
            messages[run, model] += number

    tally = Tally(path)
    for run, session in sessions.items():
        for model, spend, cost, from_messages in _models(session, spent[run], tally):
            row: Row = {"run": run, "model": model, **spend.columns()}
            counted = messages[run, model] if from_messages else None
            yield row | {"messages": counted, "reported_cost": cost, "error": session.error}
    tally.report(warn)


def _is_event(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    if kind == "result":
        return "modelUsage" in record or "total_cost_usd" in record or "num_turns" in record
    return kind == "system" and "subtype" in record and ("session_id" in record or "sessionId" in record)


def _session_of_subagent(path: Path) -> Path | None:
    folder = next((folder for folder in path.parents if folder.name == "subagents"), None)
    if folder is None or not path.name.startswith("agent-") or folder.parent.name in ("", ".."):
        return None
    transcripts = (folder.parent.with_name(f"{folder.parent.name}.{ending}") for ending in ("jsonl", "jsonl.gz"))
    return next(filter(Path.is_file, transcripts), None)


def _scan(path: Path, parent: str | None, sessions: dict[str, Session], ledger: MessageLedger, warn: Warn) -> None:
    tally = Tally(path)
    run = parent or stem(path)
    for place, record in records(path, warn):
        if not _is_event(record):
            continue
        try:
            named = label(record, "sessionId", "session_id")
            run = named if named and (parent is None or named in sessions) else run
            session = sessions.get(run) or sessions.setdefault(run, Session(place))
            if record["type"] == "result":
                session.take_result(record, tally, place)
            elif record["type"] == "system" and record["subtype"] == "init":
                session.main_model = label(record, "model")
            elif record["type"] == "assistant":
                side = bool(parent or record.get("isSidechain") or record.get("parent_tool_use_id"))
                session.streamed |= "session_id" in record and "sessionId" not in record
                session.unreported_since = session.unreported_since or place
                _take_message(record, run, side, ledger, tally, place, path)
        except InputError as error:
            raise error.at(path, place) from None
    tally.report(warn)


def _take_message(
    record: Record, run: str, side: bool, ledger: MessageLedger, tally: Tally, place: str, path: Path
) -> None:
    message = record["message"]
    model = label(message, "model")
    # Claude Code writes notices of its own, such as an API's error, as replies of this model.
    if model == "<synthetic>":
        return
    if not (usage := part(message, "usage")):
        tally.add(place, "line", "the reply has no usage, so that its tokens are not counted")
        return
    identifier = label(message, "id") or label(record, "requestId", "uuid") or f"{path.name!a} {place}"
    if not ledger.put(identifier, 0, run, model, side, anthropic_tokens(usage)):
        tally.add(place, "line", "the output count of a repeated message goes down, and the larger one is kept")
    for position, (extra_model, tokens) in enumerate(anthropic_extras(usage, model), start=1):
        ledger.put(identifier, position, run, extra_model, True, tokens)


def _models(
    session: Session, from_messages: dict[str | None, Spend], tally: Tally
) -> Iterator[tuple[str | None, Spend, float | None, bool]]:
    """Each model's tokens and cost, and whether they were summed from messages. Results are preferred."""
    if reported := session.reported():
        if session.unreported_since:
            cause = "no result reports the replies from here on, so that their tokens are not counted"
            tally.add(session.unreported_since, "session", cause)
        yield from ((model, spend, cost, False) for model, (spend, cost) in reported.items())
    elif not from_messages:
        tally.add(session.place, "session", "the session reports no tokens, so that its counts are empty")
        yield session.main_model, _NOTHING, None, False
    elif session.streamed:
        cause = "no result reports the session's totals: `output` is left empty, and the other counts may be too low"
        tally.add(session.place, "session", cause, "Read the session's transcript in place of its stream.")
        for model, spend in from_messages.items():
            finished = (tokens._replace(output=None, reasoning=None) for tokens in (spend.tokens, spend.side))
            yield model, Spend(*finished), None, True
    else:
        yield from ((model, spend, None, True) for model, spend in from_messages.items())
