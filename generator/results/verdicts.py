"""From tests to cells: adjustment within each family of cells, verdicts, and cautions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..model.result import Caution, Cell
from .cells import new_cell
from .frame import Floats
from .inference import ESTABLISHED, Outcome, Question, Sample

Adjustment = Literal["holm", "bh"]


@dataclass(frozen=True)
class Candidate:
    at: dict[str, str]
    sample: Sample
    rows: int
    dominated: bool


def judge(candidates: Sequence[Candidate], question: Question, adjust: Adjustment | None) -> list[Cell]:
    """The candidates' cells, in the same order. A family is the cells that have the same keys in `at`."""
    families: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, candidate in enumerate(candidates):
        families[tuple(candidate.at)].append(index)
    cells: dict[int, Cell] = {}
    for members in families.values():
        cells |= zip(members, _judge_family([candidates[index] for index in members], question, adjust), strict=True)
    return [cells[index] for index in range(len(candidates))]


def adjusted(p_values: Sequence[float | None], method: Adjustment) -> list[float | None]:
    """Holm's or Benjamini and Hochberg's adjustment, among the p-values that exist."""
    known = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    rising, ranks = np.array([p for p, _ in known]), np.arange(1, len(known) + 1)
    if method == "holm":
        raised = np.maximum.accumulate(rising * ranks[::-1])
    else:
        raised = np.minimum.accumulate((rising * len(known) / ranks)[::-1])[::-1]
    by_index = {index: min(1.0, p) for (_, index), p in zip(known, raised.tolist(), strict=True)}
    return [by_index.get(index) for index in range(len(p_values))]


def adjust_outcomes(outcomes: Sequence[Outcome], method: Adjustment) -> list[Outcome]:
    tests = [adjusted([getattr(o, name) for o in outcomes], method) for name in ("p", "p_equivalence", "p_wider")]
    return [
        replace(o, p=p, p_equivalence=same, p_wider=wide) for o, p, same, wide in zip(outcomes, *tests, strict=True)
    ]


def _judge_family(family: Sequence[Candidate], question: Question, adjust: Adjustment | None) -> list[Cell]:
    alpha = question.alpha
    outcomes = [candidate.sample.test(question) for candidate in family]
    differences = np.sort([o.p for o in outcomes if o.p is not None])
    equivalences = np.sort([o.p_equivalence for o in outcomes if o.p_equivalence is not None])
    cells = []
    for candidate, plain, strict in zip(family, outcomes, adjust_outcomes(outcomes, adjust or "holm"), strict=True):
        deciding = strict if adjust else plain
        cell = _cell(candidate, plain, deciding, question)
        if adjust:
            cell["p_adjusted"] = strict.p
        if cell["label"] == "established":
            bars = _bar(plain.p, differences, alpha, adjust), _bar(plain.p_equivalence, equivalences, alpha, adjust)
            found: dict[Caution, bool] = {
                "multiplicity": strict.verdict(alpha) == "inconclusive",
                "one_unit": _rests_on_one_unit(candidate.sample, question, *bars),
                "dominated": candidate.dominated,
            }
            if cautions := [caution for caution, applies in found.items() if applies]:
                cell["cautions"] = cautions
        cells.append(cell)
    return cells


def _cell(candidate: Candidate, plain: Outcome, deciding: Outcome, question: Question) -> Cell:
    verdict = deciding.verdict(question.alpha)
    numbers = {name: getattr(plain, name) for name in ("low", "high", "p", "n", "df", "reason")}
    numbers.update(plain.workings)
    label = "established" if verdict in ESTABLISHED else "suggestive"
    cell = new_cell(candidate.at, plain.estimate, **numbers, verdict=verdict, label=label, rows=candidate.rows)
    if question.margin:
        cell["p_equivalence"] = deciding.p_equivalence
    if deciding.p_wider is not None:
        cell["wider_equivalent"] = deciding.p_wider < question.alpha
    return cell


def _rests_on_one_unit(sample: Sample, question: Question, bar: float, equivalence_bar: float) -> bool:
    question = replace(question, wider_margin=None)
    outcomes = (rest.test(question, interval=False) for rest in sample.without_one())
    return any(outcome.verdict(bar, equivalence_bar) == "inconclusive" for outcome in outcomes)


def _bar(own: float | None, family: Floats, alpha: float, adjust: Adjustment | None) -> float:
    """What a cell's unadjusted p-value must stay under, while the rest of its sorted family stay as they are."""
    if adjust is None or own is None:
        return alpha
    count, others = len(family), np.delete(family, np.searchsorted(family, own))
    if adjust == "holm":
        passed = np.logical_and.accumulate(others < alpha / np.arange(count, 1, -1)).sum()
        return alpha / int(count - passed)
    ranks = np.arange(2, count + 1)
    return alpha * int(ranks[others < alpha * ranks / count].max(initial=1)) / count
