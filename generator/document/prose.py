"""Text while page.md is being evaluated: a string to Jinja, and underneath the parts that it is made of."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, SupportsIndex

from markupsafe import soft_str

from corpus_tools.errors import InputError

from .exhibits import Exhibit
from .text import Code, Inline, Markdown, Number, Span, plain
from .tree import Part


@dataclass
class Mention:
    """Follows a number until its paragraph is whole, and then becomes its cells' badges, cautions and notes."""

    cells: Sequence[str]
    is_aside: bool = False
    """An interval, a side or a p-value, which needs none of its own if the paragraph has its cell's."""


@dataclass
class Pending:
    """An exhibit is made once suggestive findings have moved, so that it is numbered in reading order."""

    line: int
    make: Callable[[], Exhibit]
    id: object = None


Piece = Part | Mention | Pending


class Prose(str):
    pieces: list[Piece]

    def __new__(cls, pieces: Iterable[Piece]) -> Self:
        kept = [piece for piece in pieces if piece != ""]
        shown = (plain(p) if isinstance(p, Inline) else " " for p in kept if not isinstance(p, Mention))
        prose = super().__new__(cls, "".join(shown))
        prose.pieces = kept
        return prose

    @property
    def outline(self) -> str:
        """The author's Markdown, with one character in place of every other piece."""
        return "".join(piece if isinstance(piece, Markdown) else "\0" for piece in self.pieces)

    def cut(self, cut: Callable[[str], Iterable[str]]) -> list["Prose"]:
        """Splits or trims it as `cut` does its outline."""
        others = (piece for piece in self.pieces if not isinstance(piece, Markdown))
        return [
            Prose(next(others) if s == "\0" else Markdown(s) for s in re.split("(\0)", c)) for c in cut(self.outline)
        ]

    def reworded(self, change: Callable[[str], str]) -> "Prose":
        def changed(piece: Piece) -> Piece:
            if isinstance(piece, Span) and piece.role in ("maths", "equation"):
                return piece
            if isinstance(piece, Number | Span):
                return replace(piece, text=change(piece.text))
            return type(piece)(change(piece)) if isinstance(piece, str) and not isinstance(piece, Code) else piece

        return Prose(map(changed, self.pieces))

    def strip(self, chars: str | None = None, /) -> "Prose":
        return self.cut(lambda outline: [outline.strip(chars and chars.replace("\0", ""))])[0]

    def upper(self) -> "Prose":
        return self.reworded(str.upper)

    def lower(self) -> "Prose":
        return self.reworded(str.lower)

    def capitalize(self) -> "Prose":
        return Prose(self.pieces[:1]).reworded(str.capitalize) + Prose(self.pieces[1:]).lower()

    def replace(self, old: str, new: str, count: SupportsIndex = -1, /) -> "Prose":
        """What is put in stays text, even in the middle of Markdown."""
        pieces: list[Piece] = []
        for piece in self.pieces:
            if isinstance(piece, Markdown) and old:
                first, *rest = map(Markdown, piece.split(old))
                pieces += [first, *(each for kept in rest for each in (*pieces_of(new), kept))]
            else:
                pieces += Prose([piece]).reworded(lambda text: text.replace(old, new, count)).pieces
        return Prose(pieces)

    def __add__(self, other: str) -> "Prose":
        return together([self, other])

    def __radd__(self, other: str) -> "Prose":
        return together([other, self])


def pieces_of(value: object) -> list[Piece]:
    printed = soft_str(value)
    return printed.pieces if isinstance(printed, Prose) else [printed]


def together(values: Iterable[object]) -> Prose:
    return Prose(piece for value in values for piece in pieces_of(value))


def inline_only(pieces: Iterable[Piece]) -> list[Inline]:
    """For a caption or a headline."""
    kept = [piece for piece in pieces if not isinstance(piece, Mention)]
    if len(line := [piece for piece in kept if isinstance(piece, Inline)]) < len(kept):
        raise InputError("a caption or a headline holds only text and numbers", fix="Put the rest after it.")
    return line
