"""The findings that a draft could state. Each title says what its claims test, and no more."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..model.result import Cell, Result
from .plan import Plan
from .quoting import as_title, cell_call
from .results import Drafted, drafted_results

_MOST_FINDINGS = 3
_MOST_CLAIMS = 12


class Candidate(NamedTuple):
    id: str
    """Of those that share one, the first that is established is kept."""
    title: str
    claims: list[str]
    body: str

    @property
    def text(self) -> str:
        claims = ",\n                ".join([f'"{self.id}", {as_title(self.title)}', *self.claims])
        return f"{{% call finding({claims}) %}}\n{self.body}\n{{% endcall %}}"


def why_no_finding(plan: Plan) -> str | None:
    """A label would rest on something that only the author knows."""
    if not plan.decisions["unit"].sure:
        return "the unit is a guess"
    if plan.empty_value is None and any(metric in plan.empty for metric in plan.chosen("metric")[:1]):
        return "some outcomes are empty"
    return None


def candidates(plan: Plan, results: Mapping[str, Result]) -> Iterator[Candidate]:
    """Of the first metric alone, since nothing adjusts for looking through several."""
    drafted = drafted_results(plan)
    for each in drafted:
        if each.column != drafted[0].column:
            return
        result = results[each.name]
        keys = {"model"} if each.purpose == "rating" else set(plan.chosen("arm")) if "arm" not in each.spec else set()
        cells = [cell for cell in result["cells"] if cell["at"].keys() == keys and cell["estimate"] is not None]
        label = "rating" if each.purpose == "rating" else plan.metrics[each.column]["label"]
        is_over_x = bool(plan.chosen("x")) and not plan.sized and each.purpose != "trend"
        overall = " overall" if each.spec.get("by", plan.chosen("by")) or is_over_x else ""
        if each.purpose == "rating" or (each.purpose == "mean" and "compare" in each.spec):
            is_lower_better = plan.metrics.get(each.column, {}).get("better") == "lower"
            yield from _ranked(each, cells, _in_a_sentence(label), overall, is_lower_better)
        elif each.purpose == "change":
            yield from _changes(each, cells, label + overall, plan.chosen("baseline")[0])
        elif each.purpose == "trend" and plan.decisions["x"].sure:
            yield from _trend(each, cells, label + overall, plan.arm if keys else None, plan.arm_count if keys else 1)


def _ranked(result: Drafted, cells: list[Cell], label: str, overall: str, is_lower_better: bool) -> Iterator[Candidate]:
    if len(cells) < 2:
        return
    best, *_, worst = sorted(cells, key=_estimate, reverse=not is_lower_better)
    first, last = (cell_call(result.name, cell["at"]) for cell in (best, worst))
    most, side = ("lowest", "below") if is_lower_better else ("highest", "above")
    body = f"It is at {_shown(first)}."
    yield Candidate("ranking", f"{_name(best)} has the {most} {label}{overall}", [f"{first}.is_{most}"], body)
    body = f"They are at {_shown(first)} and {_shown(last)}."
    title = f"{_name(best)} is {side} {_name(worst)} in {label}{overall}"
    yield Candidate("ranking", title, [f"{first}.is_{side}({last})"], body)


def _changes(result: Drafted, cells: list[Cell], label: str, baseline: str) -> Iterator[Candidate]:
    differing = [cell for cell in cells if cell["verdict"] in ("higher", "lower")]
    for number, cell in enumerate(sorted(differing, key=lambda cell: -abs(_estimate(cell)))[:_MOST_FINDINGS], 1):
        call, way = cell_call(result.name, cell["at"]), cell["verdict"]
        title = f"{label} is {way} with {_name(cell)} than with {baseline}"
        yield Candidate(f"change-{number}", title, [f"{call}.is_{way}"], f"The difference is {_shown(call)}.")


def _trend(result: Drafted, cells: list[Cell], label: str, arm: str | None, arms: int) -> Iterator[Candidate]:
    """One arm's trend is not picked out of several, since those are not adjusted."""
    if len(cells) == arms <= _MOST_CLAIMS and {cell["verdict"] for cell in cells} in ({"higher"}, {"lower"}):
        way, calls = cells[0]["verdict"], [cell_call(result.name, cell["at"]) for cell in cells]
        title = f"{label} tends to {'rise' if way == 'higher' else 'fall'} with {result.spec['x']}"
        if arm:
            title, body = f"{title}, for each {arm}", f"{{{{ table({result.name}) }}}}"
        else:
            body = f"The slope is {_shown(calls[0])}."
        yield Candidate("trend", title, [f"{call}.is_{way}" for call in calls], body)


def _estimate(cell: Cell) -> float:
    return float(cell["estimate"] or 0)


def _name(cell: Cell) -> str:
    return next(iter(cell["at"].values()))


def _shown(call: str) -> str:
    return f"{{{{ {call} }}}} ({{{{ {call}.interval }}}})"


def _in_a_sentence(label: str) -> str:
    return label[0].lower() + label[1:] if label[1:2].islower() else label
