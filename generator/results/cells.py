"""Making a cell. Kinds import this at once, so it needs nothing heavy."""

from typing import Any, cast

from ..model.result import Cell

NOT_FINITE = "a value is infinite or not a number"


def new_cell(at: dict[str, str], estimate: float | str | None, *, dominated: bool = False, **known: Any) -> Cell:
    """A descriptive cell unless `known` says otherwise. What is not given is null."""
    cell = {"at": at, "estimate": estimate, **dict.fromkeys(("low", "high", "p", "n", "df", "verdict"))}
    cell |= {"label": "descriptive", **known}
    cell = {key: value for key, value in cell.items() if value is not None or key not in ("reason", "method")}
    if dominated and estimate is not None:
        cell["cautions"] = ["dominated"]
    return cast(Cell, cell)


def percent_change(arm: float, base: float, rounding: float, what: str) -> tuple[float | None, str | None]:
    """The change, or else why there is none. `what` is the statistic that `base` is: "mean"."""
    if abs(base) <= rounding:
        return None, f"the baseline's {what} is zero"
    if base < 0:
        # From −10 to −5 would read as a fall of 50%.
        return None, f"the baseline's {what} is negative"
    return 100 * (arm / base - 1), None
