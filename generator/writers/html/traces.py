"""numbers.json: for each number on a page, the way back to its sources. The pop-over shows it as it is."""

import json
import shlex
from typing import Any

from ...document import wording
from ...document.tree import Document
from ...model import formats
from ...model.edition import Edition
from ...model.result import Cell, Point, Result, is_pair
from ...model.snapshot import Snapshot
from ...results.rankings import Ranking, turned
from ...results.view import facts, has_sides, verdict_sentence, view_of

_MOST_SOURCES = 6
_MOST_POINTS = 60


def traces(edition: Edition, page: Document) -> bytes:
    tracers: dict[str, _Tracer] = {}
    cells = {}
    for key, (name, result, cell) in page.quoted.items():
        pairs = page.ranking(name) if is_pair(result, cell["at"]) else None
        if (own := f"{name} pairs" if pairs else name) not in tracers:
            tracers[own] = _Tracer(edition, name, pairs)
        cells[key] = {"result": own, **tracers[own].of_cell(cell)}
    queries = dict.fromkeys(table for table, _, _ in page.queried.values())
    document = {
        "results": {name: tracer.of_result() for name, tracer in tracers.items()},
        "cells": cells,
        "worked": {
            key: dict(zip(("formula", "value", "cells"), each, strict=True)) for key, each in page.worked.items()
        },
        "queried": page.queried,
        "tables": {name: _of_query(edition.snapshot, name) for name in queries},
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


def _sources(snapshot: Snapshot, table: str) -> dict[str, Any]:
    origins = set(snapshot.tables[table]["origins"])
    sources = [source for source in snapshot.sources if origins.intersection(source["tables"])]
    return {
        "sources": [(s["path"], s["sha256"], s["public"]) for s in sources[:_MOST_SOURCES]],
        "moreSources": max(0, len(sources) - _MOST_SOURCES),
    }


def _evidence(classes: list[str]) -> str:
    return "; ".join(f"{kind}: {wording.EVIDENCE[kind]}" for kind in classes)


def _of_query(snapshot: Snapshot, name: str) -> dict[str, Any]:
    table = snapshot.tables[name]
    about = [
        ("Table", name),
        ("Reads", ", ".join(table["reads"]) or "no table"),
        ("Evidence", _evidence(table["evidence"])),
    ]
    return {"facts": about, "sql": table["sql"], **_sources(snapshot, name)}


def _points_are_levels(result: Result) -> bool:
    return view_of(result).points != "estimates" or has_sides(result)


def _coordinates(cell: Cell) -> frozenset[tuple[str, str]]:
    return frozenset(cell["at"].items())


class _Tracer:
    def __init__(self, edition: Edition, name: str, pairs: Ranking | None = None) -> None:
        """With `pairs`, it traces the result's tested differences, and not its cells."""
        self.edition, self.name, self.pairs = edition, name, pairs
        self.result = pairs.differences if pairs else edition.snapshot.results[name]
        points = [] if pairs else edition.snapshot.points.get(name) or []
        self.points = dict(zip(map(_coordinates, self.result["cells"]), points, strict=False))
        self.versions = [
            (release, result, {_coordinates(cell): cell for cell in result["cells"]} if result else {})
            for release in edition.history
            for then in [release.snapshot.results.get(name)]
            for result in [Ranking(then).differences if pairs and then and "compare" in then else then]
        ]

    def of_result(self) -> dict[str, Any]:
        snapshot, result = self.edition.snapshot, self.result
        about = {
            "Method": result["method"],
            "Filter": result["where"] or f"none: every row of {result['table']}",
            "Left out": wording.left_out(result),
            "Evidence": _evidence(result["evidence"]),
            "Attested": "taken from the release, as its data are not here" if self.name in snapshot.attested else "",
        }
        return {
            "title": result["title"],
            "facts": [fact for fact in about.items() if fact[1]],
            "notes": result["notes"],
            **_sources(snapshot, result["table"]),
            "pointsAre": _POINTS_ARE.get(result["quantity"], "Each unit's own value"),
            "zero": result["quantity"] in ("difference", "percent") and not _points_are_levels(result),
            "public": result["public"],
        }

    def of_cell(self, cell: Cell) -> dict[str, Any]:
        result = self.result
        points = self.points.get(_coordinates(cell), [])
        shown = sorted((p for p in points if p["value"] is not None), key=lambda p: p["value"] or 0)
        sentence = self.pairs.pair_sentence(cell) if self.pairs else verdict_sentence(result, cell)
        wider = wording.wider_margin_sentence(result, cell)
        return {
            "at": formats.at_text(result, cell["at"]),
            "value": formats.estimate_text(result, cell),
            "label": cell["label"],
            "sentence": " ".join(filter(None, (sentence, wider))),
            "facts": facts(result, cell),
            "caveats": wording.caveats(result, cell),
            "points": [self.of_point(point) for point in shown] if len(shown) <= _MOST_POINTS else [],
            "pointCount": len(points),
            "versions": self.in_other_versions(cell),
            "command": self.command(cell),
        }

    def of_point(self, point: Point) -> tuple[str, float, str]:
        result, value = self.result, point["value"] or 0.0
        is_level = _points_are_levels(result)
        said = formats.amount(value, result["metric"], "level" if is_level else result["quantity"])
        if "x" in point:
            said = f"{formats.amount(point['x'], result['x_metric'], 'level')}, {said}"
        return point["name"] + (" (baseline)" if point.get("baseline") else ""), float(f"{value:.6g}"), said

    def in_other_versions(self, cell: Cell) -> list[tuple[str, str, str]]:
        """Each version in which the cell reads differently from the version before."""
        if all(release is self.edition.release for release in self.edition.history):
            return []
        changes: list[tuple[str, str, str]] = []
        for release, result, cells in self.versions:
            then = cells.get(_coordinates(cell))
            if self.pairs and (other_way := cells.get(_coordinates(turned(cell, self.pairs.column)))):
                then = turned(other_way, self.pairs.column)
            said = f"{formats.estimate_text(result, then)}, {then['label']}" if result and then else "not reported"
            if not changes or changes[-1][2] != said:
                changes.append((release.version, self.edition.to_version(release.version), said))
        return changes

    def command(self, cell: Cell) -> str:
        words = ["studypress", "results", self.edition.snapshot.slug, "--result", self.name]
        words += [word for column, level in cell["at"].items() for word in ("--at", f"{column}={level}")]
        return shlex.join(words + (["--version", self.edition.release.version] if self.edition.release else []))


_POINTS_ARE = {"difference": "Each unit's own difference", "percent": "Each unit's own change"}
