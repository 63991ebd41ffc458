"""With many levels, a page holds each exhibit's first view alone. The whole exhibit is a page beside it.

views.js takes the other views from there once one is chosen, and a reader without scripts follows the link.
"""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from ...document.exhibits import POOLED, Exhibit, Pane, Panel, Table, TableRow, Views

_MOST_LEVELS = 20


def is_split(exhibit: Exhibit) -> bool:
    return len(exhibit.follows) > _MOST_LEVELS and exhibit.kind != "Transcript"


def whole_page_name(exhibit: Exhibit) -> str:
    return f"{exhibit.name}.html"


def first_view(exhibit: Exhibit) -> Exhibit:
    link = Markup('<a class="sp-whole" href="{}">See every level of this {}</a>')
    notes = [((), note) for views, note in exhibit.notes if _shows(views)]
    return replace(
        exhibit,
        chart=_panes(exhibit.chart),
        tables=_panes(exhibit.tables),
        key=[item._replace(views=()) for item in exhibit.key if _shows(item.views)],
        showing=[((), parts) for views, parts in exhibit.showing if _shows(views)],
        notes=[*notes, ((), link.format(whole_page_name(exhibit), exhibit.kind.lower()))],
        follows={},
    )


def _shows(views: Views) -> bool:
    return not views or POOLED in views


def _panes(panes: Sequence[Pane]) -> list[Pane]:
    return [Pane((), list(map(_panel, pane.panels))) for pane in panes if _shows(pane.views)]


def _panel(panel: Panel) -> Panel:
    if not isinstance(panel, Table):
        return panel
    heads = [head._replace(views=()) for head in panel.heads if _shows(head.views)]
    return replace(panel, heads=heads, rows=_rows(panel.rows), last=_rows(panel.last))


def _rows(rows: Sequence[TableRow]) -> list[TableRow]:
    return [
        row._replace(cells=[cell._replace(views=()) for cell in row.cells if _shows(cell.views)], views=())
        for row in rows
        if _shows(row.views)
    ]
