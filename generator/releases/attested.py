"""Says plainly which results were recomputed here and which were taken on a release's word."""

from ..model.formats import counted
from ..model.snapshot import Snapshot


def attestation_lines(snapshot: Snapshot, version: str) -> list[str]:
    """Nothing when every file was at hand."""
    if not snapshot.absent:
        return []
    lines = [
        f"The private files of {counted(len(snapshot.absent), 'table')} are not here: {', '.join(snapshot.absent)}."
    ]
    if snapshot.attested:
        lines.append(f"Attested by version {version}, not recomputed: {', '.join(snapshot.attested)}.")
    if stored := snapshot.attested_tables:
        lines.append(f"Tables made from them, attested by version {version}: {', '.join(stored)}.")
    return [*lines, f"Recomputed: {', '.join(snapshot.recomputed) or 'no result'}."]


def rests_on_private_rows(snapshot: Snapshot) -> list[str]:
    """The results that no reader can recompute from the rows that were first read."""
    private = {name for name, table in snapshot.tables.items() if not table["public"]}
    return [
        name
        for name, result in snapshot.results.items()
        if private.intersection(snapshot.tables[result["table"]]["origins"])
    ]
