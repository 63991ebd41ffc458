"""Tests of an arm against its baseline, as a difference or a percent change, by t and by Hall's correction of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from .cells import NOT_FINITE, percent_change
from .frame import Floats
from .inference import ROUNDING, Outcome, Question, size_of, suspects, t_critical, t_workings, upper_tail

FEWEST_FOR_SKEW = 8
_UNBOUNDED_RATIO = "the baseline is too uncertain to bound a ratio to it"

Limits = tuple[float, float]


class Comparison(ABC):
    """Every question is about arm − ratio × baseline, so a design need only give that number's `tail` and `bound`."""

    size: float | None
    """The largest magnitude among the values, or None if one is not finite."""
    allows_for_skew = False
    needs_spread = True
    least_ratio = -math.inf
    range = (-math.inf, math.inf)
    """What the difference can be."""
    undefined: str | None = None
    """Why there is no estimate, if so."""
    alike = ("every difference is zero", "every unit moved by the same amount")
    """Why there is no test where nothing varies: with no difference, and with one."""

    @property
    @abstractmethod
    def n(self) -> int: ...

    @property
    @abstractmethod
    def levels(self) -> tuple[float, float]: ...

    @abstractmethod
    def error(self, ratio: float) -> tuple[float, float]:
        """The standard error of arm − ratio × baseline, and its degrees of freedom."""

    @abstractmethod
    def without_one(self, each_side: int = 20) -> Iterator["Comparison"]:
        """Less one unit, for each of those that pull the estimate hardest either way."""

    @property
    def scale(self) -> float:
        """Values are divided by this before they are squared, so that no unit of measure is too small."""
        return self.size or 1.0

    @property
    def too_few(self) -> str | None:
        """Why there are too few units to test, if so."""
        return "there is only one unit" if self.n < 2 else None

    @property
    def spread(self) -> float:
        return self.error(1.0)[0] * math.sqrt(self.n)

    @property
    def df(self) -> float | None:
        return self.error(1.0)[1]

    @property
    def method(self) -> str:
        """Its entry in `methods.METHODS`."""
        return "t" if not self.allows_for_skew else "t-and-hall" if self.n >= FEWEST_FOR_SKEW else "t-of-few"

    def skew(self, ratio: float) -> float:
        """Of the estimate itself: the sample's skewness ÷ √n. Zero where it is not allowed for."""
        return 0.0

    def tail(self, side: int, value: float = 0.0, ratio: float = 1.0) -> float:
        """The one-sided p-value of "arm − ratio × baseline is above the value", or below it where `side` is −1."""
        (arm, base), (error, df) = self.levels, self.error(ratio)
        beyond = side * (arm - ratio * base - value)
        if error and (g := side * self.skew(ratio)):
            t = max(-1e50, min(1e50, beyond / error))
            beyond = error * min(t, t + g * t * t / 3 + g * g * t**3 / 27 + g / 6)
        return upper_tail(beyond, error, df)

    def bound(self, side: int, alpha: float) -> float:
        """The upper end of the difference's 1 − α interval, or the lower where `side` is −1. It can be infinite."""
        (arm, base), (error, df) = self.levels, self.error(1.0)
        if not (reach := t_critical(alpha, df)) < 1e30:
            return self.range[side > 0]
        if abs(g := side * self.skew(1.0)) > 1e-7:
            reach = max(reach, 3 / g * (1 - math.cbrt(1 - g * (reach + g / 6))))
        return min(self.range[1], max(self.range[0], arm - base + side * reach * error))

    def p_value(self, value: float = 0.0, ratio: float = 1.0) -> float:
        arm, base = self.levels
        return min(1.0, 2 * self.tail(1 if arm - ratio * base >= value else -1, value, ratio))

    def test(self, question: Question, *, interval: bool = True) -> Outcome:
        untested = "insufficient" if self.too_few else "inconclusive"
        if self.size is None or self.undefined:
            return Outcome(None, self.n, untested=untested, reason=self.undefined or NOT_FINITE)
        (arm, base), rounding = self.levels, ROUNDING * self.size
        estimate, reason = percent_change(arm, base, rounding, "mean") if question.percent else (arm - base, None)
        if estimate is None:
            return Outcome(None, self.n, untested=untested, reason=reason)
        if abs(arm - base) < 1e-14 * self.size:
            estimate = 0.0
        if self.too_few:
            return Outcome(estimate, self.n, untested=untested, reason=self.too_few)
        if not self.needs_spread or self.spread > rounding:
            return self._tested(estimate, question, interval)
        if abs(arm - base - question.against) <= rounding:
            return Outcome(estimate, self.n, reason=self.alike[0])
        return Outcome(estimate, self.n, untested="directional", reason=self.alike[1])

    def could_have_found(self, question: Question, alpha: float) -> float | None:
        from .power import could_have_found

        return could_have_found(self, question, alpha)

    def _tested(self, estimate: float, question: Question, interval: bool) -> Outcome:
        low = high = reason = None
        workings = {}
        if interval:
            if self.method in ("t", "t-of-few"):
                (arm, base), (error, df) = self.levels, self.error(1.0)
                t = (arm - base - question.against) / error if estimate != question.against and error else 0.0
                workings = t_workings(t, question.alpha, df)
            if ends := self._interval(question.alpha, question.percent):
                low, high = ends
            else:
                reason = _UNBOUNDED_RATIO if question.percent else "one unit holds nearly all of the pairs"
            if question.margin and (ends := self._interval(2 * question.alpha, question.percent)):
                workings["equivalence_low"], workings["equivalence_high"] = ends
        inside, wider = (self._inside(margin, question) for margin in (question.margin, question.wider_margin))
        return Outcome(
            *(estimate, self.n, self.df, low, high, self.p_value(question.against)),
            p_equivalence=max(inside.values(), default=None),
            p_wider=max(wider.values(), default=None),
            reason=reason,
            workings=workings,
            p_no_worse=inside.get(question.better),
            method=self.method,
            against=question.against,
        )

    def _inside(self, margin: float | None, question: Question) -> dict[int, float]:
        """The two one-sided tests: at 1, of being above the margin's floor, and at −1, of being below its ceiling."""
        if not margin:
            return {}
        if question.percent:
            return {side: self.tail(side, ratio=1 - side * margin / 100) for side in (1, -1)}
        return {side: self.tail(side, -side * margin) for side in (1, -1)}

    def _interval(self, alpha: float, percent: bool) -> tuple[float, float] | None:
        low, high = (100 * (self.ratio_bound(s, alpha) - 1) if percent else self.bound(s, alpha) for s in (-1, 1))
        return (low, high) if math.isfinite(low) and math.isfinite(high) else None

    def rejects(self, ratio: float, alpha: float) -> bool:
        return self.p_value(ratio=ratio) < alpha

    def ratio_bound(self, side: int, alpha: float) -> float:
        """Fieller's: where the test starts to reject on one side. A search, since df and skew move with the ratio."""
        arm, base = self.levels
        if not self.rejects(farthest := max(self.least_ratio, side * 1e12 * self.scale / base), alpha):
            return farthest if farthest == self.least_ratio else side * math.inf
        kept = arm / base
        step = side * max(self.error(kept)[0] / base, 1e-12 * max(1.0, abs(kept)))
        while kept + step > self.least_ratio and not self.rejects(kept + step, alpha):
            kept, step = kept + step, 2 * step
        for _ in range(48):
            step /= 2
            kept += step if kept + step > self.least_ratio and not self.rejects(kept + step, alpha) else 0.0
        return kept


class Matched(Comparison):
    """Each unit has both sides. With `sizes`, a unit weighs as much as its pairs and the error is the jackknife's.

    At equal sizes the jackknife is exactly the one-sample t-test, so one formula serves both. With no `base`, it is
    about the arm's own mean.
    """

    def __init__(self, arm: Floats, base: Floats | None, sizes: Floats | None = None, *, skew: bool = False) -> None:
        self.arm, self.base, self.sizes = arm, np.broadcast_to(0.0, len(arm)) if base is None else base, sizes
        self.alone, self.allows_for_skew = base is None, skew
        self.size = size_of(self.arm, self.base)
        if self.alone:
            self.alike = ("every unit has the same value",) * 2

    @property
    def n(self) -> int:
        return len(self.arm)

    @cached_property
    def levels(self) -> tuple[float, float]:
        return self._mean(self.arm), self._mean(self.base)

    @property
    def differences(self) -> Floats:
        return self.arm if self.alone else self.arm - self.base

    @property
    def spread(self) -> float:
        if self.sizes is None:
            return super().spread
        return float(np.std(self.differences / self.scale, ddof=1)) * self.scale

    def error(self, ratio: float) -> tuple[float, float]:
        squares, _, df = self._moments
        if shift := ratio - 1:
            joint, of_base = self._with_the_baseline[:2]
            squares += shift * shift * of_base - 2 * shift * joint
        return math.sqrt(max(0.0, squares) * (self.n - 1) / self.n) * self.scale, df

    def skew(self, ratio: float) -> float:
        if not self.allows_for_skew or self.n < FEWEST_FOR_SKEW:
            return 0.0
        cubes = self._moments[1]
        if shift := ratio - 1:
            one, two, three = self._with_the_baseline[2:]
            cubes += 3 * shift * shift * two - 3 * shift * one - shift**3 * three
        spread = self.error(ratio)[0] / self.scale * math.sqrt(self.n / (self.n - 1))
        return max(-1.0, min(1.0, cubes / spread**3)) if spread > 1e-100 else 0.0

    def without_one(self, each_side: int = 20) -> Iterator[Self]:
        return (self._without(unit) for unit in self._suspects(each_side))

    def _without(self, unit: int) -> Self:
        return type(self)(*self._rest(unit), skew=self.allows_for_skew)

    def _rest(self, unit: int) -> tuple[Floats, Floats | None, Floats | None]:
        base = None if self.alone else np.delete(self.base, unit)
        return np.delete(self.arm, unit), base, None if self.sizes is None else np.delete(self.sizes, unit)

    def _suspects(self, each_side: int) -> list[int]:
        # The few that pull hardest decide it. Format 1's plain test tries more, and its cautions never change.
        units = suspects(self._falls, each_side if self.method == "t" else min(4, each_side))
        return units if self.sizes is None else list(dict.fromkeys([*units, *suspects(self.sizes, 3)]))

    def _mean(self, values: Floats) -> float:
        return float(values.sum() / self.n if self.sizes is None else (values * self.sizes).sum() / self.sizes.sum())

    def _jackknifed(self, values: Floats) -> Floats:
        """How far the mean falls when each unit is left out, about the mean of those falls."""
        centred: Floats = (values - self._mean(values)) / self.scale
        if self.sizes is None:
            return centred / (self.n - 1)
        falls: Floats = centred * self.sizes / (self.sizes.sum() - self.sizes)
        return falls - float(falls.mean())

    @property
    def _falls(self) -> Floats:
        return self._jackknifed(self.differences)

    @cached_property
    def _moments(self) -> tuple[float, float, float]:
        """The falls' squares and cubes, and df. The falls are not kept, since a large result's would fill memory."""
        df = self.n - 1 if self.sizes is None else float(self.sizes.sum() ** 2 / (self.sizes**2).sum() - 1)
        squares = (falls := self._falls) * falls
        return float(squares.sum()), float((squares * falls).sum()) if self.allows_for_skew else 0.0, df

    @cached_property
    def _with_the_baseline(self) -> list[float]:
        """The other terms of (falls − shift × the baseline's falls), squared and then cubed."""
        d, b = self._falls, self._jackknifed(self.base)
        return [float(terms.sum()) for terms in (d * b, b * b, d * d * b, d * b * b, b * b * b)]


class Unpaired(Comparison):
    """The two sides have different units. Each is the even mean of its groups, which share no unit either."""

    def __init__(self, arms: Sequence[Comparison], bases: Sequence[Comparison], weight: float | None = None) -> None:
        """`weight` is each group's, where the sides are sums and not means."""
        self.arms, self.bases, self.weight = arms, bases, weight
        self.groups = [*arms, *bases]
        self.size = None if any(group.size is None for group in self.groups) else max(g.size or 0 for g in self.groups)
        self.allows_for_skew = arms[0].allows_for_skew

    @cached_property
    def n(self) -> int:
        return sum(group.n for group in self.groups)

    @property
    def too_few(self) -> str | None:
        if any(group.n < 2 for group in self.groups):
            return "one side has only one unit"
        return next(filter(None, (group.too_few for group in self.groups)), None)

    @cached_property
    def levels(self) -> tuple[float, float]:
        arm, base = ([group.levels[0] for group in side] for side in (self.arms, self.bases))
        return sum(arm) * (self.weight or 1 / len(arm)), sum(base) * (self.weight or 1 / len(base))

    @property
    def spread(self) -> float:
        return max(group.spread for group in self.groups)

    @property
    def method(self) -> str:
        methods = {group.method for group in self.groups}
        return "t-of-few" if "t-of-few" in methods and "t-and-hall" not in methods else max(methods - {"t-of-few"})

    def weights(self, ratio: float) -> list[float]:
        arm, base = (self.weight or 1 / len(side) for side in (self.arms, self.bases))
        return [arm] * len(self.arms) + [-ratio * base] * len(self.bases)

    def _errors(self, ratio: float) -> list[float]:
        return [weight * error for weight, (error, _) in zip(self.weights(ratio), self._own_errors, strict=True)]

    @cached_property
    def _own_errors(self) -> list[tuple[float, float]]:
        return [group.error(1.0) for group in self.groups]

    def error(self, ratio: float) -> tuple[float, float]:
        """With Satterthwaite's df."""
        errors = self._errors(ratio)
        if not (total := math.hypot(*errors)):
            return 0.0, self._own_errors[0][1]
        return total, 1 / sum((e / total) ** 4 / df for e, (_, df) in zip(errors, self._own_errors, strict=True))

    def skew(self, ratio: float) -> float:
        if not self.allows_for_skew or not (total := math.hypot(*(errors := self._errors(ratio)))):
            return 0.0
        return sum((error / total) ** 3 * group.skew(1.0) for error, group in zip(errors, self.groups, strict=True))

    def without_one(self, each_side: int = 20) -> Iterator["Unpaired"]:
        errors = [abs(error) for error in self._errors(1.0)]
        # Of many groups, only the most uncertain hold a unit that could matter.
        for place in sorted(range(len(errors)), key=errors.__getitem__)[-4:]:
            for rest in self.groups[place].without_one(each_side):
                groups = [*self.groups[:place], rest, *self.groups[place + 1 :]]
                yield self._of(groups[: len(self.arms)], groups[len(self.arms) :])

    def _of(self, arms: Sequence[Comparison], bases: Sequence[Comparison]) -> "Unpaired":
        return Unpaired(arms, bases, self.weight)


class Welch(Unpaired):
    """Welch's t-test of two sets of values."""

    def __init__(self, arm: Floats, base: Floats) -> None:
        super().__init__([Matched(arm, None)], [Matched(base, None)])
