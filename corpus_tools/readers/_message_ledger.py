"""The usage of each message in a Claude Code log, which repeats a message once for each of its content blocks."""

import sqlite3
from collections.abc import Iterator

from ._tokens import Spend, Tokens

_KEEP_LATEST = """
    insert into usage values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    on conflict do update set input = excluded.input, cache_write = excluded.cache_write,
        cache_read = excluded.cache_read, output = excluded.output, reasoning = excluded.reasoning
    where coalesce(excluded.output, 0) >= coalesce(output, 0)
"""
_TOTALS = """
    select run, model, side, sum(position = 0),
        sum(input), sum(cache_write), sum(cache_read), sum(output), sum(reasoning)
    from usage group by run, model, side order by min(rowid)
"""


class MessageLedger:
    """Kept in a temporary database, which spills to disk: a long log has millions of message ids."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute(
            "create table usage (message, position, run, model, side, input, cache_write, cache_read, output, "
            "reasoning, unique (message, position))"
        )

    def put(self, message: str, position: int, run: str, model: str | None, side: bool, tokens: Tokens) -> bool:
        """Replaces what is known of a message's call, unless its output would go down: then the answer is False."""
        return self._database.execute(_KEEP_LATEST, (message, position, run, model, side, *tokens)).rowcount > 0

    def totals(self) -> Iterator[tuple[str, str | None, int, Spend]]:
        """The run, the model, the number of messages and their tokens, for main and side chains in turn."""
        for run, model, side, messages, *counts in self._database.execute(_TOTALS):
            tokens = Tokens(*counts)
            yield run, model, messages, Spend(tokens, tokens if side else tokens.zeroed())

    def close(self) -> None:
        self._database.close()
