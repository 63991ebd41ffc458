"""Fetches what a draft's page asks for beyond its results. A snapshot keeps the answers, so a release needs none."""

import base64
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_tools.errors import InputError

from ...model.attestation import Attestation
from ...model.files import on_disk
from ...model.snapshot import Snapshot
from ...study.cache import cache_key, recall, remember

if TYPE_CHECKING:
    from ...model.excerpt import Excerpt, Request
    from ...tables.table import Table

Tables = Mapping[str, "Table"]
OnTables = Callable[[Snapshot, Tables], None]


class DraftSupply:
    def __init__(
        self, folder: Path, attestation: Attestation | None, *, cached: bool = False, tables: Tables | None = None
    ) -> None:
        self._folder, self._attestation, self._cached, self._tables = folder, attestation, cached, tables

    def keeping(self, on_tables: OnTables | None) -> OnTables:
        """Holds on to the tables if they are computed anyway, and passes them on."""

        def keep(snapshot: Snapshot, tables: Tables) -> None:
            self._tables = tables
            if on_tables:
                on_tables(snapshot, tables)

        return keep

    def figure(self, path: str) -> str:
        return base64.b64encode(on_disk(self._folder, path).read_bytes()).decode()

    def excerpt(self, snapshot: Snapshot, table: str, request: "Request") -> "Excerpt":
        if not self._cached:
            return self._chosen(snapshot, table, request)
        read = [(source["path"], source["sha256"]) for source in snapshot.sources if source["tables"]]
        key = cache_key(snapshot.study_file, read)
        known: dict[str, Excerpt] = recall(self._folder, f"excerpts-{table}", key) or {}
        if request.key not in known:
            known[request.key] = self._chosen(snapshot, table, request)
            remember(self._folder, f"excerpts-{table}", key, dict(list(known.items())[-50:]))
        return known[request.key]

    def _chosen(self, snapshot: Snapshot, table: str, request: "Request") -> "Excerpt":
        from ...study.excerpts import excerpt
        from ...study.load import load_study

        if self._tables is None:
            self._tables = self._computed()
        if table in self._tables:
            study = load_study(self._folder, snapshot.study_file).study
            # Through JSON, so that it is the very thing that a release reads back.
            made: Excerpt = json.loads(json.dumps(excerpt(request, table, self._tables[table].rows, study, snapshot)))
            return made
        released = self._attestation.snapshot.excerpts.get(table, {}) if self._attestation else {}
        if request.key not in released:
            fix = f"Run `studypress fetch {self._folder.name}`."
            raise InputError(f"the files of the table {table!r} are not here", fix=fix)
        return released[request.key]

    def _computed(self) -> Tables:
        from corpus_tools.errors import ignore

        from .snapshots import analyse

        return analyse(self._folder, ignore, self._attestation).tables
