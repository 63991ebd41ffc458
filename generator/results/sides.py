"""The two sides of each cell of a comparison, ready to be tested."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from corpus_tools.errors import InputError

from ..model.result import Point
from .bootstrap import Resampled
from .comparisons import Comparison, Matched, Welch
from .explanations import joined
from .frame import Frame, subsets
from .job import Job
from .means import Units, matched_means, one_dominates, pooled_units, unit_means
from .selection import Selection
from .verdicts import Candidate


@dataclass(frozen=True)
class Sides(Candidate):
    sample: Comparison
    points: list[Point]


def matched_sides(
    job: Job, rows: Selection, *, by_pair: bool, resampled: bool, percent: bool
) -> tuple[list[Sides], int]:
    """Each cell, and how many rows had nothing to be matched with."""
    baseline = rows.require_baseline()
    finest = matched_means(rows, baseline, rows.by)
    if not len(finest):
        shared = joined(list(dict.fromkeys([*rows.by, *rows.unit, *rows.pair])))
        fix = "Check `unit`, `pair` and `by`. If the arms really have different units, use `method: welch`."
        raise InputError(f"no arm has a row with the same {shared} as a row of the baseline", fix=fix)
    sides = []
    for at, units in _by_pair(rows, baseline, finest) if by_pair else pooled_units(rows, finest, ("arm", "base")):
        arm, base = units["arm"], units["base"]
        sample = (Resampled if resampled else Matched)(arm, base, units["pairs"] if by_pair else None)
        own = np.where(base > 0, 100 * (arm / base - 1), np.nan) if percent else arm - base
        dominated = one_dominates(rows, at, units["weight"])
        sides.append(Sides(at, sample, int(units["weight"].sum()), dominated, job.points(rows, units, own)))
    return sides, _offered(rows, baseline) - int(finest["weight"].sum())


def independent_sides(job: Job, rows: Selection) -> tuple[list[Sides], int]:
    """Units are not matched, but a pooled cell still compares only the `by` levels that both arms have."""
    baseline, (column,) = rows.require_baseline(), rows.arms
    finest = unit_means(rows, ["y"])
    level, count = finest.groups(rows.by)
    is_base = finest.has(column, baseline)
    in_base = np.bincount(level[is_base], minlength=count) > 0
    finest = Frame(finest.codes, finest.labels, finest.numbers | {"level": level.astype(float)})
    bases, sides, used = finest.take(is_base), [], 0
    for named, arms in finest.take(~is_base & in_base[level]).split([column]):
        both = arms, bases.take(np.isin(bases["level"], arms["level"]))
        used += sum(int(side["weight"].sum()) for side in both)
        for by in subsets(rows.by):
            pooled = (side.collapse([*by, *rows.unit], ["y"]) if rows.unit else side for side in both)
            for (at, arm), (_, base) in zip(*(side.split(by) for side in pooled), strict=True):
                weights = np.concatenate([arm["weight"], base["weight"]])
                dominated, points = one_dominates(rows, at, weights), job.sides(rows, arm, base)
                sides.append(Sides(at | named, Welch(arm["y"], base["y"]), int(weights.sum()), dominated, points))
    if not sides:
        fix = "Take the column that differs between the arms out of `by`."
        raise InputError(f"no arm has the same {joined(rows.by)} as the baseline", fix=fix)
    return sides, _offered(rows, baseline) - used


def _by_pair(rows: Selection, baseline: str, finest: Frame) -> Units:
    for by in subsets(rows.by):
        yield from (finest if by == rows.by else matched_means(rows, baseline, by)).split([*by, *rows.arms])


def _offered(rows: Selection, baseline: str) -> int:
    """The rows that would be used if all were matched: the baseline's count once for each arm beside them."""
    arms: dict[tuple[str, ...], int] = defaultdict(int)
    for levels in rows.sizes:
        arms[levels[:-1]] += levels[-1] != baseline
    return sum(size * (max(1, arms[at[:-1]]) if at[-1] == baseline else 1) for at, size in rows.sizes.items())
