"""Bars from zero, one for each cell or stacked into a whole."""

from corpus_tools.errors import InputError

from ..document.claims import Quoted
from ..model import formats
from ..pages.markup import text
from ..results.view import view_of
from . import marks, rows
from .axes import PLAIN, Axis, axis_for, axis_title, scale_key, with_unit
from .forest import shared_axes, whisker
from .marks import Chart
from .selection import RESULT, Entry, Selection, grouped

_MOST_COLOURS = 4
"""Each bar has its name, so beyond a few, colours only distract."""


def one_scale(selection: Selection) -> bool:
    return len({scale_key(result) for result in selection.results.values()}) == 1


def common_title(selection: Selection) -> str:
    """An axis title that is true of every result."""
    first, *others = selection.results.values()
    if all(other["title"] == first["title"] for other in others):
        return axis_title(first)
    unit = formats.unit_of(first["metric"], first["quantity"])
    return unit[:1].upper() + unit[1:]


def bars(selection: Selection) -> Chart:
    axes = shared_axes(selection, (entry for view in selection.views for entry in view.finest), from_zero=True)
    together = len(selection.results) > 1 and one_scale(selection)
    coloured = RESULT if together else next(iter(selection.arms), "")
    order = selection.levels(coloured) if coloured else []
    views = []
    for view in selection.views:
        columns = [column for column in view.columns if column != RESULT] + [RESULT] * together
        panels = []
        apart = [] if together else [RESULT]
        for entries in grouped(selection.in_order(view.finest, [*apart, *columns]), apart).values():
            name, result = entries[0].name, entries[0].result
            lines = [
                rows.estimate_row(selection, entry, columns, _bar(entry, axes[name], _colour(entry, coloured, order)))
                for entry in entries
            ]
            title = selection.name(RESULT, name) if len(selection.results) > 1 and not together else ""
            label = common_title(selection) if together else axis_title(result)
            better = None if together or result["quantity"] in ("correlation", "count") else result["metric"]["better"]
            panels.append(rows.Panel(axes[name], label, lines, title, better=better))
        views.append(panels)
    return Chart(rows.draw(views), marks.label_key(selection.entries))


def _colour(entry: Entry, column: str, order: list[str | None]) -> str:
    level = entry.at.get(column)
    if level is not None and column != RESULT and level == entry.result["baseline"]:
        return f"{marks.MUTED} sp-pale"
    others = [other for other in order if column == RESULT or other != entry.result["baseline"]]
    return marks.series(others.index(level) if level in others and len(others) <= _MOST_COLOURS else 0)


def _bar(entry: Entry, axis: Axis, colour: str) -> str:
    if entry.estimate is None:
        return ""
    hollow = " sp-hollow" if entry.cell["label"] == "suggestive" else ""
    shape = marks.bar(axis.place(0), axis.place(entry.estimate), colour + hollow, marks.tip_of(entry))
    return shape + whisker(entry, axis, f"{marks.INK} sp-thin")


def stacked(selection: Selection, part: str) -> Chart:
    """`part` is the column whose levels add up to a bar."""
    share = selection.options.flag("share")
    _check_parts(selection, part)
    parts = [level for level in selection.levels(part) if level is not None]
    layout = []
    for view in selection.views:
        columns = [column for column in view.columns if column != part]
        entries = selection.in_order((entry for entry in view.finest if part in entry.at), [*columns, part])
        layout.append((columns, list(grouped(entries, columns).values())))
    first = next(iter(selection.results.values()))
    if share:
        axis = Axis(0, 1, [(quarter / 4, f"{25 * quarter}%") for quarter in range(5)])
    else:
        totals = (_total(stack) for _, stacks in layout for stack in stacks)
        axis = axis_for(totals, first["metric"], first["quantity"], from_zero=True)
    title = "Share of the total" if share else common_title(selection)
    views = [
        [rows.Panel(axis, title, [_stack(selection, stack, columns, part, parts, axis) for stack in stacks])]
        for columns, stacks in layout
    ]
    key = [(marks.series(index), selection.title(part, level)) for index, level in enumerate(parts)]
    note = with_unit("The number beside each bar is the sum of its parts", first["metric"], first["quantity"])
    notes = [f"{note}."]
    if any(sum(e.estimate is not None for e in stack) < len(parts) for _, stacks in layout for stack in stacks):
        notes.append("A bar marked incomplete has no value for some of the parts.")
    return Chart(rows.draw(views), key, notes, intervals=False)


def _check_parts(selection: Selection, part: str) -> None:
    instead = 'Use layout="bars".'
    if not one_scale(selection):
        fix = f"Give their columns the same `unit` under `metrics`. Or: {instead}"
        raise InputError("results can be stacked only if they have the same unit", fix=fix)
    if any(r["quantity"] in formats.SIGNED or not view_of(r).adds_up for r in selection.results.values()):
        raise InputError("changes, correlations and costs per success do not add up to a whole", fix=instead)
    if any((entry.estimate or 0) < 0 for entry in selection.entries if part in entry.at):
        raise InputError("a negative value cannot be stacked", fix=instead)


def _total(stack: list[Entry]) -> float:
    return sum(entry.estimate or 0 for entry in stack)


def _stack(
    selection: Selection, stack: list[Entry], columns: list[str], part: str, parts: list[str], axis: Axis
) -> rows.Row:
    share, total = selection.options.flag("share"), _total(stack)
    shapes, values, start = [], [], 0.0
    for entry in stack:
        colour, name = marks.series(parts.index(entry.at[part])), selection.name(part, entry.at[part])
        shown = formats.estimate_text(entry.result, entry.cell, unit=False)
        if entry.estimate is not None and total:
            size = entry.estimate / total if share else entry.estimate
            percent = formats.amount(entry.estimate / total, {**PLAIN, "unit": "proportion"}, "level")
            tip = marks.tip_of(entry, name if part == RESULT else "")
            tip = marks.Tip([*tip.lines[:2], f"{percent} of the total"], size, entry)
            shapes.append(marks.bar(axis.place(start), axis.place(start + size), f"{colour} sp-part", tip))
            start += size
            shown = percent if share else shown
        swatch = f'<i class="sp-swatch {colour}"></i><span class="sp-visually-hidden">{text(name)} </span>'
        values.append(f"<span>{swatch}{selection.page.number(entry.name, entry.cell, shown)}</span>")
    known = [Quoted(entry.name, entry.result, entry.cell) for entry in stack if entry.estimate is not None]
    value = text("not defined")
    if known:
        formula = " + ".join(f"{quoted.call}.estimate" for quoted in known)
        shown = formats.value_text(stack[0].result, total, unit=False)
        value = selection.page.worked_out(formula, shown, [(quoted.name, quoted.cell) for quoted in known])
    group, name = rows.place_of(selection, stack[0], columns) if columns else ("", "Total")
    detail, pooled = "incomplete" * (len(known) < len(parts)), bool(columns) and columns[-1] not in stack[0].at
    return rows.Row(group, name, "".join(shapes), value, detail, " ".join(values), strong=pooled)
