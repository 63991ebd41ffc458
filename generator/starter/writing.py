"""The text of study.yml and page.md. Names from the data stay text in YAML, in Markdown and in Jinja."""

import json
import re
import textwrap
import unicodedata
from typing import Any, NamedTuple

from ..model.names import RESERVED_NAMES
from . import words
from .plan import Plan, Request

_PLAIN_WORD = re.compile(r"\(?[^\W\d]\w*(@\d\d?)?\)?")
_MEANINGS = {
    "unit": "The independent unit, which n counts",
    "pair": "What is matched between arms inside a unit",
    "arm": "The conditions that are compared",
    "baseline": "The arm that the others are compared with",
    "by": "What the page's selector chooses between",
}


class Results(NamedTuple):
    """The names of one metric's results."""

    change: str | None
    mean: str
    total: str | None


def name_results(plan: Plan) -> dict[str, Results]:
    taken = list(RESERVED_NAMES)

    def name(wanted: str) -> str:
        taken.append(words.unused(wanted, taken))
        return taken[-1]

    results = {}
    for column in plan.metrics:
        letters = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        stem = "_".join(words.split(letters))[:60]
        stem = stem if stem[:1].isalpha() else f"metric_{stem}".rstrip("_")
        change = name(stem) if column in plan.compared else None
        results[column] = Results(change, name(f"mean_{stem}"), name(f"total_{stem}") if plan.is_usage else None)
    return results


def study_text(plan: Plan, request: Request, title: str) -> str:
    lines = ["format: 1", f"title: {_yaml(title)}"]
    lines.append(f"authors: {_yaml(list(request.authors))}" if request.authors else "# authors: [Your name]")
    lines += ["# license: CC-BY-4.0", "", *(line for note in plan.notes for line in _comment(note, 0)), "tables:"]
    for name, table in plan.tables.items():
        lines.append(f"  {name}:")
        for key, value in table.items():
            if key == "sql" and value.replace("\n", "").isprintable():
                lines += ["    sql: |", *(f"      {line}" for line in value.split("\n"))]
            else:
                remark = (
                    "  # or replayed, scenario, reported, synthetic" if (key, value) == ("evidence", "measured") else ""
                )
                lines.append(f"    {key}: {_yaml(value)}{remark}")
    lines += ["", "design:", f"  table: {list(plan.tables)[-1]}"]
    for role, meaning in _MEANINGS.items():
        if role in plan.decisions:
            value, why, sure = plan.decisions[role]
            lines += _comment(
                f"{meaning}. {'Why' if value else 'Why none'}: {why}.{'' if sure else ' Check this guess.'}", 2
            )
            shown = value[0] if len(value) == 1 and role not in ("pair", "by") else value
            lines.append(f"  {role}: {_yaml(shown)}" if value else f"  # {role}: COLUMN")
    lines += ["", "# To show that a difference is too small to matter, give its metric a `margin`.", "metrics:"]
    lines += [f"  {_yaml(column)}: {_yaml(metric)}" for column, metric in plan.metrics.items()]
    if plan.compared:
        lines += ["", "# The order of the arms, before any that are not listed. A mapping gives them display names."]
        lines += ["levels:", f"  {_yaml(plan.chosen('arm')[0])}: {_yaml(plan.chosen('baseline'))}"]
    lines += ["", *["# `adjust: holm` allows for making many comparisons at once."] * bool(plan.compared), "results:"]
    where = {"where": plan.where} if plan.where else {}
    for column, (change, mean, total) in name_results(plan).items():
        specs = {
            change: {"contrast": column, "adjust": "holm"} | ({} if plan.is_paired else {"method": "welch"}),
            mean: {"summary": column},
            total: {"summary": column, "stat": "sum"},
        }
        lines += [f"  {name}: {_yaml(spec | where)}" for name, spec in specs.items() if name]
    return "\n".join(lines) + "\n"


def page_text(plan: Plan) -> str:
    results = name_results(plan)
    arm, by = plan.chosen("arm"), plan.chosen("by")
    if plan.compared:
        opening = f"This page compares each {_prose(arm[0])} with {_code(plan.chosen('baseline')[0])}."
    else:
        opening = "This page describes the results" + "".join(f" by {_prose(name)}" for name in [*arm, *by][:1]) + "."
    parts = ["{# Say here what was run, on what, and why. Type no result: call it, as below. #}\n" + opening]
    if plan.compared:
        parts.append(_finding_example(plan, results[plan.compared[0]].change or ""))
    # With no arm, the selector's levels are what there is to compare.
    layout = ", side_by_side=true" if by and not arm else ""
    columns: dict[str, list[str | None]] = {
        "Totals": [each.total for each in results.values()],
        "Averages": [each.mean for each in results.values()],
    }
    for heading, names in columns.items():
        if shown := ", ".join(filter(None, names)):
            caption = f', caption="{heading} of each metric"' if len(names) > 1 else ""
            parts += [f"## {heading}", f"{{{{ table({shown}{caption}{layout}) }}}}"]
    for column, (change, mean, _) in results.items():
        if change or arm or by or plan.chosen("unit"):
            parts += [f"## {_prose(plan.metrics[column]['label'])}", f"{{{{ figure({change or mean}{layout}) }}}}"]
    return "\n\n".join(parts) + "\n"


def _finding_example(plan: Plan, result: str) -> str:
    arm, level = plan.chosen("arm")[0], _jinja(plan.example_arm or "")
    is_keyword = re.fullmatch(r"[A-Za-z_]\w*", arm, re.ASCII) and arm not in RESERVED_NAMES
    cell = f"{result}({arm}={level})" if is_keyword else f"{result}(at={{{_jinja(arm)}: {level}}})"
    return (
        "{# To state a finding, move this out of the comment and claim .is_higher, .is_lower or .is_equivalent.\n"
        "   The statistics decide whether it is established.\n\n"
        f'{{% call finding("first", "What you found, in words", {cell}.is_higher) %}}\n'
        f"The difference is {{{{ {cell} }}}} ({{{{ {cell}.interval }}}}).\n"
        "{% endcall %}\n#}"
    )


def _comment(text: str, indent: int) -> list[str]:
    return [" " * indent + "# " + line for line in textwrap.wrap(text, 112, break_on_hyphens=False)]


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value)
    if re.fullmatch(r"[^\W\d][\w./-]*( [\w./-]+)*", text) and text.lower() not in ("null", "true", "false"):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else _escaped(each) for each in quoted)


def _jinja(text: str) -> str:
    """A string literal that can end no comment or tag, and start no code span."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() and each not in "#%{}`" else _escaped(each) for each in quoted)


def _escaped(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _prose(name: str) -> str:
    spaced = name.replace("_", " ")
    return spaced if all(map(_PLAIN_WORD.fullmatch, spaced.split(" "))) else _code(name)


def _code(text: str) -> str:
    """In a code span nothing is markup or Jinja, and no number is taken for a typed result."""
    text = " ".join("".join(each if each.isprintable() else " " for each in text).split())[:200]
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
