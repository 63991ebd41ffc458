"""Guesses which column plays which part in the design, and says why."""

from collections.abc import Sequence

from corpus_tools.errors import InputError, listed

from ..tables.engine import identifier
from . import words
from .metrics import guess_metrics
from .plan import NONE, Decision, Plan, Request, given
from .profile import Column, Profile
from .reshape import MOST_ARMS, derive

_MOST_MODELS = 100
_ENOUGH_UNITS = 4
_UNIT_WORDS = [*words.CLUSTER, *words.ITEM]
_REPEAT_WORDS = [*words.SEED, *words.REPEAT]


def hinted_arms(profile: Profile, path_columns: Sequence[str]) -> list[tuple[Column, str]]:
    """Columns with some sign of being the arm, the likeliest first, each with that sign."""
    columns = [c for c in profile.labels() if 2 <= c.count <= MOST_ARMS and c.head not in _UNIT_WORDS + _REPEAT_WORDS]
    named = [column for column in columns if column.head in words.ARM and column.name not in path_columns]
    named.sort(key=lambda column: words.ARM.index(column.head))
    models = [column for column in columns if _is_model(column)]
    hints = [(column, "its name says so") for column in named]
    hints += [(c, "one of its levels reads like a baseline") for c in columns if words.baseline_among(c.levels)]
    hints += [(column, "it tells the files apart") for column in reversed(columns) if column.name in path_columns]
    hints = [(c, why) for c, why in hints if c not in models and not any(_same(profile, c, model) for model in models)]
    return hints + [(column, "it names models, and nothing else is compared") for column in models]


def _is_model(column: Column) -> bool:
    return column.head in words.MODEL or (column.head not in words.ARM and words.are_models(column.levels))


def _same(profile: Profile, one: Column, other: Column) -> bool:
    return one.count == other.count and profile.determines([one.name], other.name)


def guess_design(profile: Profile, plan: Plan, request: Request, path_columns: Sequence[str]) -> None:
    known = list(profile.columns)
    flags = {"arm": [request.arm] if request.arm else [], "by": request.by, "unit": request.unit, "pair": request.pair}
    plan.decisions |= {role: given(role, names, known) for role, names in flags.items() if names}
    if request.metrics:
        plan.decisions["metric"] = given("metric", request.metrics, known)
    for name in plan.chosen("arm"):
        if clash := next((role for role in ("unit", "pair", "by", "metric") if name in plan.chosen(role)), None):
            raise InputError(f"{name!r} cannot be both the arm and --{clash}", fix=f"Give --{clash} another column.")
    if "arm" not in plan.decisions:
        choices = [column.name for column in _free(profile, plan) if column.count <= MOST_ARMS]
        question = "Which column names the conditions to compare?"
        plan.decide("arm", _arm(profile, plan, path_columns), request, question, [*choices, NONE])
    arm = next(iter(plan.chosen("arm")), None)
    if "by" not in plan.decisions:
        plan.decisions["by"] = _by(profile, plan, arm)
    if "unit" not in plan.decisions:
        choices = [column.name for column in _free(profile, plan)]
        question = "Which column names the independent unit, the thing that n counts?"
        plan.decide("unit", _unit(profile, plan, arm), request, question, [*choices, NONE])
    guess_metrics(profile, plan, request)
    if arm:
        _comparison(profile, plan, request, arm)
    elif request.baseline:
        raise InputError("--baseline needs an arm, and none was found", fix="Name its column with --arm.")
    labels = [name for role in ("arm", "by", "unit", "pair") for name in plan.chosen(role) if name in profile.columns]
    if plan.compared and all(name in profile.columns for name in plan.chosen("unit")):
        averaged = [column.name for column in _free(profile, plan) if not profile.determines(labels, column.name)]
        plan.notes += [f"Rows that differ only in {listed(averaged)} are averaged."] * bool(averaged)
    if gaps := [name for name in labels if profile.columns[name].empty]:
        plan.where = " and ".join(f"{identifier(name)} is not null" for name in gaps)
        plan.notes.append(f"Rows with nothing in {listed(gaps)} are left out, by each result's `where`.")


def _free(profile: Profile, plan: Plan) -> list[Column]:
    taken = {name for role, decision in plan.decisions.items() if role != "wide" for name in decision.value}
    return [column for column in profile.labels() if column.name not in taken and column.count > 1]


def _arm(profile: Profile, plan: Plan, path_columns: Sequence[str]) -> Decision:
    free = _free(profile, plan)
    hints = [(column, why) for column, why in hinted_arms(profile, path_columns) if column in free]
    if plan.is_usage:
        hints = [(column, why) for column, why in hints if not _is_model(column)]
    if hints:
        column, why = hints[0]
        rivals = [other for other, sign in hints if sign == why and not _same(profile, other, column)]
        return Decision([column.name], why, sure=not rivals)
    rest = [c for c in free if c.count <= MOST_ARMS and c.head not in _UNIT_WORDS + _REPEAT_WORDS]
    if rest and not plan.is_usage:
        return Decision([min(rest, key=lambda column: column.count).name], "it has the fewest levels", sure=False)
    return Decision([], "no column has a few levels to compare, so the page only describes the data")


def _by(profile: Profile, plan: Plan, arm: str | None) -> Decision:
    free = [c for c in _free(profile, plan) if c.count <= _MOST_MODELS and (not arm or profile.shared([c.name], arm))]
    if models := [column for column in free if _is_model(column)]:
        return Decision([models[0].name], "it names models")
    # A few tasks or benchmarks are too few to be the units, and are worth seeing apart.
    few = [c for c in free if c.head in ("task", "dataset", "benchmark") and c.count < _ENOUGH_UNITS]
    if few and len(_free(profile, plan)) > 1:
        return Decision([few[0].name], f"its {few[0].count} levels are too few to be the units")
    factors = [c for c in free if c.count < _ENOUGH_UNITS and c.head not in _UNIT_WORDS + _REPEAT_WORDS]
    for factor in factors if len(_free(profile, plan)) > 1 else []:
        # Where it varies for the same unit and arm it was set by the experiment, and is no outcome.
        others = [column.name for column in profile.labels() if column is not factor]
        if not profile.determines(others, factor.name):
            return Decision([factor.name], "it has a few levels, each run under every arm", sure=False)
    return Decision([], "no other column names models")


def _unit(profile: Profile, plan: Plan, arm: str | None) -> Decision:
    if plan.is_usage and not arm:
        return Decision([], "each row is one run of one model")
    design = [*plan.chosen("arm"), *plan.chosen("by")]
    free = [column for column in _free(profile, plan) if not profile.determines(design, column.name)]
    groups = [
        sorted((c for c in free if c.head in _UNIT_WORDS), key=lambda c: (c.head not in words.CLUSTER, c.count)),
        sorted((c for c in free if c.head not in _UNIT_WORDS + _REPEAT_WORDS + words.ARM), key=lambda c: -c.count),
        sorted((c for c in free if c.head in _REPEAT_WORDS), key=lambda c: _REPEAT_WORDS.index(c.head)),
    ]
    ranked = [column for group in groups for column in group]
    if not ranked:
        return Decision([], "no column identifies one, so each row counts as a unit", sure=False)
    unit = next((column for column in ranked if column.count >= _ENOUGH_UNITS), ranked[0])
    # Item 1 of one task is not item 1 of another.
    scopes = [column.name for column in map(profile.columns.get, plan.chosen("by")) if column and not _is_model(column)]
    scopes += [column.name for column in groups[0][: groups[0].index(unit)]] if unit in groups[0] else []
    scopes = [name for name in scopes if not profile.determines([unit.name], name) and _is_numbered(unit)]
    count = f"{profile.combinations([*scopes, unit.name]):,}"
    if unit.head in _UNIT_WORDS:
        why = f"its name says so, and there are {count}; if several share a source, that source is the unit"
        return Decision([*scopes, unit.name], why)
    why = "nothing but repeats tells rows apart" if unit.head in _REPEAT_WORDS else "it has the most levels"
    return Decision([*scopes, unit.name], f"{why}, and there are {count}", sure=False)


def _is_numbered(column: Column) -> bool:
    return all(level.isdigit() for level in column.levels)


def _comparison(profile: Profile, plan: Plan, request: Request, arm: str) -> None:
    column, unit = profile.columns[arm], plan.chosen("unit")
    if not unit and profile.combinations([arm, *plan.chosen("by")]) == profile.rows:
        plan.decisions["unit"] = Decision([], "each arm has one row, so there is nothing to test")
        return
    if request.baseline:
        plan.decisions["baseline"] = given("baseline", [request.baseline], column.levels)
    else:
        levels = profile.arms_with(plan.chosen("metric")[0], arm) or column.levels
        hinted = words.baseline_among(levels)
        guess = Decision([hinted or levels[0]], "its name says so" if hinted else "it comes first", bool(hinted))
        plan.decide("baseline", guess, request, "Which arm are the others compared with?", levels[:MOST_ARMS])
    if not unit:
        unit = [words.unused("row", list(profile.columns))]
        derive(profile, plan, "numbered", f"select *, row_number() over () as {identifier(unit[0])}\nfrom {{}}")
        plan.decisions["unit"] = plan.decisions["unit"]._replace(value=unit)
        plan.is_paired = False
    else:
        # The second run of one arm has nothing to do with the second run of another, unlike a seed.
        is_repeat = words.head(unit[-1]) in words.REPEAT and not request.unit
        plan.is_paired = profile.shared(unit, arm) >= 0.5 and not is_repeat
    if plan.is_paired and "pair" not in plan.decisions:
        pair: list[str] = []
        for other in sorted(_free(profile, plan), key=lambda other: other.head not in _UNIT_WORDS):
            keys = [*unit, *plan.chosen("by"), *pair]
            is_new = other.head not in _REPEAT_WORDS and not other.empty and not profile.determines(keys, other.name)
            is_outcome = other.head not in _UNIT_WORDS and profile.determines([*keys, arm], other.name)
            if is_new and not is_outcome and profile.shared([*keys, other.name], arm) >= 0.8:
                pair.append(other.name)
        if pair:
            plan.decisions["pair"] = Decision(pair, "it varies inside a unit, and the arms share it")
    _choose_compared(profile, plan, arm)


def _choose_compared(profile: Profile, plan: Plan, arm: str) -> None:
    baseline = plan.chosen("baseline")[0]
    keys = [name for role in (("by", "unit", "pair") if plan.is_paired else ("by",)) for name in plan.chosen(role)]
    for metric in plan.metrics:
        if others := profile.arms_beside(baseline, metric, arm, keys):
            plan.compared.append(metric)
            plan.example_arm = plan.example_arm or others[0]
    if plan.compared and not plan.is_paired:
        plan.notes.append("The arms do not share their units, so they are compared with Welch's test.")
    if alone := [metric for metric in plan.metrics if metric not in plan.compared]:
        plan.notes.append(f"Only described, for want of the baseline or of an arm to match with it: {listed(alone)}.")
