"""Rate cards: what each model charged for each kind of token, on a stated date."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from .text import read_typed_file
from .yaml_text import Invalid, load_yaml

Kind = Literal["input", "cache_write", "cache_read", "output"]
KINDS: tuple[Kind, ...] = ("input", "cache_write", "cache_read", "output")
Rate = Annotated[float, Field(ge=0, le=1e12, allow_inf_nan=False)]


class Rates(BaseModel):
    """What each kind of token costs. A kind that is left out has no price, which is not a price of zero."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    input: Rate | None = None
    """Input that was neither read from a cache nor written to one."""
    cache_write: Rate | None = None
    """Input that was written to a cache."""
    cache_read: Rate | None = None
    """Input that was read from a cache."""
    output: Rate | None = None
    """Output, reasoning included."""


class RateCard(BaseModel):
    """A file of prices, supplied by the author."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    date: datetime.date
    """The day on which these prices held."""
    currency: str = "USD"
    """The currency of the prices."""
    per: Annotated[int, Field(ge=1, le=10**12)] = 1_000_000
    """The number of tokens that each price is for."""
    source: str | None = None
    """Where the prices come from."""
    models: dict[str, Rates]
    """The prices by model, under the names that the table has."""

    @field_validator("date", mode="before")
    @classmethod
    def _is_a_day(cls, value: object) -> object:
        # pydantic would take a bare number for a Unix time.
        if not isinstance(value, datetime.date) and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
            raise Invalid("the date is not written as year, month and day", "Write it like 2026-01-31.")
        return value


def load_rate_card(path: Path) -> RateCard:
    return load_yaml(read_typed_file(path), str(path)).validate(RateCard)
