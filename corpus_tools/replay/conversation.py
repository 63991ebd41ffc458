"""Conversations and pipelines, whatever file they came from."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..errors import InputError

Role = Literal["system", "user", "assistant", "tool"]


class ToolCall(NamedTuple):
    name: str
    arguments: str
    id: str | None = None


class Message(NamedTuple):
    role: Role
    text: str
    calls: tuple[ToolCall, ...] = ()
    reply_to: str | None = None
    """The id of the call that this tool output answers."""
    digest: str | None = None
    """What the author wants a digest to say of this message."""
    demonstration: bool = False
    """Part of a worked example in the prompt: always sent, and never a step."""

    @property
    def counted_text(self) -> str:
        """The text, then each call as `name(arguments)` on a line of its own."""
        if not self.calls:
            return self.text
        return "\n".join(filter(None, [self.text, *(f"{call.name}({call.arguments})" for call in self.calls)]))

    @property
    def is_pinned(self) -> bool:
        return self.role == "system" or self.demonstration

    def as_chat(self) -> dict[str, Any]:
        """The message as a chat API takes it. An API refuses calls and replies without ids, so those become text."""
        if self.role == "tool":
            if self.reply_to is None:
                return {"role": "user", "content": self.text}
            return {"role": "tool", "content": self.text, "tool_call_id": self.reply_to}
        if self.calls and all(call.id for call in self.calls):
            calls = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in self.calls
            ]
            return {"role": self.role, "content": self.text, "tool_calls": calls}
        return {"role": self.role, "content": self.counted_text}


@dataclass(frozen=True)
class Conversation:
    name: str
    messages: Sequence[Message]
    tools: str = ""
    """The tools' definitions, which are sent at every step."""
    inherited: int = 0
    """How many messages a branch shares with the conversation that it left. They are context, but not steps."""


class PipelineStep(NamedTuple):
    name: str
    text: str
    digest: str | None = None
    core: bool = False
    depends_on: tuple[str, ...] = ()

    def check_follows(self, earlier: Container[str], run: str) -> None:
        found = f"run {run!r}, step {self.name!r}"
        if self.name in earlier:
            raise InputError("a run has the same step twice", found=found, fix="Give each step of a run its own name.")
        if unknown := [name for name in self.depends_on if name not in earlier]:
            raise InputError(
                "a step depends on one that does not come before it in its run",
                found=f"{found}, depends on {unknown[0]!r}",
                fix="Name earlier steps only in `depends_on`, as their `step` spells them.",
            )


@dataclass(frozen=True)
class Pipeline:
    """One run of a chain in which each step reads what the earlier ones wrote."""

    name: str
    steps: Sequence[PipelineStep]
