"""Guesses which columns are metrics, and how to show them. It never guesses a margin."""

from corpus_tools.errors import InputError, listed
from corpus_tools.tabular.numbers import parse

from . import words
from .plan import Decision, Plan, Request
from .profile import Column, Profile

_MOST_METRICS = 6


def guess_metrics(profile: Profile, plan: Plan, request: Request) -> None:
    if not request.metrics:
        roles = {name for role in ("arm", "by", "unit", "pair") for name in plan.chosen(role)}
        named = plan.chosen("metric")
        columns = [c for c in profile.columns.values() if c.count and (c.name in named or c.is_measure)]
        columns = [column for column in columns if column.name not in roles]
        columns = [column for column in columns if column.count > 1 or column.name in named] or columns
        columns.sort(key=lambda column: (column.name not in named, words.rank(column.name, words.MEASURED)))
        if plan.is_usage:
            amounts = ("input", "cache_write", "cache_read", "output", "reported_cost")
            columns = [
                profile.columns[name] for name in amounts if name in profile.columns and profile.columns[name].count
            ]
        if not columns:
            fix = "Name a column of numbers, or of true and false, with --metric."
            raise InputError("no column looks like a measurement", found=listed(profile.columns, 40), fix=fix)
        rest = [column.name for column in columns[_MOST_METRICS:]]
        why = "numbers that are not labels" + (f"; also measured: {listed(rest, 8)}" if rest else "")
        plan.decisions["metric"] = Decision([column.name for column in columns[:_MOST_METRICS]], why)
    plan.metrics = {name: _described(profile.columns[name], plan.is_usage) for name in plan.chosen("metric")}


def _described(column: Column, is_usage: bool) -> dict[str, str]:
    metric = {"label": words.title(column.name)}
    is_share = words.holds(column.name, words.PROPORTION)
    is_share = is_share and all(0 <= (parse(level).point or 0) <= 1 for level in column.levels)
    if is_usage and column.name != "reported_cost":
        metric["unit"] = "tokens"
    elif (column.is_binary and not words.holds(column.name, ["cost", "count", "tokens", "seconds"])) or is_share:
        metric["unit"] = "proportion"
    higher, lower = words.holds(column.name, words.HIGHER), words.holds(column.name, words.LOWER)
    if higher != lower:
        metric["better"] = "higher" if higher else "lower"
    return metric
