"""pass@k, and a judge's scores corrected by trusted ones."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from corpus_tools.errors import InputError
from tests.generator.results import oracles

RUNS = [[1, 1, 1, 1], [0, 1, 0, 0], [0, 0, 0, 0, 0], [1, 0, 1, 1, 0, 1], [1, 1, 0, 1]]


def repeats(arm, runs):
    return [{"arm": arm, "unit": f"t{task}", "y": y} for task, ys in enumerate(runs) for y in ys]


def by_counting(rule, k, runs=RUNS):
    return np.array([np.mean([rule(some) for some in combinations(ys, k)]) for ys in runs])


@pytest.mark.parametrize(("key", "rule"), [("pass_at", any), ("pass_all", all)])
def test_k_of_the_repeats_by_counting_every_draw(compute2, key, rule):
    result = compute2(repeats("base", RUNS), summary="y", **{key: [3, 1, 2]})
    assert [cell["at"] for cell in result["cells"]] == [{"k": k, "arm": "base"} for k in "123"]
    for k, cell in enumerate(result["cells"], 1):
        values = by_counting(rule, k)
        assert (cell["estimate"], cell["low"], cell["high"]) == approx((values.mean(), *oracles.bounded(values, 0, 1)))


def test_k_is_never_pooled_and_works_in_a_contrast(compute2):
    other = [[1 - y for y in ys] for ys in RUNS]
    rows = [row | {"model": m} for m in "AB" for row in repeats("base", RUNS) + repeats("new", other)]
    result = compute2(rows, contrast="y", pass_at=2, by=["model"], compare="model")
    assert all("k" in cell["at"] for cell in result["cells"]) and (result["unmatched"], "lost" in result) == (0, False)
    assert result.cell(k="2", arm="new")["estimate"] == approx(
        (by_counting(any, 2, other) - by_counting(any, 2)).mean()
    )


def test_too_few_repeats_and_scores_that_are_not_successes(compute2):
    with pytest.raises(InputError, match="k = 5 needs") as refused:
        compute2(repeats("base", RUNS), summary="y", pass_at=[1, 5])
    assert "t0" in refused.value.found and "has 4" in refused.value.found
    with pytest.raises(InputError, match="1 of the rows hold other numbers"):
        compute2(repeats("base", [[1, 0.5]]), summary="y", pass_all=2)


def judged(arm, judge, truth, checked):
    return [
        {"arm": arm, "unit": n, "y": float(f), "gold": float(y) if n < checked else None}
        for n, (f, y) in enumerate(zip(judge, truth, strict=True))
    ]


def ppi(y, f, rest, weights):
    n, everything = weights.sum(), np.append(f, rest)
    weight = np.clip(
        np.cov(y, f, aweights=weights, bias=True)[0, 1] / ((1 + n / len(rest)) * everything.var(ddof=1)), 0, 1
    )
    correction = np.average(y - weight * f, weights=weights)
    spread = (weights * (y - weight * f - correction) ** 2).sum() / (n - 1)
    return weight * rest.mean() + correction, np.sqrt(weight**2 * rest.var(ddof=1) / len(rest) + spread / n)


def test_ppi_on_scores(compute2):
    random = np.random.default_rng(0)
    truth = random.normal(5, 1, 300)
    judge = truth + 1 + random.normal(0, 0.5, 300)
    cell = compute2(judged("base", judge, truth, 40), summary="y", gold="gold").cell(arm="base")
    estimate, error = ppi(truth[:40], judge[:40], judge[40:], np.ones(40))
    assert (cell["estimate"], cell["df"]) == approx((estimate, 38))
    assert (cell["low"], cell["high"]) == approx(stats.t.interval(0.95, 38, estimate, error))


def test_a_judge_that_happens_never_to_err_still_leaves_doubt(compute2):
    truth = np.tile([1.0, 1, 1, 1, 0], 60)
    cell = compute2(judged("base", truth, truth, 30), summary="y", gold="gold").cell(arm="base")
    smoothed = np.append(truth[:30], (0, 0, 1, 1)), np.append(truth[:30], (0, 1, 0, 1))
    estimate, error = ppi(*smoothed, truth[30:], np.append(np.ones(30), [0.5] * 4))
    assert (cell["low"], cell["high"]) == approx(stats.t.interval(0.95, 28, estimate, error))


@pytest.mark.parametrize("options", [{}, {"method": "welch"}, {"scale": "percent"}])
def test_a_judge_that_favours_one_arm_establishes_nothing(compute2, options):
    random = np.random.default_rng(1)
    truth = random.random(600) < 0.6
    rows = judged("base", truth, truth, 120) + judged("new", truth | (random.random(600) < 0.5), truth, 120)
    assert compute2(rows, contrast="y", **options).cell(arm="new")["verdict"] == "higher"
    assert compute2(rows, contrast="y", gold="gold", **options).cell(arm="new")["verdict"] == "inconclusive"
    assert compute2(rows, summary="y", gold="gold", compare="arm").cell(arm="new")["rank_high"] == 2


def test_too_little_gold(compute2):
    ones = np.ones(50)
    with pytest.raises(InputError, match="one has 4"):
        compute2(judged("base", ones, ones, 4), summary="y", gold="gold")
    with pytest.raises(InputError, match="empty in every selected row"):
        compute2(judged("base", ones, ones, 0), summary="y", gold="gold")
