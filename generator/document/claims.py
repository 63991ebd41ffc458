"""What a finding claims, and whether the data bear it out."""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from corpus_tools.errors import InputError

from ..model import formats
from ..model.result import Cell, Result
from ..model.snapshot import Claim, Finding
from ..results.view import interval_text, verdict_sentence, view_of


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

    @property
    def subject(self) -> str:
        """As a reader knows it."""
        return f"{self.result['title']} ({formats.at_text(self.result, self.cell['at'])})"

    def described(self) -> str:
        return f"{self.subject} is {formats.estimate_text(self.result, self.cell)}"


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


def tested_claim(quoted: Quoted, name: str) -> Assertion:
    result, cell = quoted.result, quoted.cell
    try:
        status, says, why = view_of(result).claims[name](result, cell)
    except InputError as error:
        raise InputError(f"{quoted.call} {error.cause}", fix=error.fix) from None
    interval = f" ({interval_text(result, cell)})" if status == "contradicted" and cell["low"] is not None else ""
    claim = Claim(
        text=f"{quoted.call}.{name}",
        status=status,
        tested=True,
        reason=f"{quoted.described()}{interval}. {why}",
        says=f"{quoted.subject} {says}",
    )
    return Assertion(claim, [quoted], status == "supported")


def plain_claim(text: str, holds: bool | None, seen: str, cells: Sequence[Quoted]) -> Assertion:
    """A comparison, which is no way around the test. `holds` is None where a side of it is undefined."""
    weak = [quoted for quoted in cells if quoted.cell["label"] == "suggestive"]
    if holds is False or (holds is None and not weak):
        numbers = "; ".join(quoted.described() for quoted in cells)
        claim = Claim(text=text, status="contradicted", tested=False, reason=f"{seen} does not hold. {numbers}.")
    elif weak:
        why = " ".join(f"{q.described()}. {verdict_sentence(q.result, q.cell)}" for q in weak)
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
