"""Why a result moved though nobody edited the study."""

from collections.abc import Mapping
from dataclasses import replace

from corpus_tools.mends import LATEST

from ..model.mended import METHODS, READERS, corrections_in, mended_tables, mends_of, method_mends_of
from ..model.snapshot import Snapshot
from .changes import Changes


def by_mends(changes: Changes) -> tuple[Changes, Changes]:
    """What moved in results whose reader or method studypress corrected in between, and all the rest."""
    tables = mended_tables(changes.before, corrections_in(changes.after))
    results = {name for name, result in changes.before.results.items() if result["table"] in tables}
    retested = results.union(*_method_mends(changes).values())
    cells = [change for change in changes.cells if change.result in retested]
    counts = [change for change in changes.counts if change.name in results]
    findings = changes.findings if (cells or counts) and not changes.prose else []
    rest = replace(
        changes,
        cells=[change for change in changes.cells if change.result not in retested],
        counts=[change for change in changes.counts if change.name not in results],
        findings=[] if findings else changes.findings,
        plan=[] if (cells or counts) and not changes.inputs_differ else changes.plan,
        examples=[change for change in changes.examples if change.table not in tables],
    )
    mended = Changes(changes.before, changes.after, cells, findings, counts, [], [], [], False, False)
    return replace(mended, examples=[change for change in changes.examples if change.table in tables]), rest


def _method_mends(changes: Changes) -> dict[tuple[str, str], set[str]]:
    """A method is named only where nothing else can be the cause."""
    return method_mends_of(changes.before) if changes.is_unexplained else {}


def mend_lines(released: Snapshot, until: int = LATEST, changes: Changes | None = None) -> list[str]:
    readers = ((mend.reader, mend.change) for mend in mends_of(released, until))
    return [f"  {subject}: {change}" for subject, change in (*readers, *(_method_mends(changes) if changes else ()))]


def why_moved(changes: Changes) -> list[str]:
    """What moved a result, besides an edit to the study: a correction to studypress, a library, or chance."""
    (mended, rest), lines = by_mends(changes), []
    libraries = library_lines(changes.before.libraries, changes.after.libraries)
    if mended:
        alone = "The data are as released, and studypress" if changes.is_unexplained else "Besides, studypress"
        lines += [f"{alone} has corrected itself:"]
        lines += mend_lines(changes.before, corrections_in(changes.after), changes)
    if rest.is_unexplained:
        same = "The libraries are the same, so look for SQL that depends on chance, the clock or the order of rows."
        lines += ["The same data now give another result.", *(libraries or [same])]
    elif changes.cells and libraries:
        lines += ["The libraries differ as well.", *libraries]
    return lines


def library_lines(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    others = (name for name in now if name not in (READERS, METHODS) and then.get(name, now[name]) != now[name])
    return [f"It was released with {name} {then[name]}, and this is {name} {now[name]}." for name in others]
