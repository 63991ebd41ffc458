"""What a line of a document is made of. A plain `str` is text from the data, which every writer must keep inert."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from . import wording


class Markdown(str):
    """What the author typed."""


class Code(str):
    """What the author typed for Markdown alone: a code span or block, or an `{#anchor}`."""


@dataclass(frozen=True)
class Number:
    """Text that leads to its explanation."""

    key: str
    text: str
    label: str
    """Decides its marker: solid if established, hollow if suggestive."""
    is_first: bool
    """A link to this number leads here."""
    cells: Sequence[str] = ()
    """The ids of the cells that it comes from."""
    part: str = ""
    """What it is, where that is not its cell's estimate: "p-value"."""


@dataclass(frozen=True)
class Span:
    role: Literal[
        "small", "strong", "sql", "link", "ref", "cited", "pass", "fail", "absent", "symbol",
        "caution", "caution-sign", "note", "note-sign", "evidence", "blank", "to-come",
        "maths", "equation", "cite",
    ]  # fmt: skip
    text: str
    """Of maths or of an equation, which is displayed, this is the TeX."""
    about: str = ""
    """A link's address, a reference's id, a citation's key, a cited figure's number, a formula's MathML, a note's sign,
    or what a sign or a badge means."""


Inline = str | Number | Span
Text = Sequence[Inline]


def plain(*text: Inline) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in text)


def small(words: str | None) -> list[Inline]:
    """A remark that follows something, if there is one."""
    return [" ", Span("small", words)] if words else []


def badges(classes: Sequence[str]) -> list[Span]:
    """Measured data need no badge, unless they are mixed with others."""
    return [Span("evidence", kind, wording.EVIDENCE.get(kind, "")) for kind in classes if list(classes) != ["measured"]]
