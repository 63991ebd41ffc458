"""What every kind of result declares in study.yml."""

from typing import ClassVar

from pydantic import Field

from ..study.fields import Label, Part, Text, Texts


class Design(Part):
    """How the experiment is laid out. These are defaults: a result may set any of them for itself."""

    table: Text | None = None
    """The table to read. It can be left out when the study has only one."""
    unit: Texts = Field(default_factory=list)
    """The independent unit, as one column or a list. n counts these."""
    pair: Texts = Field(default_factory=list)
    """What is matched between arms inside a unit."""
    arm: Text | None = None
    """The column that names the conditions being compared."""
    baseline: Label | None = None
    """The arm that the others are compared with."""
    by: Texts = Field(default_factory=list)
    """Columns to break the result down by. The first one drives the page's selector."""
    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    """The rate of false findings that each test allows."""


class ResultSpec(Design):
    """A result as declared, with the study's `design` filled in. Each kind is a subclass in a module of `kinds`."""

    kind: ClassVar[str]
    """The key that selects this kind in study.yml, and the name of its field."""

    where: Text | None = None
    """A SQL condition that keeps only some rows."""
    note: Text | None = None
    """A caveat that follows this result's numbers wherever they appear."""

    def label_columns(self) -> list[str]:
        """Columns whose values are labels, to be kept as typed."""
        return [*self.by, *([self.arm] if self.arm else []), *self.unit, *self.pair]

    def number_columns(self) -> list[str]:
        """Columns that must hold numbers, or true and false."""
        return []

    def other_columns(self) -> list[str]:
        """Columns that the result reads, of any type."""
        return []

    def conditions(self) -> list[str]:
        """Every SQL condition in the declaration."""
        return [self.where] if self.where else []
