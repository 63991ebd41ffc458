"""Krippendorff's alpha, from sums over items instead of a matrix of every two values."""

import numpy as np

from .cells import NOT_FINITE
from .frame import Floats, Indices
from .inference import ROUNDING, size_of


def krippendorff_alpha(items: Indices, ratings: Floats, level: str) -> tuple[float | None, str | None]:
    """Alpha, or else why there is none. Items are numbered from zero, and each has two ratings or more."""
    if (size := size_of(ratings)) is None:
        return None, NOT_FINITE
    if np.ptp(ratings) <= ROUNDING * size:
        return None, "every rating is the same"
    n, raters = len(ratings), np.bincount(items)
    if len(raters) < 2:
        return None, "there is only one item"
    _, value, counts = np.unique(ratings, return_inverse=True, return_counts=True)
    # Each is the disagreement summed over every two ratings: within each item, and among all of them.
    if level == "nominal":
        choices, alike = np.unique(items * len(counts) + value, return_counts=True)
        within = raters**2 - np.bincount(choices // len(counts), alike**2)
        overall = float(n * n - (counts**2).sum())
    else:
        scores = (np.cumsum(counts) - counts / 2)[value] if level == "ordinal" else ratings / size
        within = raters * np.bincount(items, (scores - (np.bincount(items, scores) / raters)[items]) ** 2)
        overall = n * n * float(scores.var())
    return 1 - (n - 1) * float((within / (raters - 1)).sum()) / overall, None
