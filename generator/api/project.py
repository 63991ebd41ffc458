"""A site and its studies."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_tools.errors import InputError, Warn

from ..model.folder import SiteFolder
from .study import Study

if TYPE_CHECKING:
    from ..model.edition import Edition
    from ..model.plan import Plan
    from ..releases.check import Report
    from ..releases.review import Review


def _python_warning(warning: InputError) -> None:
    warnings.warn(str(warning), stacklevel=2)


class Project:
    """The site at `root`, wherever the process goes afterwards. Faults that do not stop the work go to `warn`."""

    def __init__(self, root: str | PathLike[str] = ".", *, warn: Warn = _python_warning) -> None:
        self.paths, self.warn = SiteFolder(Path(root).absolute()), warn

    def study(self, slug: str, version: str | None = None) -> Study:
        return Study(self.paths.study(slug), version, self.warn)

    def studies(self, *slugs: str) -> list[Study]:
        """These, or all."""
        return [Study(folder, None, self.warn) for folder in self._folders(slugs)]

    def build(self, *, released: bool = False, strict: bool = False) -> tuple[Path, list[Edition]]:
        """Gives where the site is, and what each study's address shows. On bad input the old site stays as it was."""
        from ..site.build import build_site

        return build_site(self.paths, self.warn, released=released, strict=strict)

    def check(self, *slugs: str, base: str | None = None, each: Callable[[Report], None] | None = None) -> list[Report]:
        """Recomputes studies and holds them against their releases. `each` gets a report as soon as it is ready."""
        from ..releases.check import check_studies
        from ..releases.git import Base

        folders, reports = self._folders(slugs), []
        for report in check_studies(folders, None if base is None else Base(self.paths, base), not slugs, self.warn):
            reports.append(report)
            if each:
                each(report)
        return reports

    def review(self, *slugs: str, base: str) -> Review:
        """What changed since a git ref, worst first."""
        from ..releases.git import Base
        from ..releases.review import review_site

        return review_site(self._folders(slugs), Base(self.paths, base), whole_site=not slugs)

    def plan(
        self,
        slug: str | None = None,
        *,
        detect: float | None = None,
        result: str | None = None,
        units: int | None = None,
        rate: float | None = None,
        spread: float | None = None,
        arms: int | None = None,
        margin: float | None = None,
    ) -> Plan:
        """What a study's results can detect, and the units needed to `detect` an effect, with 80% power.

        It goes by the study's pilot data, or by an assumed `rate` or `spread`, which needs no study.
        """
        from ..model.plan import Asked
        from .planning import make_plan

        asked = Asked(detect, units, rate, spread, arms, margin)
        return make_plan(None if slug is None else self.paths.study(slug), asked, result, self.warn)

    def _folders(self, slugs: tuple[str, ...]) -> list[Path]:
        return list(dict.fromkeys(map(self.paths.study, slugs))) if slugs else self.paths.studies()
