"""Guesses the number that a trend runs over, such as a context's length or a model's size."""

import math
import statistics

from corpus_tools.errors import InputError

from . import words
from .column import Column
from .plan import Decision, Plan, Request
from .profile import Profile

_FEWEST_LEVELS = 3
_FEWEST_SIZES = 5


def guess_factor(profile: Profile, plan: Plan, request: Request) -> None:
    if "x" not in plan.decisions and not plan.is_usage and "along" not in plan.decisions:
        free = [column for column in profile.columns.values() if column.name not in plan.taken]
        free = [column for column in free if column.count >= _FEWEST_LEVELS and column.numbers]
        # Given a baseline, the author wants its levels as arms.
        settings = [column for column in free if column.is_setting and request.baseline not in column.levels]
        if settings:
            column = max(settings, key=lambda column: (words.holds(column.name, words.FACTOR), column.count))
            why = f"it is a number that was set to {column.count} values"
            plan.decisions["x"] = Decision([column.name], why, sure=words.holds(column.name, words.FACTOR))
        elif sizes := [column for column in free if _is_model_size(profile, column)]:
            plan.decisions["x"] = Decision([sizes[0].name], "it is each model's size")
    for name in plan.chosen("x"):
        levels = profile.columns[name].numbers
        if len(levels) < 2:
            raise InputError(
                f"--x {name!r} is not a column of several numbers", fix="Name another, or give it to --by."
            )
        low, middle, high = min(levels), statistics.median(levels), max(levels)
        plan.is_log = 0 < low <= high / 4 and middle - math.sqrt(low * high) < (low + high) / 2 - middle
        plan.sized = next((c.name for c in profile.labels() if c.is_model and profile.determines([c.name], name)), None)


def _is_model_size(profile: Profile, column: Column) -> bool:
    models = [each.name for each in profile.labels() if each.is_model and each.count < profile.rows]
    is_named = words.holds(column.name, words.SIZE) and column.count >= _FEWEST_SIZES
    return is_named and any(profile.determines([model], column.name) for model in models)
