"""What a cell's statistics mean, in plain sentences."""

from ..model import formats
from ..model.result import Caution, Cell, Result
from ..results.explanations import joined

CAUTIONS: dict[Caution, str] = {
    "multiplicity": "It would be inconclusive after Holm's adjustment for the number of comparisons made.",
    "one_unit": "It would be inconclusive if one particular unit were left out.",
    "dominated": "One unit holds more than half of the data behind it.",
    "missing": "It would not hold if the empty and unmatched values had gone against it.",
}
SHORT_CAUTIONS: dict[Caution, str] = {
    "multiplicity": "lost after adjusting for many comparisons",
    "one_unit": "rests on one unit",
    "dominated": "one unit dominates",
    "missing": "rests on missing values",
}
EVIDENCE = {
    "measured": "observed directly",
    "replayed": "worked out by replaying recorded data, not observed",
    "scenario": "depends on assumed prices or weights",
    "reported": "taken from someone else's analysis",
    "synthetic": "made up by a program, not measured",
}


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


def left_out(result: Result) -> str:
    counts = {"with an empty value": result["dropped"], "with no match": result["unmatched"]}
    return " and ".join(f"{formats.counted(count, 'row')} {why}" for why, count in counts.items() if count)
