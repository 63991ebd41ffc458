"""How a measured column is named, shown and judged."""

from typing import Literal

from pydantic import Field

from .fields import Part, Positive, Text


class Metric(Part):
    """A measured column."""

    label: Text | None = None
    """Its name on the page. The default is the column's name."""
    unit: Text | None = None
    """Any text. `proportion` shows 0.35 as 35% and a difference as points."""
    digits: int | None = Field(default=None, ge=0, le=12)
    """Decimal places to show. The default is about three significant digits."""
    better: Literal["higher", "lower"] | None = None
    """Which way is good."""
    margin: Positive | None = None
    """The largest difference that does not matter, on the column's own scale, or in percent for a result with
    `scale: percent`. Equivalence needs one."""
