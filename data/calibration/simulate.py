"""Counts how often studypress's own statistics are wrong, on made-up data whose truth is known."""

import csv
import math
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from studypress.results.bootstrap import Resampled
from studypress.results.comparisons import Matched, Welch
from studypress.results.inference import ESTABLISHED, Question, mean_of
from studypress.results.pearson import Pearson
from studypress.results.verdicts import adjust_outcomes

TRIALS = 4_000
UNITS = (4, 12, 30)
ALPHA = 0.05
BASELINE = 20.0
EFFECT = -4.0
PERCENT = 100 * EFFECT / BASELINE
CORRELATION = 0.5
GRID = 10
CORPUS = Path(__file__).parent / "corpus"


@dataclass
class World:
    """Draws one shape of data for one number of units."""

    data: str
    units: int
    percent: bool
    random: np.random.Generator

    @property
    def sizes(self):
        """Pairs in each unit. In unbalanced data one unit has as many as all the others together."""
        sizes = np.full(self.units, 5.0)
        sizes[0] *= self.units - 1 if self.data == "unbalanced" else 1
        return sizes

    def noise(self):
        """A unit's mean, about zero: its own effect, plus the mean of its pairs' noise."""
        normal = self.random.standard_normal(self.units)
        if self.data == "skewed":
            return (np.exp(normal) - math.exp(0.5)) / math.sqrt(math.e * (math.e - 1))
        return normal * np.sqrt(0.5 + 2.5 / self.sizes)

    def sides(self, effect):
        """The effect is on the scale that is tested. On the other, the baseline's spread would mask the skew."""
        base = BASELINE + 2 * self.random.standard_normal(self.units)
        return base + effect * (base / BASELINE if self.percent else 1) + self.noise(), base

    def paired(self, effect):
        return Matched(*self.sides(effect))

    def by_pair(self, effect):
        return Matched(*self.sides(effect), self.sizes)

    def resampled(self, effect):
        return Resampled(*self.sides(effect))

    def independent(self, effect):
        """In unbalanced data the baseline has three times the units and half the spread."""
        count, spread = (3 * self.units, 0.5) if self.data == "unbalanced" else (self.units, 1.0)
        return Welch(BASELINE + effect + self.noise(), BASELINE + spread * self.random.standard_normal(count))

    def correlated(self, rho):
        x = self.noise()
        return Pearson(x, rho * x + math.sqrt(1 - rho * rho) * self.noise())


def covers(outcome, truth):
    """An unbounded interval rules nothing out."""
    return outcome.low is None or outcome.low <= truth <= outcome.high


def difference(draw, effect=EFFECT, truth=EFFECT, percent=False):
    """One study with no effect, for a false label, and another with one, for coverage."""
    question = Question(ALPHA, percent=percent)

    def trial(world):
        false = draw(world, 0.0).test(question, interval=False).verdict(ALPHA) in ESTABLISHED
        return false, covers(draw(world, effect).test(question), truth)

    return trial


def equivalence(question):
    """The true effect is exactly the margin, where a false claim of equivalence is likeliest."""

    def trial(world):
        verdict = world.paired(-EFFECT).test(question, interval=False).verdict(ALPHA)
        return verdict in ("equivalent", "negligible"), None

    return trial


def grid(adjustment):
    """Arms with no effect, against one baseline. A trial is wrong if any of them is established."""

    def trial(world):
        base = world.random.standard_normal(world.units) / 2
        outcomes = [Matched(world.noise(), base).test(Question(ALPHA), interval=False) for _ in range(GRID)]
        outcomes = adjust_outcomes(outcomes, adjustment) if adjustment else outcomes
        return any(outcome.verdict(ALPHA) in ESTABLISHED for outcome in outcomes), None

    return trial


def mean(world):
    return None, covers(mean_of(world.noise(), ALPHA), 0.0)


# Each method, whether it is a t-based one that must keep to its nominal rate on normal data, and one trial of it.
METHODS = [
    ("Paired t", True, difference(World.paired)),
    ("Percent", True, difference(World.paired, truth=PERCENT, percent=True)),
    ("By pair", True, difference(World.by_pair)),
    ("By pair, percent", True, difference(World.by_pair, truth=PERCENT, percent=True)),
    ("Welch", True, difference(World.independent)),
    ("Welch, percent", True, difference(World.independent, truth=PERCENT, percent=True)),
    ("Bootstrap", False, difference(World.resampled)),
    ("Bootstrap, percent", False, difference(World.resampled, truth=PERCENT, percent=True)),
    ("Equivalence", True, equivalence(Question(ALPHA, margin=-EFFECT))),
    ("Equivalence, percent", True, equivalence(Question(ALPHA, margin=-PERCENT, percent=True))),
    ("Correlation", True, difference(World.correlated, CORRELATION, CORRELATION)),
    ("Grid, unadjusted", False, grid(None)),
    ("Grid, Holm", True, grid("holm")),
    ("Grid, Benjamini-Hochberg", True, grid("bh")),
    ("Mean", False, mean),
]


def seeded(*setting):
    """Each setting has its own stream, so that adding one moves no other."""
    return np.random.default_rng(zlib.crc32(repr(setting).encode()))


def methods():
    yield "method", "data", "units", "bounded", "alpha", "trials", "false_labels", "covered"
    for method, bounded, trial in METHODS:
        print(method, flush=True)
        for data in ("normal", "skewed", "unbalanced"):
            for units in UNITS:
                world = World(data, units, "percent" in method.lower(), seeded(method, data, units))
                outcomes = zip(*(trial(world) for _ in range(TRIALS)), strict=True)
                counts = (None if column[0] is None else sum(column) for column in outcomes)
                yield method, data, units, str(bounded).lower(), ALPHA, TRIALS, *counts


def rates():
    yield "true_rate", "units", "trials", "covered"
    for rate in (0.05, 0.2, 0.5):
        for units in UNITS:
            wins = (seeded("Wilson", rate, units).random((TRIALS, units)) < rate).astype(float)
            yield rate, units, TRIALS, sum(covers(mean_of(row, ALPHA), rate) for row in wins)


if __name__ == "__main__":
    CORPUS.mkdir(exist_ok=True)
    for name, rows in (("methods.csv", list(methods())), ("rates.csv", list(rates()))):
        with (CORPUS / name).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
