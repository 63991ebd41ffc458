"""Which parts of a release rest on a reader that studypress has corrected since."""

from corpus_tools.mends import LATEST, Mend, mends_since

from .snapshot import Snapshot

READERS = "studypress-readers"
"""Among a snapshot's libraries: how many corrections its readers had. The earliest releases lack it, and had none."""
OPENED_SINCE = ("/calls.jsonl.record", "/calls.jsonl.record.gz")
"""How the names of the files end that a corrected reader opens beside the ones that a table names."""


def corrections_in(snapshot: Snapshot) -> int:
    number = snapshot.libraries.get(READERS, "0")
    return int(number) if number.isdecimal() and len(number) < 9 else LATEST


def mends_of(released: Snapshot, until: int = LATEST) -> list[Mend]:
    readers = [table["settings"].get("reader") for table in released.tables.values()]
    return [mend for mend in mends_since(corrections_in(released), readers) if mend.number <= until]


def mended_tables(released: Snapshot, until: int = LATEST) -> set[str]:
    """Those that such a reader reads, and all that are made from them."""
    readers = [mend.reader for mend in mends_of(released, until)]
    read = {name for name, table in released.tables.items() if table["settings"].get("reader") in readers}
    return {name for name, table in released.tables.items() if read.intersection(table["origins"])}
