"""Keeps text from the data as text, in Markdown and in a terminal."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from .direction import isolated

_CONTROL = re.compile(r"[\x00-\x1f\x7f\u2028\u2029]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_HARMLESS = r"(?:[^\W_]|[ ,()%+−±=×'’…-]|(?<=[^\W_])_(?=[^\W_])|[.:;](?= |$)|(?<=\d)\.(?=\d))*"


def printable(text: str) -> str:
    """Nothing from the data can start a line of a log, or steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def one_line(text: object) -> str:
    """With single spaces, and nothing that forces a direction or that a file cannot hold."""
    return " ".join(_UNPRINTABLE.sub(" ", str(text)).split())


def code_span(text: str) -> str:
    """Nothing in it is markup or Jinja, or is taken for a link, a mention or a typed result."""
    text = one_line(printable(text))
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _by_number(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def _as_code(found: re.Match[str]) -> str:
    """A table's cell cannot hold every code span."""
    by_numbers = re.sub(r"[!-/:-@\[-`{-~]", _by_number, found[0])
    return f"<code>{by_numbers}</code>" if re.search(r"[|\\<]", found[0]) else code_span(found[0])


@dataclass(frozen=True, eq=False)
class Destination:
    flattened: Callable[[str], str]
    active: re.Pattern[str]
    """What its reader could act on."""
    spelt: str | Callable[[re.Match[str]], str]


PAGE = Destination(
    lambda text: _CONTROL.sub(" ", isolated(text)),
    re.compile(r"""[&<>"'`*_\[\]{}|\\#~^$]|^[-+=:!?/]|(?<=\d)[.)](?= )|(?<=[-+=:/])[-+=/]|:(?=\S)"""),
    _by_number,
)
"""Markdown with its common extensions, HTML or a quoted attribute. The text cannot reorder what is beside it."""
README = Destination(
    one_line, re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=^\d)[.)]"), r"\\\g<0>"
)
"""It is also read as it stands. Released archives hold what this gives, so that never changes."""
COMMENT = Destination(
    lambda text: one_line(printable(text)), re.compile(rf"^(?:(?!{_HARMLESS}$)|(?=.*\b(?i:gh)-\d)).+"), _as_code
)
"""GitHub finds mentions, issue numbers and links even in escaped text, but never in code."""


@lru_cache(4096, typed=True)
def escaped(text: str, destination: Destination = PAGE) -> str:
    """On one line, and nothing but text."""
    return destination.active.sub(destination.spelt, destination.flattened(text))
