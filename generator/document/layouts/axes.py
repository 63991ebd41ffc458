"""An axis with round ticks. It is made once from every view's values, so it holds still under the selector."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from ...model import formats
from ...model.result import MetricInfo, Quantity, Result
from ...model.snapshot import Column
from ..exhibits import Axis

_MOST_STEPS = 6.4
_PADDING = 0.04
PLAIN: MetricInfo = {"column": "", "label": "", "unit": None, "digits": None, "better": None}


def metric_of(column: Column) -> MetricInfo:
    return {**PLAIN, "unit": column.get("unit"), "digits": column.get("digits")}


def axis_for(
    values: Iterable[float | None], metric: MetricInfo, quantity: Quantity, title: str = "", *, from_zero: bool = False
) -> Axis:
    known = [value for value in values if value is not None] + [0.0] * from_zero
    low, high = min(known, default=0.0), max(known, default=0.0)
    if high - low <= 1e-9 * abs(high):
        low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-12 else (0 if from_zero else -1, 1)
    padding = _PADDING * (high - low)
    low, high = (low if from_zero and low == 0 else low - padding), high + padding
    rough = (high - low) / _MOST_STEPS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
    ticks = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    largest = max(abs(low), abs(high))
    labelled = [(tick, _tick_text(tick, step, largest, metric, quantity)) for tick in ticks]
    sign = formats.amount(0, metric, quantity, unit=False, digits=0).replace("0", "")
    return Axis(low, high, labelled, with_unit(title, metric, quantity), formats.scale_of(metric, quantity), sign)


def axis_of_steps(steps: Collection[float], metric: MetricInfo, title: str) -> Axis:
    """For the values at which something was measured."""
    axis = axis_for(steps, metric, "level", title)
    if not all(float(step).is_integer() for step in steps) or axis.scale != 1:
        return axis
    ticks = [(at, f"{at:.0f}" if abs(at) < 5000 and not axis.sign else text) for at, text in axis.ticks]
    ticks = [tick for tick in ticks if tick[0].is_integer()]
    return replace(axis, ticks=ticks, whole=True)


def _tick_text(value: float, step: float, largest: float, metric: MetricInfo, quantity: Quantity) -> str:
    scale = formats.scale_of(metric, quantity)
    divisor, suffix = next((pair for pair in formats.MAGNITUDES if largest * scale >= 5 * pair[0]), (1.0, ""))
    if step * scale < divisor / 10:
        divisor, suffix = 1.0, ""
    digits = max(0, -math.floor(math.log10(step * scale / divisor) + 1e-9)) if value else 0
    text = formats.amount(value / divisor, {**metric, "compact": False}, quantity, unit=False, digits=digits)
    number = text.rstrip("%×")
    return number + (suffix if value else "") + text.removeprefix(number)


def scale_key(result: Result) -> tuple[str, float, bool]:
    """Results with the same key can share an axis. Without a unit, only the same column is known to be comparable."""
    metric, quantity = result["metric"], result["quantity"]
    unit = formats.unit_of(metric, quantity) or (quantity if quantity in ("correlation", "count") else metric["column"])
    return unit, formats.scale_of(metric, quantity), quantity in formats.SIGNED


def with_unit(title: str, metric: MetricInfo, quantity: Quantity) -> str:
    unit = formats.unit_of(metric, quantity)
    said = {"%": "percent"}.get(unit, unit.lower()) in title.lower().split() or formats.amount(
        0, metric, quantity, unit=False
    ).startswith(unit)
    return title if said else f"{title} ({unit})"
