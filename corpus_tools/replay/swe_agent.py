"""SWE-agent's trajectories."""

from ..errors import InputError
from ..json_fields import Record, label, parts
from .chat_formats import MessageParser, as_text
from .conversation import Message


def attempts_of(record: Record, parser: MessageParser) -> list[list[Message]]:
    return [_messages(attempt, parser) for attempt in parts(record, "attempts") or [record]]


def _messages(record: Record, parser: MessageParser) -> list[Message]:
    if not (history := parts(record, "history")):
        raise InputError("the trajectory has no `history`", fix="Use the .traj file as SWE-agent wrote it.")
    messages: list[Message] = []
    turns = 0
    for item in history:
        for message in parser.parse(item):
            if item.get("is_demo"):
                message = message._replace(demonstration=True)
            elif message.role == "assistant":
                turns += 1
            elif turns and message.role != "system" and item.get("message_type") in (None, "observation"):
                # Without function calling, the environment speaks as the user.
                ids = item.get("tool_call_ids")
                reply_to = str(ids[0]) if ids and isinstance(ids, list) else message.reply_to
                message = message._replace(role="tool", reply_to=reply_to)
            messages.append(message)

    # Some versions stop `history` before the last call to the model, which was sent and paid for all the same.
    for step in parts(record, "trajectory")[turns:]:
        messages += [
            Message("assistant", label(step, "response") or ""),
            Message("tool", as_text(step.get("observation"))),
        ]
    return messages
