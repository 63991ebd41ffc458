"""What follows a number through the prose: its evidence class, its cautions and its result's notes.

A number leaves a marker, and each paragraph is then annotated as a whole, so that nothing is said twice in it.
"""

import re
from collections.abc import Sequence

from markupsafe import Markup

from ..document import wording
from ..document.claims import Quoted
from .context import PageContext, cell_id
from .markup import text

_MARKER = re.compile("\ue002(?:cells|part) ([^\ue003]*)\ue003")
_NOTE_SIGNS = "†‡§¶"


def annotated(link: Markup, cells: Sequence[Quoted]) -> Markup:
    ids = " ".join(cell_id(quoted.name, quoted.cell["at"]) for quoted in cells)
    return link + Markup(f"\ue002cells {ids}\ue003")


def annotated_part(link: Markup, quoted: Quoted) -> Markup:
    """For an interval, a side or a p-value, which needs no notes of its own if the paragraph has its cell's."""
    return link + Markup(f"\ue002part {cell_id(quoted.name, quoted.cell['at'])}\ue003")


def without_markers(markdown: str) -> str:
    return _MARKER.sub("", markdown)


def only_markers(markdown: str) -> str:
    return "".join(marker[0] for marker in _MARKER.finditer(markdown))


def evidence_badges(classes: Sequence[str]) -> Markup:
    """Measured data need no badge, unless they are mixed with others."""
    badge = Markup('<span class="sp-badge sp-evidence" title="{}">{}</span>')
    return Markup(" ").join(
        badge.format(wording.EVIDENCE[kind], kind) for kind in classes if list(classes) != ["measured"]
    )


def annotate(markdown: str, page: PageContext) -> str:
    return "".join(_annotate_paragraph(block, page) for block in re.split(r"(\n\s*\n)", markdown))


def _is_part(marker: re.Match[str]) -> bool:
    return marker[0].startswith("\ue002part")


def _annotate_paragraph(paragraph: str, page: PageContext) -> str:
    results = page.snapshot.results
    quoted = [page.quoted[key] for marker in _MARKER.findall(paragraph) for key in marker.split()]
    mixed = len({tuple(results[name]["evidence"]) for name, _ in quoted}) > 1
    notes = list(dict.fromkeys(note for name, _ in quoted for note in results[name]["notes"]))
    signs = {note: _NOTE_SIGNS[index % 4] * (1 + index // 4) for index, note in enumerate(notes)}
    badged: set[str] = set()
    covered = {marker[1] for marker in _MARKER.finditer(paragraph) if not _is_part(marker)}

    def beside(marker: re.Match[str]) -> str:
        if _is_part(marker) and marker[1] in covered:
            return ""
        covered.add(marker[1])
        cells = [page.quoted[key] for key in marker[1].split()]
        own_notes = dict.fromkeys(signs[note] for name, _ in cells for note in results[name]["notes"])
        classes = list(dict.fromkeys(kind for name, _ in cells for kind in results[name]["evidence"]))
        cautions = dict.fromkeys(wording.SHORT_CAUTIONS[c] for _, cell in cells for c in cell.get("cautions", ()))
        parts = [
            f'<sup class="sp-note-sign">{"".join(own_notes)}</sup>' if own_notes else "",
            evidence_badges(classes if mixed or not badged.issuperset(classes) else []),
            f'<span class="sp-caution">{text("; ".join(cautions))}</span>' if cautions else "",
        ]
        badged.update(classes)
        return parts[0] + "".join(f" {part}" for part in parts[1:] if part)

    body = _MARKER.sub(beside, paragraph)
    if not notes:
        return body
    asides = "".join(f'<span class="sp-aside">{sign} {text(note)}</span>' for note, sign in signs.items())
    # After the last row of a Markdown table, or after a heading, the notes need a paragraph of their own.
    own_line = "|" in body or body.lstrip().startswith("#") or body.rstrip().endswith("}")
    return body.rstrip("\n") + ("\n\n" if own_line else " ") + asides + "\n" * body.endswith("\n")
