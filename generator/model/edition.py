"""Which state of a study one page shows, and where that page stands in the site."""

from dataclasses import dataclass

from .release import Release
from .settings import SiteSettings
from .snapshot import Snapshot


@dataclass(frozen=True)
class Edition:
    snapshot: Snapshot
    release: Release | None
    """None for a draft, or for unreleased changes."""
    history: list[Release]
    """Every release of the study, oldest first."""
    site: SiteSettings
    permanent: bool = False
    """True at `<slug>/<version>/`, false at `<slug>/`."""

    @property
    def newest(self) -> Release | None:
        return self.history[-1] if self.history else None

    @property
    def is_retracted(self) -> bool:
        return any(release.kind == "retraction" for release in self.history)

    @property
    def is_superseded(self) -> bool:
        return self.release is not None and self.release is not self.newest

    @property
    def to_study(self) -> str:
        """The relative address of `<slug>/` from this page."""
        return "../" if self.permanent else "./"

    @property
    def to_index(self) -> str:
        """The relative address of `studies/` from this page."""
        return "../../" if self.permanent else "../"

    def to_version(self, version: str) -> str:
        return f"{self.to_study}{version}/"
