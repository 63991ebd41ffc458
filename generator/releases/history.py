"""A study's releases and withdrawals as the entries of its correction log."""

from dataclasses import dataclass
from functools import cached_property

from ..model.release import Release, Withdrawal
from . import layout
from .change_text import Topic, summary, topics
from .changes import Changes, compare

MOST_LOGGED_ROWS = 500

KIND_NAMES = {
    "plan": "Registered plan",
    "amendment": "Amendment to the plan",
    "first": "First release",
    "correction": "Correction",
    "update": "Update",
    "editorial": "Editorial",
    "retraction": "Retraction",
}


@dataclass(frozen=True)
class ReleaseEntry:
    release: Release
    previous: Release | None

    @property
    def kind(self) -> str:
        return KIND_NAMES[self.release.kind]

    @cached_property
    def changes(self) -> Changes | None:
        return compare(self.previous.snapshot, self.release.snapshot) if self.previous else None

    @property
    def summary(self) -> str:
        return "" if self.changes is None else summary(self.changes)

    @property
    def topics(self) -> list[Topic]:
        return [] if self.changes is None else topics(self.changes, MOST_LOGGED_ROWS)


def retraction(history: list[Release]) -> Release | None:
    """A retraction is for good: a later release, such as one that takes data down, does not undo it."""
    return next((release for release in history if release.kind == "retraction"), None)


def withdrawals_of(history: list[Release]) -> list[Withdrawal]:
    by_identity = {id(withdrawal): withdrawal for release in history for withdrawal in release.withdrawals}
    return sorted(by_identity.values(), key=lambda withdrawal: withdrawal.time)


def log_entries(history: list[Release]) -> list[ReleaseEntry | Withdrawal]:
    """Newest first. Releases keep their order even where a machine's clock was wrong."""
    entries: list[ReleaseEntry | Withdrawal] = []
    pending = withdrawals_of(history)
    for previous, release in zip([None, *history], history, strict=False):
        while previous and pending and _came_before(pending[0], release, previous):
            entries.append(pending.pop(0))
        entries.append(ReleaseEntry(release, previous))
    return [*entries, *pending][::-1]


def _came_before(withdrawal: Withdrawal, release: Release, previous: Release) -> bool:
    were_superseded = all(layout.version_key(v) < layout.version_key(previous.version) for v in withdrawal.versions)
    return were_superseded and withdrawal.time < release.time


def withdrawn_names(withdrawal: Withdrawal, most: int = 10) -> str:
    names = [*withdrawal.paths, *(f"the table {name}" for name in withdrawal.tables)]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
