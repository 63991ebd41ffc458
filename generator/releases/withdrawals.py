"""The log of data that was taken down, and what each entry takes out of a version."""

from collections.abc import Sequence
from typing import TypedDict

from corpus_tools.errors import InputError

from ..model.release import Withdrawal
from ..model.snapshot import Snapshot
from . import layout
from .frozen import is_time
from .stored_json import RESTORE, dump, parse


class _Entry(TypedDict):
    time: str
    reason: str
    versions: list[str]
    paths: list[str]
    sha256: list[str]
    tables: list[str]


class _Log(TypedDict):
    format: int
    withdrawals: list[_Entry]


def read_withdrawals(data: bytes) -> list[Withdrawal]:
    entries = parse(data, layout.WITHDRAWALS, _Log)["withdrawals"]
    for entry in entries:
        is_whole = entry["reason"].strip() and entry["versions"] and (entry["paths"] or entry["tables"])
        if not is_whole or not is_time(entry["time"]) or not all(map(layout.VERSION.fullmatch, entry["versions"])):
            raise InputError("an entry is not what `withdraw` writes", file=layout.WITHDRAWALS, fix=RESTORE)
    return [
        Withdrawal(date=entry["time"][:10], **{key: entry[key] for key in _Entry.__annotations__}) for entry in entries
    ]


def dump_withdrawals(withdrawals: Sequence[Withdrawal]) -> bytes:
    entries = [{key: getattr(withdrawal, key) for key in _Entry.__annotations__} for withdrawal in withdrawals]
    return dump({"format": layout.FORMAT, "withdrawals": entries})


def withdrawn_paths(snapshot: Snapshot, withdrawals: Sequence[Withdrawal]) -> set[str]:
    paths = set()
    for withdrawal in withdrawals:
        named, contents = set(withdrawal.paths), set(withdrawal.sha256)
        paths |= {
            source["path"] for source in snapshot.sources if source["path"] in named and source["sha256"] in contents
        }
    return paths


def withdrawn_parts(snapshot: Snapshot, withdrawals: Sequence[Withdrawal]) -> set[str]:
    """The rows and the units' own values of everything that was made from what was withdrawn."""
    if not withdrawals:
        return set()
    paths = withdrawn_paths(snapshot, withdrawals)
    origins = {table for source in snapshot.sources if source["path"] in paths for table in source["tables"]}
    origins.update(table for withdrawal in withdrawals for table in withdrawal.tables)
    tables = {name for name, table in snapshot.tables.items() if origins.intersection(table["origins"])}
    points = {layout.points_part(name) for name, result in snapshot.results.items() if result["table"] in tables}
    return points | {part(name) for name in tables for part in (layout.rows_part, layout.table_part)}
