"""What a model was told and what it said, as data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .exhibits import Exhibit, Views
from .text import Text


class Said(NamedTuple):
    role: str
    """`system`, `user`, `assistant`, `tool` or `other`, for its look."""
    label: str
    """Who speaks, or what this is: "Assistant", "Calls search"."""
    text: str
    folded: bool = False
    """A tool's call or result, reasoning, or a system prompt: a reader opens it at will."""


class Run(NamedTuple):
    """One row of the table."""

    name: str
    scores: Sequence[tuple[str, Text]]
    turns: Sequence[Said]
    views: Views = ()


class Item(NamedTuple):
    title: str
    shared: Sequence[Said]
    """The turns that all of its runs begin with."""
    runs: Sequence[Run]
    abreast: int
    """How many of its runs belong side by side."""
    views: Views = ()


@dataclass
class Transcript(Exhibit):
    """`showing` says how its items were chosen."""

    items: list[Item] = field(default_factory=list)
