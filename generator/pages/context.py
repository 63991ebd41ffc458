"""What the parts of one page share while it is being written."""

import hashlib
import json
import re
from dataclasses import dataclass, field

from markupsafe import Markup

from ..results.model import Cell
from ..snapshot import Snapshot
from . import formats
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
    files: dict[str, bytes] = field(default_factory=dict)
    """Written beside the page, by relative path."""
    quoted: dict[str, tuple[str, Cell]] = field(default_factory=dict)
    """Each cell that the page shows, by id, with its result's name."""
    shown_tables: set[str] = field(default_factory=set)
    exhibits: list[tuple[str, dict[str | None, str]]] = field(default_factory=list)
    """Each "Figure" and "Table" so far, with the selector's levels that it can show, by name. None is pooled."""

    def number(self, name: str, cell: Cell, shown: str | None = None, *, marker: bool = True) -> Markup:
        """A cell's estimate, or other text about it, as a link that opens its explanation.

        The marker is solid for an established cell and hollow for a suggestive one, and is drawn by CSS.
        """
        key = cell_id(name, cell["at"])
        anchor = "" if key in self.quoted else f' id="{key}"'
        self.quoted[key] = (name, cell)
        classes = ["sp-number"]
        if marker and cell["label"] != "descriptive":
            classes.append(f"sp-{cell['label']}")
        if key in self.changed_later:
            classes.append("sp-changed")
        if shown is None:
            shown = formats.estimate_text(self.snapshot.results[name], cell)
        return Markup(f'<a class="{" ".join(classes)}"{anchor} href="#{key}" aria-haspopup="dialog">{text(shown)}</a>')
