"""Which parts of a release rest on a reader or a method that studypress has corrected since."""

from corpus_tools.mends import LATEST, Mend, mends_since

from .result import Result
from .snapshot import Snapshot

READERS = "studypress-readers"
"""Among a snapshot's libraries: how many corrections its readers had. The earliest releases lack it, and had none."""
OPENED_SINCE = ("/calls.jsonl.record", "/calls.jsonl.record.gz")
"""How the names of the files end that a corrected reader opens beside the ones that a table names."""
METHODS = "studypress-methods"
"""Likewise: how many of `METHOD_MENDS` it is known to have had."""
# A cell's `method`, and what changed in it. A release stores their number, so add to the end.
METHOD_MENDS = (
    ("bounded-and-t", "Skew widens a clustered rate's interval no further than its units' own bounded interval."),
)


def corrections_in(snapshot: Snapshot, of: str = READERS) -> int:
    number = snapshot.libraries.get(of, "0")
    return int(number) if number.isdecimal() and len(number) < 9 else LATEST


def method_mends_of(released: Snapshot) -> dict[tuple[str, str], set[str]]:
    """Each later correction to a method that it used, with the results that used it."""
    used = {
        mend: {name for name, result in released.results.items() if _uses(result, mend[0])}
        for mend in METHOD_MENDS[corrections_in(released, METHODS) :]
    }
    return {mend: results for mend, results in used.items() if results}


def _uses(result: Result, method: str) -> bool:
    return any(cell.get("method") == method for cell in (*result["cells"], *result.get("pairs", ())))


def mends_of(released: Snapshot, until: int = LATEST) -> list[Mend]:
    readers = [table["settings"].get("reader") for table in released.tables.values()]
    return [mend for mend in mends_since(corrections_in(released), readers) if mend.number <= until]


def mended_tables(released: Snapshot, until: int = LATEST) -> set[str]:
    """Those that such a reader reads, and all that are made from them."""
    readers = [mend.reader for mend in mends_of(released, until)]
    read = {name for name, table in released.tables.items() if table["settings"].get("reader") in readers}
    return {name for name, table in released.tables.items() if read.intersection(table["origins"])}
