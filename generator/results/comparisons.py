"""Tests of an arm against its baseline: matched or Welch's, as a difference or a percent change."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .cells import NOT_FINITE, percent_change
from .frame import Floats
from .inference import ROUNDING, Outcome, Question, size_of, suspects, t_critical, t_workings, upper_tail

_UNBOUNDED_RATIO = "the baseline is too uncertain to bound a ratio to it"


class Comparison(ABC):
    """Every question is a t-test of arm − ratio × baseline, so a design need only give that test's error and df."""

    def __init__(self, arm: Floats, base: Floats) -> None:
        self.arm, self.base = arm, base
        self.size = size_of(arm, base)
        self.scale = self.size or 1.0
        """Values are divided by this before they are squared, so that no unit of measure is too small."""

    @property
    @abstractmethod
    def n(self) -> int: ...

    @property
    @abstractmethod
    def too_few(self) -> str | None:
        """Why there are too few units to test, if so."""

    @property
    @abstractmethod
    def spread(self) -> float: ...

    @abstractmethod
    def error(self, ratio: float) -> tuple[float, float]:
        """The standard error of arm − ratio × baseline, and its degrees of freedom."""

    @abstractmethod
    def without_one(self) -> Iterator["Comparison"]: ...

    @cached_property
    def levels(self) -> tuple[float, float]:
        return float(self.arm.mean()), float(self.base.mean())

    def test(self, question: Question, *, interval: bool = True) -> Outcome:
        untested = "insufficient" if self.too_few else "inconclusive"
        if self.size is None:
            return Outcome(None, self.n, untested=untested, reason=NOT_FINITE)
        (arm, base), rounding = self.levels, ROUNDING * self.size
        estimate, reason = percent_change(arm, base, rounding, "mean") if question.percent else (arm - base, None)
        if estimate is None:
            return Outcome(None, self.n, untested=untested, reason=reason)
        if abs(arm - base) < 1e-14 * self.size:
            estimate = 0.0
        if self.too_few:
            return Outcome(estimate, self.n, untested=untested, reason=self.too_few)
        if self.spread > rounding:
            return self._tested(estimate, question, interval)
        if abs(arm - base) <= rounding:
            return Outcome(estimate, self.n, reason="every difference is zero")
        return Outcome(estimate, self.n, untested="directional", reason="every unit moved by the same amount")

    def _tested(self, estimate: float, question: Question, interval: bool) -> Outcome:
        error, df = self.error(1.0)
        low = high = reason = None
        workings = {}
        if interval:
            arm, base = self.levels
            workings = t_workings((arm - base) / error if estimate and error else 0.0, question.alpha, df)
            if ends := self._interval(estimate, question.alpha, question.percent):
                low, high = ends
            else:
                reason = _UNBOUNDED_RATIO if question.percent else "one unit holds nearly all of the pairs"
            if question.margin and (ends := self._interval(estimate, 2 * question.alpha, question.percent)):
                workings["equivalence_low"], workings["equivalence_high"] = ends
        same, wider = (
            self._tost(margin, question.percent) if margin else None
            for margin in (question.margin, question.wider_margin)
        )
        return Outcome(estimate, self.n, df, low, high, self._p(1.0), same, wider, reason=reason, workings=workings)

    def _interval(self, estimate: float, alpha: float, percent: bool) -> tuple[float, float] | None:
        if percent:
            low, high = self._fieller(alpha, -1), self._fieller(alpha, +1)
            return None if low is None or high is None else (low, high)
        error, df = self.error(1.0)
        critical = t_critical(alpha, df)
        return (estimate - critical * error, estimate + critical * error) if critical < 1e30 else None

    def _p(self, ratio: float) -> float:
        arm, base = self.levels
        return min(1.0, 2 * upper_tail(abs(arm - ratio * base), *self.error(ratio)))

    def _tost(self, margin: float, percent: bool) -> float:
        arm, base = self.levels
        if not percent:
            return upper_tail(margin - abs(arm - base), *self.error(1.0))
        floor, ceiling = 1 - margin / 100, 1 + margin / 100
        above = upper_tail(arm - floor * base, *self.error(floor))
        return max(above, upper_tail(ceiling * base - arm, *self.error(ceiling)))

    def _fieller(self, alpha: float, side: int) -> float | None:
        """Where the test starts to reject on one side, in percent. A search, since Welch's df moves with the ratio."""
        arm, base = self.levels
        if self._p(side * 1e12 * self.scale / base) >= alpha:
            return None
        kept = arm / base
        step = side * max(self.error(kept)[0] / base, 1e-12 * max(1.0, abs(kept)))
        while self._p(kept + step) >= alpha:
            kept, step = kept + step, 2 * step
        for _ in range(48):
            step /= 2
            kept += step if self._p(kept + step) >= alpha else 0.0
        return 100 * (kept - 1)


class Matched(Comparison):
    """Each unit has both sides. With `sizes`, a unit weighs as much as its pairs and the error is the jackknife's.

    At equal sizes the jackknife is exactly the one-sample t-test, so one formula serves both.
    """

    def __init__(self, arm: Floats, base: Floats, sizes: Floats | None = None) -> None:
        super().__init__(arm, base)
        self.sizes = sizes

    @property
    def n(self) -> int:
        return len(self.arm)

    @property
    def too_few(self) -> str | None:
        return "there is only one unit" if self.n < 2 else None

    @cached_property
    def levels(self) -> tuple[float, float]:
        return self._mean(self.arm), self._mean(self.base)

    @property
    def spread(self) -> float:
        return float(np.std((self.arm - self.base) / self.scale, ddof=1)) * self.scale

    def error(self, ratio: float) -> tuple[float, float]:
        of_difference, joint, of_base, df = self._moments
        shift = ratio - 1
        return math.sqrt(max(0.0, of_difference - 2 * shift * joint + shift * shift * of_base)) * self.scale, df

    def without_one(self) -> Iterator["Matched"]:
        for unit in self._suspects():
            sizes = None if self.sizes is None else np.delete(self.sizes, unit)
            yield type(self)(np.delete(self.arm, unit), np.delete(self.base, unit), sizes)

    def _suspects(self) -> list[int]:
        units = suspects(self._jackknifed(self.arm - self.base))
        return units if self.sizes is None else list(dict.fromkeys([*units, *suspects(self.sizes, 3)]))

    def _mean(self, values: Floats) -> float:
        return float(values.mean() if self.sizes is None else (values * self.sizes).sum() / self.sizes.sum())

    def _jackknifed(self, values: Floats) -> Floats:
        """How far the mean falls when each unit is left out, about the mean of those falls."""
        share = 1 / (self.n - 1) if self.sizes is None else self.sizes / (self.sizes.sum() - self.sizes)
        falls = (values - self._mean(values)) / self.scale * share
        return falls - float(falls.mean())

    @cached_property
    def _moments(self) -> tuple[float, float, float, float]:
        difference, base, n = self._jackknifed(self.arm - self.base), self._jackknifed(self.base), self.n
        df = n - 1 if self.sizes is None else float(self.sizes.sum() ** 2 / (self.sizes**2).sum() - 1)
        a, b, c = (float((x * y).sum()) for x, y in ((difference, difference), (difference, base), (base, base)))
        return a * (n - 1) / n, b * (n - 1) / n, c * (n - 1) / n, df


class Welch(Comparison):
    """The two sides have different units."""

    @property
    def n(self) -> int:
        return len(self.arm) + len(self.base)

    @property
    def too_few(self) -> str | None:
        return "one side has only one unit" if min(len(self.arm), len(self.base)) < 2 else None

    @property
    def spread(self) -> float:
        return math.sqrt(max(self._variances)) * self.scale

    def error(self, ratio: float) -> tuple[float, float]:
        arm, base = self._variances[0] / len(self.arm), ratio * ratio * self._variances[1] / len(self.base)
        share = arm / (arm + base) if arm + base else 1.0
        df = 1 / (share**2 / (len(self.arm) - 1) + (1 - share) ** 2 / (len(self.base) - 1))
        return math.sqrt(arm + base) * self.scale, df

    def without_one(self) -> Iterator["Welch"]:
        yield from (Welch(np.delete(self.arm, unit), self.base) for unit in suspects(self.arm))
        yield from (Welch(self.arm, np.delete(self.base, unit)) for unit in suspects(self.base))

    @cached_property
    def _variances(self) -> tuple[float, float]:
        return float(np.var(self.arm / self.scale, ddof=1)), float(np.var(self.base / self.scale, ddof=1))
