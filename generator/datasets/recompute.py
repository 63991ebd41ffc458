"""Computes a released study again, from a folder that holds what the release has of it."""

from collections.abc import Collection
from pathlib import Path

from corpus_tools.errors import ignore

from ..model.attestation import Attestation
from ..study.analysis import Analysis
from ..study.load import load_study
from ..study.wanted import remote_files, wanted_files
from ..tables.sources import RemoteFile, scan_sources


def analyse_tables(folder: Path, release: Attestation, withdrawn: Collection[str]) -> Analysis:
    """Needs only the files that tables read. A withdrawn one counts as living elsewhere, so the rest still compute."""
    file = load_study(folder)
    read = {source["path"]: source for source in release.snapshot.sources if source["tables"]}
    elsewhere = [remote for remote in remote_files(file) if remote.path in read]
    elsewhere += [RemoteFile(path, "", read[path]["sha256"]) for path in withdrawn if path in read]
    wanted = [want for want in wanted_files(file) if want.table]
    scan = scan_sources(folder, wanted, elsewhere, release.snapshot.sources, remote_may_be_absent=True)
    return Analysis(file, scan, ignore, release)
