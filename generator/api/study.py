"""One study of a site."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_tools.errors import InputError, Warn, listed, suggest

from ..model.folder import PAGE_FILE, SiteFolder

if TYPE_CHECKING:
    from ..model.release import Kind, Withdrawal
    from ..model.snapshot import Snapshot
    from ..releases.check import Report
    from ..releases.release import Released
    from ..releases.upgrade import Upgraded


@dataclass(frozen=True)
class Study:
    """A study's folder, read anew by every call. With a `version`, its results are that release's."""

    folder: Path
    version: str | None
    warn: Warn

    def snapshot(self) -> Snapshot:
        """Its tables' descriptions, its results and its findings."""
        from ..document.snapshots import compute_results, with_prose
        from ..releases.store import open_store

        store = open_store(self.folder)
        if self.version is None:
            snapshot = compute_results(self.folder, self.warn, store.attestation, cached=True)
            # An author looks at the results before writing about them.
            return with_prose(snapshot, self.folder, self.warn) if (self.folder / PAGE_FILE).exists() else snapshot
        if self.version not in (known := {release.version: release.snapshot for release in store.releases}):
            raise InputError(
                f"there is no version {self.version!r}", file=self.folder, fix=suggest(self.version, known)
            )
        return known[self.version]

    def release(
        self,
        reason: str | None = None,
        kind: Kind | None = None,
        *,
        amend: bool = False,
        base: str | None = None,
        make_public: bool = False,
    ) -> Released:
        """Freezes a version, whose number follows from what changed. What was private needs `make_public`."""
        from ..model.settings import load_settings
        from ..releases.release import make_release

        missing = load_settings(site := SiteFolder.around(self.folder)).missing()
        made = make_release(self.folder, self.warn, reason, kind, amend=amend, base=base, make_public=make_public)
        if missing:
            cause = (
                f"these are not set, so pages cannot say how to cite, report or recompute a study: {listed(missing)}"
            )
            fix = "Set them and build again. The release itself need not change."
            self.warn(InputError(cause, file=site.config, fix=fix))
        return made

    def upgrade(self) -> Upgraded:
        """Rewrites study.yml in the newest format, keeping its comments, and gives what that moves."""
        from ..releases.upgrade import upgrade

        return upgrade(self.folder, self.warn)

    def withdraw(
        self, *paths: str, reason: str | None, tables: Sequence[str] = (), versions: Sequence[str] = ()
    ) -> tuple[Withdrawal, list[str]]:
        """Takes data down from old versions. Gives the log's new entry, and the stored files that were deleted."""
        from ..releases.withdraw import withdraw

        return withdraw(self.folder, paths, tables, versions, reason, self.warn)

    def reproduce(self, say: Callable[[str], None] = lambda _: None) -> Report:
        """Runs the study's own commands, with your rights, and compares their outputs with its release."""
        from ..releases.reproduce import reproduce

        return reproduce(self.folder, say, self.warn)

    def fetch(self, say: Callable[[str], None] = lambda _: None) -> int:
        """Downloads the sources that are listed under `remote`, and gives how many there are."""
        from ..datasets.fetch import fetch_study

        return fetch_study(self.folder, say)
