"""What kept a test from clearing the bar, with its numbers. Each is a clause, to follow a colon."""

from ..model import formats
from ..model.result import Cell, Result
from .view import view_of

ADJUSTMENTS = {"holm": "Holm's adjustment", "bh": "the Benjamini–Hochberg adjustment"}


def reference(result: Result, *, named: bool = True) -> str:
    """What a cell is tested against. Unless `named`, a baseline is the zero of the estimates' scale."""
    if named and view_of(result).against_baseline and result["baseline"]:
        return formats.level_name(result, result["arm"] or "", result["baseline"])
    return formats.value_text(result, against, signed=False) if (against := result.get("against")) else "zero"


def excludes_reference(result: Result, cell: Cell) -> bool:
    low, high, against = cell["low"], cell["high"], result.get("against", 0.0)
    return low is not None and high is not None and (low - against) * (high - against) > 0


def too_few_units(result: Result, cell: Cell) -> str:
    return f"There are too few units to test: n = {cell['n']}, and {cell.get('reason', 'the test needs more')}."


def direction_obstacle(result: Result, cell: Cell) -> str:
    span, what = formats.range_text(result, cell), reference(result, named=False)
    if cell["p"] is not None and cell["p"] < result["alpha"] and "adjust" in result:
        raised = _after_adjusting(result, cell, cell.get("p_adjusted"))
        return f"{formats.p_equals(cell['p'])} would clear the bar alone, but {raised}"
    if span is None:
        return cell.get("reason", "there is no interval")
    if excludes_reference(result, cell):
        test = f"the test cannot rule out {what} ({formats.p_equals(cell['p'])})"
        return f"{test}, although the approximate interval, {span}, just does"
    return f"the data cannot rule out anything from {span}, {what} included"


def equivalence_obstacle(result: Result, cell: Cell) -> str:
    low, high, margin = cell.get("equivalence_low"), cell.get("equivalence_high"), result["margin"] or 0
    inner = formats.equivalence_interval_text(result, cell)
    if low is None or high is None:
        return cell.get("reason", "there is no interval")
    if max(-low, high) < margin and "adjust" in result:
        return f"its {inner} is inside the margin, but {_after_adjusting(result, cell, cell.get('p_equivalence'))}"
    return f"that needs the whole {inner} to lie inside the margin"


def _after_adjusting(result: Result, cell: Cell, p: float | None) -> str:
    family = sum(other["at"].keys() == cell["at"].keys() and other["p"] is not None for other in result["cells"])
    adjustment = f"{ADJUSTMENTS[result['adjust']]} for {formats.counted(family, 'comparison')}"
    return f"after {adjustment} {formats.p_equals(p)}, which is not under α = {result['alpha']:g}"
