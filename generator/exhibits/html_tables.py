"""The markup of a table inside its own scrolling frame."""

from collections.abc import Iterable, Sequence

from ..pages.markup import text

FRAME = '<div class="sp-frame" tabindex="0" role="group"'
"""Takes the exhibit's caption as its name, once that has an id."""
_SORTS_FROM = 6


def column_head(name: str, *, numeric: bool = False, attributes: str = "") -> str:
    return f'<th scope="col"{_classes("sp-num" * numeric)}{attributes}><bdi>{text(name)}</bdi></th>'


def row_head(name: str, attributes: str = "", *, code: str | None = None) -> str:
    under = f" <small><code>{text(code)}</code></small>" if code else ""
    return f'<th scope="row"{attributes}>{text(name)}{under}</th>'


def number_cell(html: str, value: float | None, classes: str = "", attributes: str = "") -> str:
    """`value` is what the column sorts by. A cell without one goes last."""
    sort = "" if value is None else f' data-sort="{value!r}"'
    return f"<td{_classes('sp-num', classes)}{sort}{attributes}>{html}</td>"


def check_mark(passed: bool, words: str) -> str:
    sign = "✓" if passed else "✗"
    return (
        f'<span class="sp-{"pass" if passed else "fail"}"><span aria-hidden="true">{sign}</span> {text(words)}</span>'
    )


def framed(heads: Iterable[str], rows: Sequence[str], *, last: Sequence[str] = (), sorts: bool = True) -> str:
    """`last` are rows that stay at the bottom, however the others are sorted."""
    sortable = " data-sortable" * (sorts and len(rows) >= _SORTS_FROM)
    foot = f"<tfoot>{''.join(last)}</tfoot>" if last else ""
    head = f"<thead><tr>{''.join(heads)}</tr></thead>"
    return f'{FRAME}><table class="sp-table"{sortable}>{head}<tbody>{"".join(rows)}</tbody>{foot}</table></div>'


def _classes(*names: str) -> str:
    return f' class="{" ".join(filter(None, names))}"' if any(names) else ""
