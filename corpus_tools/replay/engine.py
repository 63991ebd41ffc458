"""Replays one conversation or pipeline under several policies."""

from collections.abc import Callable, Iterable, Iterator

from ..errors import InputError, listed
from .context import Context, Count, size_of
from .conversation import Conversation, Pipeline
from .history import ChatHistory, PipelineHistory
from .policies import POLICIES, Policy, parse_policy


def replay(
    source: Conversation | Pipeline,
    policies: Iterable[Policy | str] | None,
    count: Count,
    *,
    message_overhead: int = 0,
    advance: Callable[[float], None] | None = None,
) -> Iterator[Context]:
    """Yields what each policy would have sent, step by step. No policies means all that suit the source.

    `count` gives a text's tokens, and sees each message once. `advance` is told of each message counted.
    """
    history = (
        ChatHistory(source, count, message_overhead, advance)
        if isinstance(source, Conversation)
        else PipelineHistory(source, count, message_overhead, advance)
    )
    suitable = [name for name, policy in POLICIES.items() if isinstance(history, policy.reads)]
    chosen = [parse_policy(policy) if isinstance(policy, str) else policy for policy in policies or suitable]
    for policy in chosen:
        if not isinstance(history, policy.reads):
            kind = type(source).__name__.lower()
            raise InputError(f"the policy {policy.name} is not for a {kind}", fix=f"Use one of: {listed(suitable)}.")

    choices = [(str(policy), policy.choose(history)) for policy in chosen]
    tools, whole = history.tools_tokens, history.whole
    for label, step in zip(history.labels, history.steps, strict=True):
        full = tools + sum(whole.totals[step])
        output = whole.entries[step].tokens - message_overhead
        for name, remaining in choices:
            spans, read, written = next(remaining)
            yield Context(source.name, label, name, size_of(spans, tools), output, read, written, full, spans)
