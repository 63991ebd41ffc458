"""A cell of a table as the turns of a conversation, to be read by a person.

Nothing is refused and no text is lost: what has no known shape is shown as the JSON that it is.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from .chat_formats import ROLES, TEXT_BLOCKS, THINKING_BLOCKS

_STARTS_AS_RECORDS = re.compile(r"""\s*(?:\[\s*)?\{\s*["']""")
_MOST_PYTHON_CHARACTERS = 2_000_000
_MOST_DEPTH = 20
_ONE_LINE = 120
_HOLDERS = ("messages", "conversations", "conversation", "choices", "output", "message")
_BODIES = ("value", "parts", "text", "tool_calls", "function_call", "refusal")
_CALLS = ("tool_use", "tool_call", "function_call")
_RESULTS = ("tool_result", "_call_output")
_MEDIA = ("image", "audio", "video", "file", "document")


class Turn(NamedTuple):
    role: str
    """`system`, `user`, `assistant` or `tool`, or the data's own word."""
    kind: Literal["text", "reasoning", "call", "result", "other"]
    text: str
    name: str = ""
    """A tool's, or what something other than text is."""
    call_id: str = ""
    failed: bool = False


def conversation(cell: str) -> list[Turn] | None:
    """None unless it holds messages as OpenAI, Anthropic, Inspect or ShareGPT write them."""
    records = _records(_parsed(cell)) if _STARTS_AS_RECORDS.match(cell) else []
    if not any(map(_is_message, records)):
        return None
    turns, tools = [], dict[str, str]()
    for turn in (turn for record in records for turn in _turns(record)):
        if turn.kind == "call":
            tools[turn.call_id] = turn.name
        name = turn.name or (tools.get(turn.call_id, "") if turn.kind == "result" else "")
        turns.append(turn._replace(role=_whole(turn.role), text=_whole(turn.text), name=_whole(name)))
    return turns


def _whole(text: str) -> str:
    """A log that was cut in the middle of an emoji holds half of a character."""
    return text.encode(errors="replace").decode()


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if len(text) > _MOST_PYTHON_CHARACTERS:
            return None
    # pandas writes a list to CSV as Python would print it.
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text.strip())))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def _records(value: Any, depth: int = 0) -> list[Any]:
    """The messages, out of any request or response that wraps them."""
    if isinstance(value, list) and depth < _MOST_DEPTH:
        return [record for item in value for record in _records(item, depth + 1)]
    if isinstance(value, dict) and not _is_message(value) and depth < _MOST_DEPTH:
        held = [value[key] for key in _HOLDERS if isinstance(value.get(key), list | dict)]
        if any(map(_is_message, records := _records(held, depth + 1))):
            return [{"role": "system", "content": value.get("system")}] * bool(value.get("system")) + records
    return [value]


def _kind(record: dict[str, Any]) -> str:
    return kind if isinstance(kind := record.get("type"), str) else ""


def _speaker(record: dict[str, Any]) -> str:
    speaker = record.get("role") or (record.get("value") is not None and record.get("from"))
    return speaker if isinstance(speaker, str) else ""


def _is_message(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    kind = _kind(record)
    if speaker := _speaker(record):
        return "content" in record or (speaker.lower() in ROLES and not record.keys().isdisjoint(_BODIES))
    # A model's own answer can be JSON with a `type`, so a bare block must have a block's keys too.
    if kind in TEXT_BLOCKS:
        return "text" in record and record.keys() <= {"type", "text", "citations", "annotations", "logprobs"}
    is_known = kind.endswith((*_CALLS, *_RESULTS, "_call", *THINKING_BLOCKS))
    return is_known and not record.keys().isdisjoint(("id", "call_id", "tool_use_id", "summary", kind))


def _turns(record: Any) -> Iterator[Turn]:
    if not isinstance(record, dict) or not (speaker := _speaker(record)):
        yield _block(record, "assistant")
        return
    role: str = ROLES.get(speaker.lower(), speaker)
    content = _first(record, "content", "value", "parts", "text")
    if speaker == "function_call":
        calls = _parsed(content) if isinstance(content, str) else content
        yield from map(_call, calls if isinstance(calls, list) else [calls or content])
        return
    if role == "tool":
        error = _first(record, "error")
        said = "\n".join(filter(None, (_texts(content), _texts(_first(error, "message") or error))))
        yield Turn(role, "result", said, _name(record), str(_first(record, "tool_call_id") or ""), bool(error))
        return
    thought = _first(record, "reasoning_content", "reasoning", "thinking")
    turns = [Turn(role, "reasoning", _texts(thought))] * bool(thought)
    blocks = content if isinstance(content, list) else [content] * (content not in (None, ""))
    turns += [_block(block, role) for block in (*blocks, *filter(None, [record.get("refusal")]))]
    calls = _first(record, "tool_calls") or _first(record, "function_call") or []
    calls = (_parsed(calls) or calls) if isinstance(calls, str) else calls
    turns += map(_call, calls if isinstance(calls, list) else [calls])
    rest = {key: value for key, value in record.items() if key not in ("role", "from") and value}
    yield from turns or [Turn(role, "text", "") if content is not None or not rest else Turn(role, "text", _json(rest))]


def _block(block: Any, role: str) -> Turn:
    if not isinstance(block, dict):
        return Turn(role, "text", block if isinstance(block, str) else _json(block))
    kind = _kind(block)
    if kind.endswith(_RESULTS):
        said, call = _texts(_first(block, "content", "output")), _first(block, "tool_use_id", "call_id")
        return Turn("tool", "result", said, _name(block), str(call or ""), block.get("is_error") is True)
    if kind.endswith((*_CALLS, "_call")):
        return _call(block)
    if kind in THINKING_BLOCKS:
        keys = ("summary",) if block.get("redacted") else ("thinking", "reasoning", "content", "summary", "text")
        return Turn(role, "reasoning", next(filter(None, (_texts(block.get(key)) for key in keys)), ""))
    if isinstance(text := _first(block, "text", "refusal"), str):
        return Turn(role, "text", text)
    if medium := next((word for word in _MEDIA if word in kind), None):
        return Turn(role, "other", "", medium)
    return Turn(role, "other", _json(block), kind or "data")


def _call(call: Any) -> Turn:
    if not isinstance(call, dict):
        return Turn("assistant", "call", _texts(call))
    inner = next((part for key in ("function", "custom") if isinstance(part := call.get(key), dict)), call)
    arguments = _first(inner, "arguments", "input", "args", "parameters", "action")
    if arguments is None:
        arguments = {key: value for key, value in inner.items() if key not in ("type", "id", "name")} or ""
    name, call_id = _name(inner) or _kind(call).removesuffix("_call"), _first(call, "call_id", "id")
    return Turn("assistant", "call", _texts(arguments), name, str(call_id or ""))


def _name(record: dict[str, Any]) -> str:
    return name if isinstance(name := _first(record, "name", "function"), str) else ""


def _first(record: Any, *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None) if type(record) is dict else None


def _texts(content: Any) -> str:
    """Text as it is, the text of blocks, and anything else as JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(block, dict) and _is_plain(block) for block in content):
        turns = (_block(block, "") for block in content)
        return "\n".join(f"[{turn.name}, not shown]" if turn.kind == "other" else turn.text for turn in turns)
    return _json(content)


def _is_plain(block: dict[str, Any]) -> bool:
    kind = _kind(block)
    if kind.endswith("text"):
        return isinstance(block.get("text"), str)
    return any(word in kind for word in _MEDIA) and not block.keys().isdisjoint((kind, "source", "image_url"))


def _json(value: Any) -> str:
    try:
        line = json.dumps(value, ensure_ascii=False)
        return line if len(line) <= _ONE_LINE else json.dumps(value, ensure_ascii=False, indent=1)
    except RecursionError:
        return "[nested too deeply to show]"
