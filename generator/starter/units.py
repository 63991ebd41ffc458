"""Guesses the independent unit, and says what a result with that unit speaks of."""

import re

from ..results.labels import is_text
from ..tables.engine import identifier, literal
from . import words
from .column import Column
from .plan import Decision, Plan, Request
from .profile import ENOUGH_UNITS, Profile
from .reshape import derive

_SWE_BENCH_ID = r"^(.+__.+)-[0-9]+$"
_FEW_TEXTS = 20


def name_repositories(profile: Profile, plan: Plan, request: Request) -> Profile:
    """An id such as django__django-11099 holds the repository that its task came from."""
    if request.unit or any(column.head in words.CLUSTER for column in profile.labels()):
        return profile
    for column in profile.labels():
        if is_text(column.kind) and all(re.match(_SWE_BENCH_ID, level) for level in column.levels):
            name, task = identifier(words.unused("repository", list(profile.columns))), identifier(column.name)
            sql = f"select *, regexp_replace({task}, {literal(_SWE_BENCH_ID)}, '\\1') as {name}\nfrom {{}}"
            return derive(profile, plan, "repositories", sql)
    return profile


def guess_unit(profile: Profile, plan: Plan) -> Decision:
    if plan.is_usage and not plan.arm:
        return Decision([], "each row is one run of one model")
    design = plan.chosen("arm", "by")
    free = [column for column in plan.free(profile) if not profile.determines(design, column.name)]
    named = [column for column in free if column.is_sampled and not column.is_repeat]
    others = [column for column in free if not column.is_sampled and not column.is_condition]
    repeats = sorted((c for c in free if c.is_repeat), key=lambda c: words.rank(c.head, [*words.SEED, *words.REPEAT]))
    ranked = [*_likeliest_first(profile, plan, named), *sorted(others, key=lambda column: -column.count), *repeats]
    if not ranked:
        return Decision([], "no column identifies one, so each row counts as a unit", sure=False)
    unit = next((column for column in ranked if column.count >= ENOUGH_UNITS), ranked[0])
    # Item 1 of one task is not item 1 of another.
    scopes = [name for name in plan.chosen("by") if not profile.columns[name].is_condition]
    scopes = [name for name in scopes if not profile.columns[name].is_model]
    scopes += [c.name for c in named if c is not unit and (c.head in words.COLLECTION or c.count < ENOUGH_UNITS)]
    scopes = [name for name in scopes if unit.is_numbered and not profile.determines([unit.name], name)]
    value = [*scopes, unit.name]
    count = f"{profile.combinations(value):,}"
    if unit.name == plan.numbered:
        return Decision(value, f"no column identifies one, so each of the file's {count} rows counts as one", False)
    if unit in named:
        # A text with few values that was passed over may still be what the rows were sampled by.
        texts = [c.name for c in named if not c.is_id and c.name not in value and ENOUGH_UNITS <= c.count < unit.count]
        if texts and unit.head not in words.CLUSTER:
            return Decision(value, f"it is an id, of which there are {count}, and {texts[0]!r} has few values", False)
        return Decision(value, f"its name says so, and there are {count}")
    why = "nothing but repeats tells rows apart" if unit.is_repeat else "it has the most levels"
    return Decision(value, f"{why}, and there are {count}", sure=False)


def _likeliest_first(profile: Profile, plan: Plan, named: list[Column]) -> list[Column]:
    """What the items came from, largest first; and then the items, an id before a text."""
    arm = plan.arm
    clusters = [column for column in named if column.head in words.CLUSTER]
    items = [column for column in named if column not in clusters]
    items.sort(key=lambda c: (bool(arm and profile.shared([c.name], arm) < 0.5), not c.is_id, -c.count))
    for column in items[1:]:
        holds_items = column.count < items[0].count and profile.determines([items[0].name], column.name)
        if holds_items and (column.is_id or column.count >= _FEW_TEXTS):
            clusters.append(column)
    return [*sorted(clusters, key=lambda column: column.count), *items]


def advise_on_unit(profile: Profile, plan: Plan) -> None:
    unit = plan.chosen("unit")
    if not unit or plan.counts_rows or unit[-1] == plan.numbered:
        return
    column, count = profile.columns[unit[-1]], profile.combinations(unit)
    one = words.noun(column.name)
    if plan.weighs_pairs:
        item = plan.chosen("pair")[0]
        finer = item if profile.determines([item], column.name) else f"[{', '.join([*unit, item])}]"
        plan.advice.append(
            f"The intervals speak of a new {one} like these {count:,}. With `weight: pair` each {words.noun(item)} "
            f"counts once, as in a benchmark's official score. `unit: {finer}`, with no `pair` or `weight`, speaks "
            f"only of a new {words.noun(item)} from these same {count:,}, and usually gives narrower intervals."
        )
    elif column.is_repeat:
        plan.advice.append(f"The intervals speak of another {one} on the very same material, and of no new task.")
    else:
        groups = [c for c in plan.free(profile) if c.count < count and profile.determines(unit, c.name)]
        groups = [c for c in groups if not profile.determines(plan.chosen("arm", "by"), c.name)]
        source = f"If those of one {groups[0].name!r} are alike" if groups else "If several share a source"
        then = "that is the unit"
        if groups and groups[0].count < ENOUGH_UNITS:
            then = f"they hold for these {groups[0].count} alone, which are too few to be the units"
        plan.advice.append(f"The intervals speak of a new {one} like these {count:,}. {source}, {then}.")
    _advise_on_seeds(profile, plan, unit)


def _advise_on_seeds(profile: Profile, plan: Plan, unit: list[str]) -> None:
    for seed in profile.labels():
        if seed.head == "seed" and seed.name not in unit:
            seeds = profile.combinations([*plan.chosen("arm", "by"), seed.name])
            slots = profile.combinations([*plan.chosen("arm", "by", "unit"), seed.name])
            if slots >= seeds * profile.combinations(unit) / 2 > seeds:
                plan.advice.append(
                    f"The units share their {seed.name!r}. If a seed moves them all together, as a training run or an "
                    "order of examples does, the intervals hold only for the seeds that were run. To speak of a new "
                    f"seed, run several and make {seed.name!r} the unit."
                )
