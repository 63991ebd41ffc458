"""What a finding claims, and whether the data bear it out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NoReturn

from corpus_tools.errors import InputError

from ..model import formats
from ..model.result import Cell, Result
from ..model.snapshot import Claim, Finding
from . import wording


class Quoted(NamedTuple):
    """A cell, with the result that it belongs to."""

    name: str
    result: Result
    cell: Cell

    @property
    def call(self) -> str:
        """As a page would ask for it."""
        coordinates = ", ".join(f'{column}="{level}"' for column, level in self.cell["at"].items())
        return f"{self.name}({coordinates})"

    def described(self) -> str:
        result, cell = self.result, self.cell
        return f"{result['title']} ({formats.at_text(result, cell['at'])}) is {formats.estimate_text(result, cell)}"


class Assertion:
    """A claim, as page.md holds it. It has no truth value: `weak and strong` would keep the strong one alone."""

    def __init__(self, claim: Claim, cells: Sequence[Quoted], holds: bool) -> None:
        self._claim, self._cells, self._holds = claim, cells, holds

    def __bool__(self) -> NoReturn:
        fix = (
            "Give `finding` each claim as an argument of its own, with commas between them. "
            "To count, pick or sort cells by their numbers, use a `sql` table over the result."
        )
        raise InputError("a claim cannot be used with `and`, `or`, `not`, `in` or a chain such as a < b < c", fix=fix)

    def __str__(self) -> NoReturn:
        raise InputError("a claim cannot be printed", fix="Give it to `finding`, or print the cell itself.")

    def __eq__(self, other: object) -> NoReturn:
        raise InputError("a claim cannot be compared", fix="Give `finding` the claim itself.")


def directional_claim(quoted: Quoted, side: Literal["higher", "lower"]) -> Assertion:
    estimate = _tested_estimate(quoted, f"is_{side}")
    toward = estimate if side == "higher" else -estimate
    supported = toward > 0 and quoted.cell["verdict"] in (side, "negligible")
    against = "That is on the other side of zero." if toward < -1e-12 else None
    return _tested_claim(quoted, f"is_{side}", supported, against)


def equivalence_claim(quoted: Quoted) -> Assertion:
    estimate, margin = _tested_estimate(quoted, "is_equivalent"), quoted.result["margin"]
    if margin is None:
        fix = "Give the metric or the result a `margin`: the largest difference that would not matter."
        raise InputError(f"{quoted.call}.is_equivalent needs a margin, and {quoted.name!r} has none", fix=fix)
    within = formats.margin_text(quoted.result, margin)
    supported = quoted.cell["verdict"] in ("equivalent", "negligible")
    against = f"That is outside the margin of {within}." if abs(estimate) > margin * (1 + 1e-9) else None
    return _tested_claim(quoted, "is_equivalent", supported, against, f" It is not shown to be within {within}.")


def _tested_estimate(quoted: Quoted, claim: str) -> float:
    if quoted.cell["label"] == "descriptive":
        fix = f"Use a `contrast` for a test, or a plain condition such as {quoted.call}.estimate > 0."
        raise InputError(f"{quoted.call} is descriptive: no test was made, so it has no `{claim}`", fix=fix)
    estimate = quoted.cell["estimate"]
    return estimate if isinstance(estimate, int | float) else 0.0


def _tested_claim(quoted: Quoted, name: str, supported: bool, against: str | None, shortfall: str = "") -> Assertion:
    result, cell = quoted.result, quoted.cell
    sentence = wording.verdict_sentence(result, cell) + ("" if supported else shortfall)
    interval = f" ({formats.interval_text(result, cell)})" if against and cell["low"] is not None else ""
    claim = Claim(
        text=f"{quoted.call}.{name}",
        status="supported" if supported else "contradicted" if against else "short",
        tested=True,
        reason=f"{quoted.described()}{interval}. {against or sentence}",
    )
    return Assertion(claim, [quoted], supported)


def plain_claim(text: str, holds: bool | None, seen: str, cells: Sequence[Quoted]) -> Assertion:
    """A comparison, which is no way around the test. `holds` is None where a side of it is undefined."""
    weak = [quoted for quoted in cells if quoted.cell["label"] == "suggestive"]
    if holds is False or (holds is None and not weak):
        numbers = "; ".join(quoted.described() for quoted in cells)
        claim = Claim(text=text, status="contradicted", tested=False, reason=f"{seen} does not hold. {numbers}.")
    elif weak:
        why = " ".join(f"{q.described()}. {wording.verdict_sentence(q.result, q.cell)}" for q in weak)
        claim = Claim(text=text, status="short", tested=False, reason=f"It rests on a suggestive number. {why}")
    else:
        claim = Claim(text=text, status="supported", tested=False, reason=f"{seen} holds.")
    return Assertion(claim, cells, bool(holds))


def judged(finding_id: str, title: str, assertions: Sequence[Assertion], line: int) -> Finding:
    claims = [assertion._claim for assertion in assertions]
    statuses = {claim["status"] for claim in claims}
    finding = Finding(id=finding_id, title=title, label="descriptive", claims=claims, line=line)
    if "contradicted" in statuses:
        finding["label"] = "contradicted"
    elif "short" in statuses:
        finding["label"] = "suggestive"
    elif any(claim["tested"] for claim in claims):
        finding["label"] = "established"
    return finding
