"""What a cell's statistics mean, in plain sentences."""

from ..model import formats
from ..model.result import Caution, Cell, Result
from ..results.explanations import joined

CAUTIONS: dict[Caution, str] = {
    "multiplicity": "It would be inconclusive after Holm's adjustment for the number of comparisons made.",
    "one_unit": "It would be inconclusive if one particular unit were left out.",
    "dominated": "One unit holds more than half of the data behind it.",
}
SHORT_CAUTIONS: dict[Caution, str] = {
    "multiplicity": "lost after adjusting for many comparisons",
    "one_unit": "rests on one unit",
    "dominated": "one unit dominates",
}
EVIDENCE = {
    "measured": "observed directly",
    "replayed": "worked out by replaying recorded data, not observed",
    "scenario": "depends on assumed prices or weights",
    "reported": "taken from someone else's analysis",
    "synthetic": "made up by a program, not measured",
}


def verdict_sentence(result: Result, cell: Cell) -> str:
    if cell["estimate"] is None:
        return f"There is no estimate: {cell.get('reason', 'it is not defined')}."
    baseline = result["baseline"] if result["kind"] in ("contrast", "gate") else None
    reference = formats.level_name(result, result["arm"] or "", baseline) if baseline else "zero"
    margin = formats.margin_text(result, result["margin"]) if result["margin"] else ""
    direction = "Higher" if not isinstance(cell["estimate"], str) and cell["estimate"] > 0 else "Lower"
    evidence = "the interval excludes zero" if _excludes_zero(cell) else "the p-value clears the bar"
    if "adjust" in result:
        evidence = "the adjusted p-value clears the bar"
    match cell["verdict"]:
        case "higher" | "lower":
            return f"{direction} than {reference}: {evidence}."
        case "equivalent":
            return f"Equivalent to {reference}: any difference is within {margin}."
        case "negligible":
            return f"{direction} than {reference}, but by too little to matter: the difference is within {margin}."
        case "inconclusive":
            return _inconclusive(result, cell)
        case "directional":
            return "Every unit moved by the same amount, so there is no spread to test it against."
        case "insufficient":
            return f"There are too few units to test: n = {cell['n']}."
        case "met" | "unmet":
            failed = [condition["text"] for condition in cell.get("conditions", ()) if not condition["met"]]
            return f"The decision rule is not met. It fails on: {'; '.join(failed)}." if failed else "The rule is met."
    return "A description of the data: no test was made."


def _excludes_zero(cell: Cell) -> bool:
    return (cell["low"] or 0) * (cell["high"] or 0) > 0


def _inconclusive(result: Result, cell: Cell) -> str:
    span = formats.range_text(result, cell)
    if span is None:
        return f"Inconclusive: {cell.get('reason', 'there is no interval')}."
    if "adjust" in result and _excludes_zero(cell):
        return (
            f"Inconclusive after adjusting for the number of comparisons, although the unadjusted interval, {span}, "
            "excludes zero."
        )
    if _excludes_zero(cell):
        return f"Inconclusive: the test cannot rule out zero, although the approximate interval, {span}, just does."
    return f"Inconclusive: the data cannot rule out anything from {span}, zero included."


def wider_margin_sentence(result: Result, cell: Cell) -> str | None:
    if "wider_margin" not in result or "wider_equivalent" not in cell:
        return None
    outcome = "is equivalent" if cell["wider_equivalent"] else "is not shown to be equivalent"
    return f"At the wider margin of {formats.margin_text(result, result['wider_margin'])} it {outcome}."


def opposite_effects_sentence(result: Result, cell: Cell) -> str | None:
    """Points out a pooled cell that averages established effects of opposite signs."""
    for column in result["by"]:
        if column in cell["at"]:
            continue
        sides: dict[str | None, list[str]] = {"higher": [], "lower": []}
        for part in result["cells"]:
            level = part["at"].get(column)
            if level is not None and part["verdict"] in sides and part["at"] == {**cell["at"], column: level}:
                sides[part["verdict"]].append(formats.level_name(result, column, level))
        if all(sides.values()):
            higher, lower = map(joined, sides.values())
            return f"Pooling over {column} hides opposite effects: higher for {higher}, and lower for {lower}."
    return None


def caveats(result: Result, cell: Cell) -> list[str]:
    """What a reader should know before quoting this cell, its result's notes aside."""
    opposite = opposite_effects_sentence(result, cell)
    return [CAUTIONS[caution] for caution in cell.get("cautions", ())] + ([opposite] if opposite else [])
