"""What follows a number through the prose: its evidence class, its cautions and its result's notes.

Each paragraph is annotated as a whole, so that nothing is said twice in it.
"""

import re
from collections.abc import Iterator

from ...model.formats import letters
from ...model.result import evidence_of
from .. import wording
from ..prose import Mention, Piece, Prose
from ..text import Code, Markdown, Span, badges
from ..tree import Document


def annotate(prose: Prose, page: Document) -> Prose:
    paragraphs = prose.cut(re.compile(r"(\n\s*\n)").split)
    return Prose(piece for paragraph in paragraphs for piece in _annotated(paragraph.pieces, page))


def _annotated(paragraph: list[Piece], page: Document) -> Iterator[Piece]:
    mentions = [piece for piece in paragraph if isinstance(piece, Mention)]
    results = [page.quoted[key].result for mention in mentions for key in mention.cells]
    mixed = len({tuple(result["evidence"]) for result in results}) > 1
    notes = dict.fromkeys(note for result in results for note in result["notes"])
    signs = {note: _sign(note, page) for note in notes}
    badged: set[str] = set()
    covered = {tuple(mention.cells) for mention in mentions if not mention.is_aside}
    for piece in paragraph:
        if not isinstance(piece, Mention):
            yield piece
        elif not (piece.is_aside and tuple(piece.cells) in covered):
            covered.add(tuple(piece.cells))
            cells = [page.quoted[key] for key in piece.cells]
            if own := dict.fromkeys(signs[note] for quoted in cells for note in quoted.result["notes"]):
                yield Span("note-sign", ",".join(own))
            classes = evidence_of(quoted.result for quoted in cells)
            for badge in badges(classes) if mixed or not badged.issuperset(classes) else ():
                yield from (" ", badge)
            badged.update(classes)
            if cautions := dict.fromkeys(c for quoted in cells for c in quoted.cell.get("cautions", ())):
                yield from (" ", Span("caution", "; ".join(wording.SHORT_CAUTIONS[c] for c in cautions)))
    if notes:
        yield Markdown("\n\n" if _takes_nothing_after(paragraph) else " ")
        yield from (Span("note", note, sign) for note, sign in signs.items())


def _sign(note: str, page: Document) -> str:
    """A letter that means this note all down the page. Figures and tables keep † and its kin for cautions."""
    return letters(page.notes.setdefault(note, len(page.notes)))


def _takes_nothing_after(paragraph: list[Piece]) -> bool:
    """A Markdown table, a heading, a block of code, or a paragraph that ends in its attributes."""
    outline = Prose(paragraph).outline.strip()
    fenced = any(isinstance(piece, Code) and piece.rstrip().endswith(("```", "~~~")) for piece in paragraph)
    return fenced or "|" in outline or outline.startswith("#") or outline.endswith("}")
