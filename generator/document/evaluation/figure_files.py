"""The files that page.md shows with `figure("curve.svg")`. They are fingerprinted before the page is evaluated."""

import re

from corpus_tools.text import plain_lines

from ..verbatim import Verbatim

_CALL = re.compile(r"""\bfigure\(\s*(?P<quote>["'])(?:\./)?(?P<path>[^"'\n*?{}]+\.\w+)(?P=quote)\s*[,)]""")
_TAG = re.compile(r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*raw\b.*?(?:endraw|\Z)|(?P<live>\{[{%].*?(?:[%}]\}|\Z))", re.DOTALL)


def figure_files(prose: str) -> dict[str, int]:
    """Each with its line. A call in code, in a comment or in plain prose shows nothing."""
    files: dict[str, int] = {}
    if _CALL.search(prose):
        masked = Verbatim(plain_lines(prose)).masked
        for tag in (tag for tag in _TAG.finditer(masked) if tag["live"]):
            for call in _CALL.finditer(masked, *tag.span()):
                files.setdefault(call["path"], masked.count("\n", 0, call.start()) + 1)
    return files
