"""A figure that the author made, as data."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from .exhibits import Exhibit

NOT_COMPUTED = ("not computed here", "The author made this figure. studypress only keeps and shows it.")
"""Its badge, and what that means."""


class Image(NamedTuple):
    data: bytes
    """As the author saved it. An SVG may hold scripts and name other files."""
    suffix: str
    width: int
    height: int


@dataclass
class OwnFigure(Exhibit):
    """Of a Plotly figure, `chart` is a plain redrawing where one can be made, and `tables` hold its numbers."""

    alt: str = ""
    image: Image | None = None
    plotly: dict[str, Any] | None = None
    """Its `data` and `layout`, with nothing left that links, fetches or runs."""
