"""What the author asked for, and the study that is proposed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corpus_tools.errors import InputError, listed, suggest

NONE = "none"
"""Given to a flag, it turns that guess off."""

Ask = Callable[[str, Sequence[str], str], str]
"""Takes a question, its possible answers and the default, and returns an answer."""


@dataclass(frozen=True)
class Request:
    """The command's flags. What is None or empty is guessed."""

    arm: str | None = None
    baseline: str | None = None
    unit: Sequence[str] = ()
    pair: Sequence[str] = ()
    by: Sequence[str] = ()
    metrics: Sequence[str] = ()
    wide: Sequence[str] = ()
    title: str | None = None
    authors: Sequence[str] = ()
    evidence: str = "measured"
    publish: bool | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """The table's options, as study.yml would give them."""
    ask: Ask | None = None


class Decision(NamedTuple):
    value: list[str]
    why: str
    sure: bool = True


@dataclass
class Plan:
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    """As in study.yml. The last is the one that the results read."""
    decisions: dict[str, Decision] = field(default_factory=dict)
    """By the name of the flag that overrides each."""
    notes: list[str] = field(default_factory=list)
    metrics: dict[str, dict[str, str]] = field(default_factory=dict)
    compared: list[str] = field(default_factory=list)
    """The metrics that the baseline and another arm both have."""
    is_paired: bool = True
    is_usage: bool = False
    where: str | None = None
    example_arm: str | None = None

    def chosen(self, role: str) -> list[str]:
        return self.decisions[role].value if role in self.decisions else []

    def decide(self, role: str, guess: Decision, request: Request, question: str, others: Sequence[str]) -> list[str]:
        """Records the guess, or at a terminal the author's answer where the guess is unsure."""
        if not guess.sure and request.ask and len(others) > 1 and len(guess.value) <= 1:
            answer = request.ask(question, others, guess.value[0] if guess.value else NONE)
            guess = Decision([] if answer == NONE and role != "baseline" else [answer], "you chose it")
        self.decisions[role] = guess
        return guess.value


def given(flag: str, names: Sequence[str], known: Sequence[str]) -> Decision:
    """What a flag names, in the file's own spelling. Several may be joined by commas."""
    spellings = {name.lower(): name for name in known} | {name: name for name in known}
    values = []
    for name in (part.strip() for each in names for part in ([each] if each in known else each.split(","))):
        if spelling := spellings.get(name) or spellings.get(name.lower()):
            values.append(spelling)
        elif name != NONE or flag in ("baseline", "metric"):
            raise InputError(f"--{flag} {name!r} is not in the data", found=listed(known, 40), fix=suggest(name, known))
    return Decision(list(dict.fromkeys(values)), f"you gave --{flag}")
