"""What an author can say about a table's files, and what the study expects of them."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

DeclaredType = Literal["text", "number", "boolean", "date"]


class ReadOptions(BaseModel):
    """The settings of a table in study.yml that decide how its files are read."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)

    reader: str | None = None
    """The format, where the extension does not give it: `csv`, `tsv`, `json`, `jsonl`, `parquet`, `xlsx`, or a reader
    of another tool's files such as `inspect`."""
    types: dict[str, DeclaredType] = Field(default_factory=dict)
    """How to read a column, where the default is wrong."""


@dataclass(frozen=True)
class Expected:
    """What the study file says about columns. A name here need not be in the table."""

    labels: frozenset[str] = frozenset()
    """Stay text as typed."""
    numbers: frozenset[str] = frozenset()
    """Must hold numbers, or true and false."""
    named: frozenset[str] = frozenset()
    """Every name that the study uses, in SQL too: it tells which row is the header, and the letter case of names."""
