"""Words for a figure or a number that has left its page."""

import re

from markupsafe import Markup, escape

from ..document.text import Markdown, Span, Text, plain
from ..model.edition import Edition
from .standing import standing

_ONLY_ON_A_PAGE = re.compile(
    r", so the selector does not change it|: point at one, or see the table|: open a number to see its own"
)


def off_the_page(note: str) -> str:
    """Without what tells a reader to choose, point or click."""
    return _ONLY_ON_A_PAGE.sub("", note)


def source_line(edition: Edition) -> str:
    """The study, its version, whether that stands, and where it is."""
    snapshot, release, stands = edition.snapshot, edition.release, standing(edition)
    state = f"version {release.version}" if release else "unreleased changes" if edition.newest else "draft"
    address = edition.site.study_url(snapshot.slug, release.version if release else None)
    return " ".join(filter(None, (f"“{snapshot.about['title']}”, {state}.", stands and stands.sentence, address)))


def bare_text(text: Text) -> str:
    """Without the author's HTML."""
    parts = (f"({part.text})" if isinstance(part, Span) and part.role == "evidence" else part for part in text)
    return Markup("".join(part if isinstance(part, Markdown) else escape(plain(part)) for part in parts)).striptags()
