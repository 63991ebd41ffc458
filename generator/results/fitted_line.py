"""The least-squares line of a correlation."""

from collections.abc import Sequence
from statistics import linear_regression

from ..model.result import Cell


def fitted_line(cell: Cell, points: Sequence[tuple[float, float]]) -> tuple[float, float] | None:
    """Its slope and intercept. The cells of early releases lack them, so theirs come from their points."""
    if "slope" in cell:
        return cell["slope"], cell["intercept"]
    return linear_regression(*zip(*points, strict=True)) if len({x for x, _ in points}) > 1 else None
