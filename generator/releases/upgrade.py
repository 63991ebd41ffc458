"""Takes a study to the newest format of the study file, and says what that would move."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_tools.errors import InputError, Warn, ignore
from corpus_tools.text import plain_lines

from ..document.evaluation.snapshots import analyse, outline_of, snapshot_and_tables, with_prose
from ..document.evaluation.supply import DraftSupply
from ..document.verbatim import Verbatim
from ..model.attestation import Attestation
from ..model.escaping import printable
from ..model.files import replace_file
from ..model.folder import STUDY_FILE
from ..model.formats import counted
from ..model.snapshot import Snapshot
from ..model.study_format import NEWEST
from ..results.view import view_of
from .change_text import summary, topic_lines, topics
from .changes import Changes, compare
from .plan_text import next_command
from .store import open_store

if TYPE_CHECKING:
    from ..tables.table import Table


@dataclass(frozen=True)
class Upgraded:
    slug: str
    changes: Changes | None
    """None if the study had the newest format already."""
    held_against_zero: list[str]
    """The results that were given `against: 0`."""

    def __repr__(self) -> str:
        if (changes := self.changes) is None:
            return f"{self.slug} has the newest format already."
        lines = [f"Upgraded {self.slug} to format {changes.after.format.number}.", f"What moves: {summary(changes)}."]
        lines += topic_lines(topics(changes, 12))
        lines += [f"{result} is now said to be tested `against: 0`, as it was." for result in self.held_against_zero]
        lines += [
            f"Mend the finding {f['id']!r}, which the data now contradict. {c['reason']}"
            for f, c in changes.after.contradictions
        ]
        formulas = Verbatim(plain_lines(changes.after.prose), notation=True).formulas
        lines += [f"Line {each.line} of page.md is now read as maths: {each.typed[:60]}" for each in formulas[:12]]
        lines.append(f"Read the page again, and then run `{next_command(changes.after, changes.before)}`.")
        return "\n  ".join(map(printable, lines))


def upgrade(folder: Path, warn: Warn) -> Upgraded:
    attestation = open_store(folder).attestation
    before, tables = snapshot_and_tables(folder, ignore, attestation)
    if before.format == NEWEST:
        return Upgraded(folder.name, None, [])
    after = _in_the_newest_format(folder, before, tables, attestation, warn)
    replace_file((folder / STUDY_FILE).resolve(), after.study_file.encode())
    return Upgraded(folder.name, compare(before, after), _unstated(folder, before))


def upgrade_note(folder: Path, snapshot: Snapshot, tables: Mapping[str, "Table"]) -> list[str]:
    """For `check`: whether the newest format would take a label away. Nothing where the data are not here to tell."""
    if snapshot.format == NEWEST or snapshot.absent or snapshot.awaits_data:
        return []
    command = f"`studypress upgrade {folder.name}`"
    try:
        changes = compare(snapshot, _in_the_newest_format(folder, snapshot, tables, None, ignore))
    except InputError as error:
        return [f"Note: Format {NEWEST.number} would not accept this study: {error.cause}. {error.fix or ''}"]
    findings = [
        f"  {c.before['title']} ({c.id}): {c.before['label']} -> {c.after['label']}"
        for c in changes.findings
        if c.before and c.after and c.relabelled and c.before["label"] in ("established", "descriptive")
    ]
    cells = sum(
        bool(c.before and c.after and c.before["label"] == "established" != c.after["label"]) for c in changes.cells
    )
    lost = [counted(count, noun) for count, noun in ((len(findings), "finding"), (cells, "cell")) if count]
    if not lost:
        return []
    return [f"Note: Format {NEWEST.number} would take the label from {' and '.join(lost)}. See {command}.", *findings]


def _unstated(folder: Path, snapshot: Snapshot) -> list[str]:
    """The results whose intervals come from elsewhere, and are held against zero only by default."""
    from ..study.load import load_study

    typed = load_study(folder, snapshot.study_file).document.value.get("results") or {}
    given = (name for name, result in snapshot.results.items() if view_of(result).given)
    return [name for name in given if typed[name].get("low") and "against" not in typed[name]]


def _in_the_newest_format(
    folder: Path, snapshot: Snapshot, tables: Mapping[str, "Table"], attestation: Attestation | None, warn: Warn
) -> Snapshot:
    from ..study.load import load_study
    from ..study.rewrite import with_key

    text = with_key(snapshot.study_file, (), "format", str(NEWEST.number))
    for name in _unstated(folder, snapshot):
        # No ratio is negative, so only an interval that is shows that zero is right.
        if all((cell["low"] or 0) >= 0 for cell in snapshot.results[name]["cells"]):
            cause = f"the intervals of {name!r} are held against zero, which is wrong if its values are ratios"
            fix = "Add `against: 0` for a difference, `against: 1` for a ratio, or `against: null` for no verdict."
            raise load_study(folder, snapshot.study_file).document.error(("results", name), cause, fix)
        text = with_key(text, ("results", name), "against", "0", before="low")
    if snapshot.awaits_data:
        return with_prose(replace(outline_of(load_study(folder, text), warn), plan=snapshot.plan), folder, warn)
    analysis = analyse(folder, warn, attestation, text=text, read=tables)
    computed = analysis.snapshot()
    return with_prose(
        replace(computed, libraries=snapshot.libraries),
        folder,
        warn,
        DraftSupply(folder, attestation, tables=analysis.tables),
    )
