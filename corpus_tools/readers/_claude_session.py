"""What the `result` events of one Claude Code session add up to."""

from dataclasses import dataclass, field

from ..json_fields import Record, count, number, part, printable
from ._tally import Tally
from ._tokens import Spend, Tokens, anthropic_tokens

_FIELDS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
_Totals = dict[str | None, tuple[Tokens, float | None]]
"""Tokens and cost by model."""


@dataclass
class Session:
    place: str
    streamed: bool = False
    main_model: str | None = None
    error: bool | None = None
    unreported_since: str | None = None
    """The place of the first reply that no result has covered yet."""
    _main_loops: list[Tokens] = field(default_factory=list)
    _latest: _Totals = field(default_factory=dict)
    _before_resets: list[_Totals] = field(default_factory=list)

    def take_result(self, result: Record, tally: Tally, place: str) -> None:
        self.error = bool(result.get("is_error")) or str(result.get("subtype")).startswith("error")
        main_loop = anthropic_tokens(part(result, "usage"))
        usages = part(result, "modelUsage")
        totals: _Totals = {
            printable(model): (Tokens(*(count(usage, name) for name in _FIELDS)), number(usage, "costUSD"))
            for model in usages
            if (usage := part(usages, model))
        }
        if any(tokens.total for tokens, _ in totals.values()):
            if any(self._went_down(model, totals) for model in self._latest):
                tally.add(place, "result", "the running totals go down, as after /clear, and are read as a new count")
                self._before_resets.append(self._latest)
            self._latest = totals
            self._main_loops.append(main_loop)
        elif main_loop.total:
            cause = "the result has no modelUsage, so that subagents and internal calls are not counted"
            tally.add(place, "result", cause, "Use a newer Claude Code, or read the session's transcript.")
            self._before_resets.append({self.main_model: (main_loop, None)})
        else:
            # After a crash the result's counts are all zero, and say nothing about what was spent.
            return
        self.unreported_since = None

    def reported(self) -> dict[str | None, tuple[Spend, float | None]]:
        totals: _Totals = {}
        for stretch in (*self._before_resets, self._latest):
            for model, (tokens, cost) in stretch.items():
                so_far, cost_so_far = totals.get(model, (Tokens(), 0.0))
                known_cost = None if cost is None or cost_so_far is None else cost + cost_so_far
                totals[model] = so_far.plus(tokens), known_cost
        return {model: (Spend(tokens, self._side(model, tokens)), cost) for model, (tokens, cost) in totals.items()}

    def _went_down(self, model: str | None, totals: _Totals) -> bool:
        return model not in totals or totals[model][0].since(self._latest[model][0]) is None

    def _side(self, model: str | None, tokens: Tokens) -> Tokens:
        """What lies outside the main loop. It is known only where one result covers the whole session."""
        if len(self._main_loops) != 1 or self._before_resets or self.main_model not in self._latest:
            return Tokens()
        if not self._main_loops[0].total:
            return Tokens()
        return (tokens.since(self._main_loops[0]) or Tokens()) if model == self.main_model else tokens
