"""What a page and a release say about a table or an author."""

import datetime
import math
from typing import Any

import pyarrow as pa

from ..model.snapshot import MOST_SHOWN_ROWS, Author, Column, Value
from . import schema
from .schema import Study


def describe_author(author: schema.Author) -> Author:
    described = Author(name=author.name, orcid=author.orcid, affiliation=author.affiliation)
    if author.kind:
        described["kind"] = author.kind
    return described


def describe_columns(study: Study, table: str, rows: pa.Table) -> list[Column]:
    columns = []
    for field in rows.schema:
        column = Column(name=field.name, type=_TYPE_NAMES.get(field.type, "text"))
        if description := study.tables[table].columns.get(field.name):
            column["description"] = description
        if metric := study.metrics.get(field.name):
            if metric.label:
                column["label"] = metric.label
            if metric.unit:
                column["unit"] = metric.unit
            if metric.digits is not None:
                column["digits"] = metric.digits
        columns.append(column)
    return columns


_TYPE_NAMES: dict[pa.DataType, Any] = {
    pa.int64(): "integer",
    pa.float64(): "number",
    pa.bool_(): "boolean",
    pa.date32(): "date",
}


def first_rows(rows: pa.Table) -> list[list[Value]]:
    columns = [column.to_pylist() for column in rows.slice(0, MOST_SHOWN_ROWS).columns]
    return [[_plain(value) for value in row] for row in zip(*columns, strict=True)]


def _plain(value: Value | datetime.date) -> Value:
    if isinstance(value, datetime.date):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value
