"""What the parts of one page share while it is being written."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from ..model import formats
from ..model.result import Cell
from ..model.snapshot import Snapshot
from .markup import text


def cell_id(name: str, at: dict[str, str]) -> str:
    """A cell's anchor. It depends on the coordinates alone, so a link to a number outlives a correction."""
    if not at:
        return f"n-{name}"
    coordinates = json.dumps(sorted(at.items()))
    words = re.sub(r"[^a-z0-9]+", "-", " ".join(level for _, level in sorted(at.items())).lower()).strip("-")
    return "-".join(filter(None, ("n", name, words[:32], hashlib.sha256(coordinates.encode()).hexdigest()[:6])))


@dataclass
class PageContext:
    snapshot: Snapshot
    changed_later: frozenset[str] = frozenset()
    """On a superseded version: the ids of the cells that the newest release shows differently."""
    changed_findings: frozenset[str] = frozenset()
    """Likewise, the ids of findings."""
    files: dict[str, bytes] = field(default_factory=dict)
    """Written beside the page, by relative path."""
    quoted: dict[str, tuple[str, Cell]] = field(default_factory=dict)
    """Each cell that the page shows, by id, with its result's name."""
    worked: dict[str, tuple[str, str, list[str]]] = field(default_factory=dict)
    """Each number that the prose works out from cells, by id: its formula, its text and its cells' ids."""
    queried: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    """Each number shown in the rows of a query, by id: its table, what it is, and its text."""
    shown_tables: set[str] = field(default_factory=set)
    exhibits: list[tuple[str, dict[str | None, str]]] = field(default_factory=list)
    """Each "Figure" and "Table" so far, with the selector's levels that it can show, by name. None is pooled."""
    _anchored: set[str] = field(default_factory=set)

    def number(self, name: str, cell: Cell, shown: str | None = None, *, marker: bool = True) -> Markup:
        """A cell's estimate, or other text about it, as a link that opens its explanation.

        The marker is solid for an established cell and hollow for a suggestive one, and is drawn by CSS.
        """
        key = cell_id(name, cell["at"])
        first = key not in self._anchored
        self._anchored.add(key)
        self.quoted[key] = (name, cell)
        if shown is None:
            shown = formats.estimate_text(self.snapshot.results[name], cell)
        return _link(key, first, shown, cell["label"] if marker else "descriptive", key in self.changed_later)

    def worked_out(self, formula: str, shown: str, cells: Sequence[tuple[str, Cell]]) -> Markup:
        """A number that the prose works out from cells. It is hollow if any of them is, and never solid."""
        key = f"n-{hashlib.sha256(formula.encode()).hexdigest()[:10]}"
        parts = {cell_id(name, cell["at"]): (name, cell) for name, cell in cells}
        first = key not in self.worked
        self.quoted |= parts
        self.worked[key] = (formula, shown, list(parts))
        label = "suggestive" if any(cell["label"] == "suggestive" for _, cell in cells) else "descriptive"
        return _link(key, first, shown, label, not self.changed_later.isdisjoint(parts))

    def from_query(self, table: str, column: str, row: int, about: str, shown: str) -> Markup:
        """A number in the rows of a `sql` table."""
        key = f"n-{hashlib.sha256(json.dumps([table, column, row]).encode()).hexdigest()[:10]}"
        first = key not in self.queried
        self.queried[key] = (table, about, shown)
        return _link(key, first, shown, "descriptive", False)


def _link(key: str, first: bool, shown: str, label: str, changed: bool) -> Markup:
    classes = "sp-number" + ("" if label == "descriptive" else f" sp-{label}") + (" sp-changed" if changed else "")
    anchor = f' id="{key}"' if first else ""
    return Markup(f'<a class="{classes}"{anchor} href="#{key}" aria-haspopup="dialog">{text(shown)}</a>')
