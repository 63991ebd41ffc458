"""Computes one result, whatever its kind, as plain data."""

import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from ..model.result import Cell, Points, Result
from ..model.study_format import FORMATS, StudyFormat
from ..tables.table import Table
from .job import Computed, Job
from .labels import in_order
from .metrics import Metric
from .spec import ResultSpec
from .view import require_explained

Levels = Mapping[str, Mapping[str, str | None]]


def compute_result(
    spec: ResultSpec, table: Table, metrics: Mapping[str, Metric], levels: Levels, format: StudyFormat = FORMATS[1]
) -> tuple[Result, Points | None]:
    """Raises InputError with no file: the caller knows where the result was declared."""
    # An infinite value spreads to the cells that use it, and each of those says so.
    with np.errstate(all="ignore"):
        computed = spec.compute(Job(spec, table, metrics, format))
    rows = computed.rows
    ordered = _levels(computed, levels)
    ranks = {column: {level: rank for rank, (level, _) in enumerate(pairs)} for column, pairs in ordered.items()}
    pooling = {tuple(columns): rank for rank, columns in enumerate(rows.cell_columns())}

    def place(cell: Cell) -> list[int]:
        return [pooling[tuple(cell["at"])], *(ranks[column][level] for column, level in cell["at"].items())]

    cells = sorted(computed.cells, key=lambda entry: place(entry[0]))
    result: Result = {
        "kind": spec.kind,
        "evidence": list(table.evidence),
        "public": table.public,
        "table": table.name,
        "metric": computed.metric,
        "quantity": computed.quantity,
        "title": computed.title,
        "method": computed.method,
        "explanations": computed.explanations,
        "by": list(rows.by),
        "arm": rows.arm,
        "baseline": rows.baseline,
        "unit": list(rows.unit),
        "n_counts": computed.n_counts,
        "alpha": spec.alpha,
        "margin": computed.margin,
        "where": spec.where,
        "notes": list(dict.fromkeys([*([spec.note] if spec.note else []), *computed.notes, *table.notes])),
        "levels": ordered,
        "settings": settings_of(spec, computed.settings),
        "rows": rows.rows,
        "dropped": rows.dropped,
        "unmatched": computed.unmatched,
        "cells": [_plain(cell) for cell, _ in cells],
    }
    result = cast(Result, {**result, **_plain(computed.extras)})
    if format.settles_halves:
        result["cells"] = [cast(Cell, {key: settled(part) for key, part in cell.items()}) for cell in result["cells"]]
    if spec.where_name:
        result["where_name"] = spec.where_name
    if rows.made:
        result["made"] = list(rows.made)
    if computed.lost:
        result["lost"] = computed.lost
    require_explained(result)
    return result, [_plain(points) for _, points in cells] if table.public else None


def _levels(computed: Computed, declared: Levels) -> dict[str, list[tuple[str, str]]]:
    rows, ordered = computed.rows, {}
    for column in rows.coordinates:
        present = {cell["at"][column] for cell, _ in computed.cells if column in cell["at"]}
        if column == rows.arm and (baseline := rows.baseline):
            present.add(baseline)
        ordered[column] = in_order(present, declared.get(column, {}), rows.level_type(column))
    return ordered


def settings_of(spec: ResultSpec, resolved: dict[str, Any]) -> dict[str, Any]:
    wording = {"note", "metric", "where_name"}
    settings = spec.model_dump(mode="json", exclude_defaults=True, exclude=wording | spec.unused())
    return {key: setting for key, setting in (settings | resolved).items() if setting is not None}


def settled(value: Any) -> Any:
    """1.5250000000000004 is 1.525, whatever the order of the sum that gave it."""
    if type(value) is not float or value.is_integer():
        return value
    short = float(f"{value:.7g}")
    return short if math.isclose(value, short, rel_tol=1e-12) else value


def _plain(value: Any) -> Any:
    """Python's own types, with nothing that JSON cannot hold."""
    if value is None or type(value) in (str, int):
        return value
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_plain(part) for part in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None  # Adding zero turns −0.0 into 0.0.
    return value
