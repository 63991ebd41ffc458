"""Computes a released study's tables again, from what the release holds."""

from pathlib import Path

from corpus_tools.errors import ignore

from ..model.files import write_file
from ..model.release import Release
from ..study.analysis import Analysis
from ..study.load import load_study
from ..study.wanted import wanted_files
from ..tables.sources import RemoteFile, scan_sources
from ..tables.table import Table


def released_tables(release: Release, scratch: Path) -> dict[str, Table]:
    """A withdrawn file counts as living elsewhere, like a remote one, so the other tables still compute."""
    file, elsewhere = load_study(scratch, release.snapshot.study_file), []
    for source in (source for source in release.snapshot.sources if source["tables"] and source["public"]):
        if stored := release.stored_sources.get(source["path"]):
            write_file(scratch / source["path"], stored.read_bytes())
        else:
            elsewhere.append(RemoteFile(source["path"], "", source["sha256"]))
    wanted = [want for want in wanted_files(file) if want.table]
    scan = scan_sources(scratch, wanted, elsewhere, release.snapshot.sources, remote_may_be_absent=True)
    return Analysis(file, scan, ignore, release.attestation()).tables
