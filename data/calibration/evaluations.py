"""Counts how often each method is wrong, and how often it finds a real effect, on data shaped like evaluations."""

import csv
import zlib
from pathlib import Path

import cases_of_means
import cases_of_rankings
import cases_of_scores
import numpy as np
from trials import ALPHA, Dice, analyse

CASES = cases_of_means.CASES | cases_of_rankings.CASES | cases_of_scores.CASES
FEWER_FOR_POWER = 4
"""Power needs less precision, and its established cells are slow, since each is tried again without each unit."""


def draw(case, effect, trials):
    """Each case has its own streams, so that adding one moves no other."""
    seed = zlib.crc32(repr((case.name, effect)).encode())
    return case.draw(Dice(np.random.default_rng(seed), trials), effect)


def measure(case):
    """Both methods get the same studies."""
    null = draw(case, case.null, case.trials)
    real = None if case.real == case.null else draw(case, case.real, case.trials // FEWER_FOR_POWER)
    for method, changes in (("old", case.old), ("new", {})):
        if changes is not None:
            studies = analyse(null, case.result | changes)
            with_effect = studies if real is None else analyse(real, case.result | changes)
            wrong, found = sum(map(case.wrong, studies)), sum(map(case.found, with_effect))
            yield method, ALPHA, len(studies), f"{wrong:.6g}", len(with_effect), f"{found:.6g}"


if __name__ == "__main__":
    lines = [("topic", "scenario", "method", "alpha", "trials", "errors", "trials_with_effect", "found")]
    for topic, cases in CASES.items():
        print(topic, flush=True)
        lines += [(topic, case.name, *counts) for case in cases for counts in measure(case)]
    with (Path(__file__).parent / "corpus/evaluations.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)
