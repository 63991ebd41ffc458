"""Whether what a page shows still stands, for every place where a reader can land or that a reader copies."""

from typing import NamedTuple

from ..model import formats
from ..model.edition import Edition
from ..releases.history import retraction


class Standing(NamedTuple):
    word: str
    sentence: str

    @property
    def key(self) -> str:
        return self.word.lower()

    def before(self, title: str) -> str:
        """At the start, since a tab, a header and a menu all cut off the end."""
        return f"[{self.word}] {title}"


def standing(edition: Edition) -> Standing | None:
    """None for the newest release of a study that is not retracted, and for a plan that has its data."""
    if retracted := retraction(edition.history):
        return Standing("Retracted", f"This study was retracted on {formats.date_text(retracted.date)}.")
    if edition.newest is None:
        return Standing("Draft", "This study has not been released.")
    if edition.release is None:
        return Standing("Unreleased", f"This differs from version {edition.newest.version}, which is the one to cite.")
    if edition.snapshot.awaits_data and not edition.newest.snapshot.awaits_data:
        return None
    return Standing("Superseded", f"Superseded by version {edition.newest.version}.") if edition.is_superseded else None
