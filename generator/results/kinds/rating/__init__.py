"""Ratings from votes between two models at a time."""

from ... import rankings, tested
from ...view import View

VIEW = View(
    fields=tested.FIELDS | rankings.FIELDS,
    claims=tested.CLAIMS,
    estimate_name="Rating",
    adds_up=False,
    compared_layout="ranks",
)
