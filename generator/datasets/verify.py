"""Decides whether an archive is a whole release, and whether its results follow from its data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from corpus_tools.errors import InputError, ignore

from ..document.evaluation.snapshots import snapshot_and_tables
from ..model.attestation import Attestation
from ..model.files import files_in, fingerprints
from ..model.folder import PAGE_FILE, STUDY_FILE
from ..model.mended import mended_tables
from ..model.release import Release, Retraction
from ..model.snapshot import Snapshot
from ..releases.causes import by_mends, mend_lines
from ..releases.change_text import result_topics, topic_lines
from ..releases.changes import compare
from ..releases.frozen import Manifest, PartReader, read_manifest
from ..releases.layout import holds_rows, table_part
from ..tables.engine import MOST_MEMORY
from ..tables.table import Table
from . import inventory, layout
from .copies import faults_of_copies, faults_of_page_data, read_copy
from .descriptions import faults_of_descriptions, stated_retraction
from .unpack import unpack


@dataclass
class Verification:
    """Every text here can be a stranger's."""

    files: int = 0
    digest: str | None = None
    expected_digest: str | None = None
    manifest: Manifest | None = None
    released: Snapshot | None = None
    recomputed: Snapshot | None = None
    retraction: Retraction | None = None
    says_withdrawn: bool = False
    file_faults: list[inventory.Fault] = field(default_factory=list)
    result_faults: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)
    """The results that differ since studypress corrected a reader or a method. The files are not at fault."""
    corrections: list[str] = field(default_factory=list)
    unchecked_tables: list[str] = field(default_factory=list)
    """Tables that a corrected reader gives otherwise now, so that their copies have nothing to be held against."""
    tables: dict[str, Table] = field(default_factory=dict)
    """As they were recomputed."""

    @property
    def is_other_release(self) -> bool:
        return self.expected_digest not in (None, self.digest)

    @property
    def is_at_fault(self) -> bool:
        """Whether the archive itself is wrong, as opposed to an older studypress."""
        is_checked = self.recomputed or self.corrected
        return bool(not is_checked or self.file_faults or self.result_faults or self.is_other_release)

    @property
    def passed(self) -> bool:
        return not (self.is_at_fault or self.corrected)


OnFiles = Callable[[Path, Verification], None]
"""Gets the unpacked folder while it still exists."""


def verify(download: Path, expected_digest: str | None = None, on_files: OnFiles | None = None) -> Verification:
    """`download` is an archive, or the folder that one was unpacked to. Only a scratch folder is written to."""
    with TemporaryDirectory(prefix="studypress-") as scratch:
        is_folder = download.is_dir()
        root = download.resolve() if is_folder else Path(scratch, "download")
        if not is_folder:
            unpack(download, root)
        if not any((root / name).is_file() for name in (layout.MANIFEST, layout.SUMS)):
            fix = "Give the ZIP file from a study's page, or the folder that it unpacks to."
            raise InputError(f"is not a study's archive: it has no {layout.MANIFEST}", file=download, fix=fix)
        paths = {path for path in files_in(root) if not (is_folder and path.rpartition("/")[2] == ".DS_Store")}
        files = dict(fingerprints(root, sorted(paths), "Fingerprinting"))
        report = _verify(root, files, may_add_sources=is_folder)
        report.expected_digest = expected_digest
        if on_files:
            on_files(root, report)
    return report


def _verify(root: Path, files: dict[str, str], *, may_add_sources: bool) -> Verification:
    report = Verification(len(files), files.get(layout.MANIFEST), says_withdrawn=layout.NOTICE in files)
    own = files
    try:
        if layout.MANIFEST not in files:
            raise InputError("is missing", file=layout.MANIFEST)
        report.manifest = manifest = read_manifest((root / layout.MANIFEST).read_bytes())
        report.retraction = manifest.retracted or stated_retraction(root)
        report.file_faults += inventory.faults_of_parts(files, manifest)
        present = [part for part in manifest.parts if layout.part_path(part) in files]
        if all(part in present or holds_rows(part) for part in manifest.parts):
            # Changed parts too, so that the report can say which numbers they changed.
            frozen = {part: (root / layout.part_path(part)).read_bytes() for part in present}
            report.released = released = PartReader(layout.STUDY).snapshot(manifest, frozen)
            added = inventory.added_by_the_reader(files, released) if may_add_sources else set()
            own = {path: sha256 for path, sha256 in files.items() if path not in added}
            report.file_faults += inventory.faults_of_sources(files, released)
            report.file_faults += inventory.extra_files(own, manifest, released)
    except InputError as error:
        if "Upgrade" in (error.fix or ""):
            raise
        report.file_faults.append((layout.part_path(error.file or layout.MANIFEST), error.cause))
    report.file_faults += inventory.faults_of_lists(root, own)
    if report.manifest and report.released and _is_released(files, report.manifest, STUDY_FILE, PAGE_FILE):
        try:
            _recompute(root, files, report.manifest, report.released, report)
        except InputError as error:
            said = str(InputError(error.cause, file=error.file, place=error.place)).replace(f"{root}/", "")
            is_ours = mended_tables(report.released) and not report.file_faults
            report.corrections = mend_lines(report.released)
            (report.corrected if is_ours else report.result_faults).append(f"Recomputing stopped at {said}")
        except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError, pa.ArrowException):
            report.result_faults.append("The release's parts do not fit together.")
    return report


def _is_released(files: Mapping[str, str], manifest: Manifest, *parts: str) -> bool:
    return all(files.get(layout.part_path(part)) == manifest.parts.get(part, [""])[0] for part in parts)


def _only(snapshot: Snapshot, names: set[str]) -> Snapshot:
    tables = {name: table for name, table in snapshot.tables.items() if name in names}
    return replace(snapshot, tables=tables, results={n: r for n, r in snapshot.results.items() if r["table"] in names})


def _recompute(
    root: Path, files: Mapping[str, str], manifest: Manifest, released: Snapshot, report: Verification
) -> None:
    stored = {}
    for name in released.tables:
        if _is_released(files, manifest, part := table_part(name)):
            stored[name] = root / layout.part_path(part)
            if read_copy(stored[name], MOST_MEMORY) is None:
                raise InputError("this is no plain table, or is too large", file=stored[name])
    attestation = Attestation(released, stored, remote_may_be_absent=True)
    now, tables = snapshot_and_tables(root / layout.STUDY, ignore, attestation)
    report.tables = tables
    changes = compare(released, now)
    report.file_faults += ((layout.source_path(c.path), "is not the source that was released") for c in changes.sources)
    mended = set() if report.file_faults else mended_tables(released)
    if not report.file_faults:
        report.corrections = mend_lines(released, changes=changes)
        moved, changes = by_mends(changes)
        report.corrected += topic_lines(result_topics(moved, most=5))
    for name in sorted(mended):
        one = _only(released, {name})
        if any(chain(faults_of_copies(root, files, one, tables), faults_of_page_data(one, now, tables))):
            report.unchecked_tables.append(name)
    sound = _only(released, released.tables.keys() - mended)
    report.file_faults += faults_of_copies(root, files, sound, tables)
    if differing := topic_lines(result_topics(changes, most=5)):
        report.result_faults += ["These differ (the archive's -> recomputed):", *(f"  {line}" for line in differing)]
    elif not report.file_faults:
        report.result_faults += faults_of_page_data(sound, now, tables)
    if not report.file_faults and not report.result_faults:
        digest = files[layout.MANIFEST]
        release = Release(
            manifest.version, manifest.date, manifest.kind, manifest.reason, digest, released, {}, {}, {}, []
        )
        report.file_faults += faults_of_descriptions(root, files, replace(release, retraction=report.retraction))
    report.recomputed = now
