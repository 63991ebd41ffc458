"""An entry of a bibliography, whichever format it came in."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

KINDS = {
    "article": "article-journal",
    "book": "book",
    "incollection": "chapter",
    "inproceedings": "paper-conference",
    "phdthesis": "thesis",
    "techreport": "report",
    "unpublished": "manuscript",
}
"""BibTeX's kinds, and CSL's for them."""


class Read(NamedTuple):
    item: dict[str, Any]
    """As CSL JSON, with plain text in every field and `issued` as the year alone."""
    bibtex: str


class Entry(NamedTuple):
    key: str
    file: Path
    place: str
    read: Callable[[], Read]
    """Most entries of a library are never cited, so they are neither decoded nor judged."""


def tidy(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", unicodedata.normalize("NFC", text)).split())


def as_bibtex(kind: str, key: str, fields: Mapping[str, str]) -> str:
    return (
        f"@{kind}{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value) + "}\n"
    )
