"""Keeps text from the data as text, in Markdown and in a terminal."""

import re
from functools import lru_cache

from .direction import isolated

# Everything that HTML, Markdown or one of its common extensions could act on, at the start of a line too.
_ACTIVE = re.compile(r"""[&<>"'`*_\[\]{}|\\#~^$]|^[-+=:!?/]|(?<=\d)[.)](?= )|(?<=[-+=:/])[-+=/]|:(?=\S)""")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\u2028\u2029]+")


def printable(text: str) -> str:
    """Nothing from the data can start a line of a log, or steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


@lru_cache(4096, typed=True)
def escaped(text: str) -> str:
    """On one line, safe in Markdown, in HTML and in a quoted attribute, and unable to reorder what is beside it."""
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", _CONTROL.sub(" ", isolated(text)))


def backslashed(line: str) -> str:
    """For Markdown that is also read as it stands. Released archives hold it, so what it gives never changes."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=^\d)[.)]", r"\\\g<0>", line)


def code_span(text: str) -> str:
    """Nothing in it is markup or Jinja, or is taken for a link, a mention or a typed result."""
    text = " ".join(printable(text).split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
