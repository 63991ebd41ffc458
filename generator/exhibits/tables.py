"""`table(result, …)`: chooses a layout that fits the results, unless the author names one."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from corpus_tools.errors import InputError

from ..pages.context import PageContext
from ..results.view import view_of
from . import frame, marks
from .long_tables import conditions_sheet, conditions_table, long_table
from .pivots import pivot, unit_note
from .selection import Selection

LAYOUTS = {"long": (), "pivot": ("columns",), "conditions": ()}


def table(page: PageContext, names: Sequence[str], /, **keywords: Any) -> Markup:
    options = frame.options_for(page, names, keywords, ["columns"])
    layout = options.layout(LAYOUTS)
    selection = Selection(page, names, options, axis=options.text("columns"))
    gates = all(view_of(result).table_layout == "conditions" for result in selection.results.values())
    if layout == "conditions" and not gates:
        raise InputError("only a gate has conditions", fix='Use layout="long" or "pivot".')
    layout = layout or ("conditions" if gates else _fitting(selection))
    if layout == "pivot" and selection.entries:
        exhibit = frame.of_results(selection, layout, frame.each_view(selection, pivot(selection)))
        exhibit.key = marks.label_key(selection.entries)
        for _, parts in exhibit.showing:
            parts += unit_note(selection)
    else:
        html = conditions_table(selection) if layout == "conditions" else long_table(selection)
        exhibit = frame.of_results(selection, layout, html)
    if layout == "conditions":
        exhibit.sheets["-conditions"] = conditions_sheet(selection)
    return frame.publish(page, exhibit)


def _fitting(selection: Selection) -> str:
    """A pivot where the cells fill at least half of a rectangle."""
    view = selection.views[0]
    places = 1
    for column in view.columns:
        places *= len(selection.levels(column, view.finest))
    return "pivot" if len(view.columns) > 1 and 2 * len(view.finest) > places else "long"
