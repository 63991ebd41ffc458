"""What an export consists of, before any of it is converted or written."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

FAMILY = "Libertinus Serif"
RECORD = "studypress-export.json"
UNFINISHED = "studypress-export-unfinished"
"""Holds an export while its files move in. It is not hidden, so that TeX may look for it."""


class Pdf(NamedTuple):
    """What a PDF is made from. That is enough to tell a stale one, so a check converts nothing."""

    pages: Sequence[str]
    width: float = 0
    """In points, of pages that are SVG. Without it, the one page is a word."""
    picture: str = ""
    """In place of pages, an author's image in base64."""


Files = dict[str, str | Pdf]


def digest_of(content: str | Pdf) -> str:
    return hashlib.sha256((content if isinstance(content, str) else json.dumps(content)).encode()).hexdigest()
