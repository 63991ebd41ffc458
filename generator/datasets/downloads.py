"""The files that a page offers. With a warm cache, nothing here loads more than the standard library."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_tools.errors import InputError, Warn, ignore

from ..model.attestation import Attestation
from ..model.folder import VERSIONS
from ..model.mended import mended_tables
from ..model.release import Release
from ..model.settings import SiteSettings
from ..model.snapshot import Snapshot
from ..study.cache import cache_key
from .download_cache import Entry, cached_files
from .layout import archive_name, download_name, offered_tables

if TYPE_CHECKING:
    from ..tables.table import Table

_DRAFT = "draft"


def release_downloads(folder: Path, release: Release, site: SiteSettings, warn: Warn) -> dict[str, Path]:
    """The files for `studies/<slug>/<version>/`, made from the release alone."""
    slug, version = release.snapshot.slug, release.version

    def make(target: Path) -> Entry:
        from .archive import write_archive

        tables, warnings = _released_tables(folder, release)
        write_archive(archive := target / archive_name(release), release, site, tables)
        files = {download_name(slug, version, *file.split(".")): path for file, path in tables.items()}
        return {archive.name: archive} | files, warnings

    files, warnings = cached_files(
        folder, version, cache_key(release.digest, str(release.withdrawals), vars(site)), make
    )
    for cause in warnings:
        fix = "Its archive still holds the sources. Run `studypress verify` on that to see what differs."
        warn(InputError(cause, file=folder / VERSIONS / version, fix=fix))
    return files


def draft_downloads(folder: Path, snapshot: Snapshot, attestation: Attestation | None, warn: Warn) -> dict[str, Path]:
    """The files for `studies/<slug>/`. Taking the snapshot has given `warn` every warning already."""
    key = _tables_key(snapshot)

    def make(target: Path) -> Entry:
        if not offered_tables(snapshot):
            return {}, []
        from ..document.evaluation.snapshots import analyse

        analysis = analyse(folder, ignore, attestation)
        if _tables_key(analysis.snapshot()) != key:
            raise InputError("a source changed while it was being read", file=folder, fix="Run the command again.")
        return _write_tables(snapshot, analysis.tables, target)

    files, _ = cached_files(folder, _DRAFT, key, make)
    return {download_name(snapshot.slug, None, *file.split(".")): path for file, path in files.items()}


def keep_draft_tables(folder: Path, snapshot: Snapshot, tables: Mapping[str, "Table"]) -> None:
    """For `take_snapshot`'s `on_tables`: writes the tables while their rows are at hand."""
    cached_files(folder, _DRAFT, _tables_key(snapshot), partial(_write_tables, snapshot, tables))


def _tables_key(snapshot: Snapshot) -> str:
    fingerprints = {name: table["fingerprint"] for name, table in snapshot.tables.items()}
    known = set(fingerprints.values())
    # The fingerprint of a table of one file leaves out the path, which a pattern can make a column of.
    paths = [source["path"] for source in snapshot.sources if source["sha256"] in known and source["tables"]]
    attested = snapshot.results if snapshot.absent else None
    return cache_key(snapshot.study_file, fingerprints, paths, snapshot.absent, attested)


def _write_tables(snapshot: Snapshot, tables: Mapping[str, "Table"], folder: Path) -> Entry:
    files: dict[str, Path] = {}
    for name in offered_tables(snapshot):
        if name in tables:
            from .table_files import write_table

            files |= write_table(name, tables[name].rows, folder)
    return files, []


def _released_tables(folder: Path, release: Release) -> Entry:
    snapshot = release.snapshot
    read = [source["path"] for source in snapshot.sources if source["tables"]]
    # The draft's tables are the release's only if the release holds every file that they were read from,
    # and they are read as they were then.
    whole = (
        not mended_tables(snapshot) and all(path in release.stored_sources for path in read) and not release.withdrawals
    )
    key = _tables_key(snapshot) if whole else cache_key(release.digest, str(release.withdrawals))
    return cached_files(folder, f"{release.version}-tables", key, partial(_compute_tables, release))


def _compute_tables(release: Release, folder: Path) -> Entry:
    snapshot = release.snapshot
    if not offered_tables(snapshot):
        return {}, []
    from .recompute import released_tables

    try:
        (scratch := folder / ".sources" / snapshot.slug).mkdir(parents=True)
        tables = released_tables(release, scratch)
    except InputError as error:
        return {}, [f"this version's tables are not offered, as they cannot be made again: {error.cause}"]
    # A later studypress may read a file in another way, and a published table must not change with it.
    same = {name: table for name, table in tables.items() if table.rows.num_rows == snapshot.tables[name]["rows"]}
    warnings = [f"the table {name!r} is not offered, as it now has other rows" for name in tables if name not in same]
    files, _ = _write_tables(snapshot, same, folder)
    # The manifest fingerprints these, so the site offers the very bytes that the archive holds.
    for name, stored in release.stored_tables.items():
        if f"{name}.parquet" in files:
            shutil.copyfile(stored, files[f"{name}.parquet"])
    return files, warnings
