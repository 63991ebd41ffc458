"""What a site's actions give back."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.formats import counted

if TYPE_CHECKING:
    from ..releases.check import Report


@dataclass(frozen=True, repr=False)
class Built:
    folder: Path
    slugs: list[str]
    notes: list[str]

    def __repr__(self) -> str:
        return f"Built {counted(len(self.slugs), 'study', 'studies')} into {self.folder}."


class Checked(list["Report"]):
    @property
    def passed(self) -> bool:
        return all(report.passed for report in self)

    def __bool__(self) -> bool:
        """Or `assert site.check()` would hold for any list of failures."""
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(map(str, self)) or "There is no study to check yet."
