"""The percentile bootstrap over matched units."""

import math
from collections.abc import Iterator

import numpy as np

from .comparisons import Matched
from .frame import Floats
from .inference import ROUNDING, Outcome, Question, suspects

RESAMPLES = 10_000
_SEED = 1
_DRAWS_AT_ONCE = 65_536


class Resampled(Matched):
    """Its p-values are shares of the resamples: below alpha exactly when the percentile interval says so."""

    def _tested(self, estimate: float, question: Question, interval: bool) -> Outcome:
        difference, *base = self._means([self.arm - self.base, self.base][: 1 + question.percent])
        rounding = ROUNDING * self.scale
        difference[abs(difference) < 1e-14 * self.scale] = 0.0
        if base and base[0].min() <= rounding:
            return Outcome(estimate, self.n, reason="the baseline's mean is not above zero in every resample")
        draws = np.sort(100 * difference / base[0] if base else difference)

        def share(beyond: int) -> float:
            return beyond / RESAMPLES

        def outside(margin: float | None) -> float | None:
            edge = (margin or 0.0) * (1 - ROUNDING)
            return share(int(max((draws <= -edge).sum(), (draws >= edge).sum()))) if margin else None

        tail = max(0, math.ceil(round(RESAMPLES * question.alpha / 2, 6)) - 1)
        p = min(1.0, share(2 * int(min((draws <= 0).sum(), (draws >= 0).sum()))))
        low, high = float(draws[tail]), float(draws[-1 - tail])
        return Outcome(estimate, self.n, None, low, high, p, outside(question.margin), outside(question.wider_margin))

    def _suspects(self) -> list[int]:
        return suspects(self.arm - self.base, each_side=1)

    def _means(self, columns: list[Floats]) -> list[Floats]:
        # Ordering the units by value makes the resamples independent of their names and of the order of the rows.
        order = np.lexsort([np.round(column / self.scale, 12) for column in reversed(columns)])
        # Each draw also serves from the other end, so that swapping the arms mirrors the interval exactly.
        lookups = [np.stack([column[order], column[order[::-1]]]) for column in columns]
        means = [[lookup.take(units, axis=1).mean(axis=2).ravel() for lookup in lookups] for units in _draws(self.n)]
        return [np.concatenate(parts) for parts in zip(*means, strict=True)]


def _draws(n: int) -> Iterator[np.typing.NDArray[np.int64]]:
    # NumPy promises that a bit generator's stream never changes, and promises nothing of `Generator.integers`.
    stream = np.random.PCG64(_SEED)
    batch = max(1, _DRAWS_AT_ONCE // n)
    for done in range(0, RESAMPLES // 2, batch):
        raw = stream.random_raw((min(batch, RESAMPLES // 2 - done), n))
        yield (((raw >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32)).view(np.int64)
