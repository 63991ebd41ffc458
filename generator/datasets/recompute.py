"""Computes a released study's tables again, from what the release holds."""

from dataclasses import replace
from pathlib import Path

from corpus_tools.errors import ignore

from ..model.files import write_file
from ..model.mended import mended_tables
from ..model.release import Release
from ..releases.changes import compare, is_same
from ..study.analysis import Analysis
from ..study.description import first_rows
from ..study.load import load_study
from ..study.wanted import wanted_files
from ..tables.sources import RemoteFile, scan_sources
from ..tables.table import Table


def released_tables(release: Release, scratch: Path) -> dict[str, Table]:
    """Leaves out those that a corrected reader gives otherwise now.

    A withdrawn file counts as living elsewhere, like a remote one, so the other tables still compute.
    """
    file, elsewhere = load_study(scratch, release.snapshot.study_file), []
    for source in (source for source in release.snapshot.sources if source["tables"] and source["public"]):
        if stored := release.stored_sources.get(source["path"]):
            write_file(scratch / source["path"], stored.read_bytes())
        else:
            elsewhere.append(RemoteFile(source["path"], "", source["sha256"]))
    wanted = [want for want in wanted_files(file) if want.table]
    scan = scan_sources(scratch, wanted, elsewhere, release.snapshot.sources, remote_may_be_absent=True)
    then, mended = release.snapshot, mended_tables(release.snapshot)
    analysis = Analysis(file, scan, ignore, release.attestation(), only_tables=not mended)
    tables = analysis.tables
    if not mended:
        return tables
    moved = {
        then.results[change.result]["table"] for change in compare(then, analysis.snapshot()).cells if change.before
    }
    for name in mended.intersection(tables):
        # A corrected reader may add columns. Beyond that, all that the release knows of the table must be the same.
        columns = [column["name"] for column in then.tables[name]["columns"]]
        table, shown = tables.pop(name), then.rows.get(name, [])
        if name not in moved and set(columns) <= set(table.rows.column_names):
            rows = table.rows.select(columns)
            if rows.num_rows == then.tables[name]["rows"] and is_same(shown, first_rows(rows)[: len(shown)]):
                tables[name] = replace(table, rows=rows)
    return tables
