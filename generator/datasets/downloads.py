"""The files that a page offers. With a warm cache, nothing here loads more than the standard library."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from corpus_tools.errors import InputError, Warn, ignore

from ..model.attestation import Attestation
from ..model.folder import DATA, STUDY_FILE, VERSIONS
from ..model.release import Release
from ..model.settings import SiteSettings
from ..model.snapshot import Snapshot
from ..study.cache import cache_key
from .download_cache import Entry, shelved
from .layout import archive_name, download_name, offered_tables, withdrawn_sources

if TYPE_CHECKING:
    from ..tables.table import Table

_DRAFT = "draft"


def release_downloads(release: Release, site: SiteSettings, warn: Warn) -> dict[str, Path]:
    """The files for `studies/<slug>/<version>/`, made from the release alone."""
    slug, version = release.snapshot.slug, release.version
    key = cache_key(slug, _contents(release), vars(site))
    files, warnings = shelved(slug, version, key, lambda folder: _make_downloads(release, site, folder))
    for cause in warnings:
        fix = "Its archive still holds the sources. Run `studypress verify` on that to see what differs."
        warn(InputError(cause, file=DATA / slug / VERSIONS / version, fix=fix))
    return files


def draft_downloads(folder: Path, snapshot: Snapshot, attestation: Attestation | None, warn: Warn) -> dict[str, Path]:
    """The files for `studies/<slug>/`. Taking the snapshot has given `warn` every warning already."""
    key = _tables_key(snapshot)

    def make(target: Path) -> Entry:
        if not offered_tables(snapshot):
            return {}, []
        from ..document.snapshots import analyse

        analysis = analyse(folder, ignore, attestation)
        if _tables_key(analysis.snapshot()) != key:
            raise InputError("a source changed while it was being read", file=folder, fix="Run the command again.")
        return _write_tables(snapshot, analysis.tables, target)

    files, _ = shelved(snapshot.slug, _DRAFT, key, make)
    return {download_name(snapshot.slug, None, *file.split(".")): path for file, path in files.items()}


def keep_draft_tables(snapshot: Snapshot, tables: Mapping[str, "Table"]) -> None:
    """For `take_snapshot`'s `on_tables`: writes the tables while their rows are at hand."""
    shelved(snapshot.slug, _DRAFT, _tables_key(snapshot), lambda folder: _write_tables(snapshot, tables, folder))


def _contents(release: Release) -> object:
    return release.digest, [vars(withdrawal) for withdrawal in release.withdrawals]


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


def _make_downloads(release: Release, site: SiteSettings, folder: Path) -> Entry:
    from .archive import write_archive

    snapshot = release.snapshot
    tables, warnings = _released_tables(release, folder)
    archive = folder / archive_name(release)
    write_archive(archive, release, site, tables)
    files = {download_name(snapshot.slug, release.version, *file.split(".")): path for file, path in tables.items()}
    return {archive.name: archive} | files, warnings


def _released_tables(release: Release, folder: Path) -> Entry:
    snapshot = release.snapshot
    read = [source["path"] for source in snapshot.sources if source["tables"]]
    # The draft's tables are the release's only if the release holds every file that they were read from.
    whole = all(path in release.stored_sources for path in read) and not release.withdrawals
    key = _tables_key(snapshot) if whole else cache_key(_contents(release))
    files, warnings = shelved(
        snapshot.slug, f"{release.version}-tables", key, lambda target: _compute_tables(release, target)
    )
    return {file: shutil.copyfile(path, folder / file) for file, path in files.items()}, warnings


def _compute_tables(release: Release, folder: Path) -> Entry:
    snapshot = release.snapshot
    if not offered_tables(snapshot):
        return {}, []
    from .recompute import analyse_tables

    with TemporaryDirectory(dir=folder) as scratch:
        study = Path(scratch, snapshot.slug)
        study.mkdir()
        (study / STUDY_FILE).write_bytes(snapshot.study_file.encode())
        for source in snapshot.sources:
            if source["tables"] and source["path"] in release.stored_sources:
                copy = study / source["path"]
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(release.stored_sources[source["path"]], copy)
        try:
            attestation = release.attestation(remote_may_be_absent=True)
            tables = analyse_tables(study, attestation, withdrawn_sources(release)).tables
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
