"""The site's colours, for what is drawn away from its style sheets."""

import re
from functools import cache

from ..model.folder import TEMPLATES


def variable(colour: str) -> str:
    """The custom property that holds one of a style's colours, or `paper`, `rule`, `band`."""
    return f"--sp-series-{colour[1]}" if colour[1].isdigit() else f"--sp-{colour}"


@cache
def palettes() -> tuple[dict[str, str], dict[str, str]]:
    """The light one, and what the dark one changes."""
    css = (TEMPLATES / "assets/base.css").read_text(encoding="utf-8")
    light, dark = (dict(re.findall(r"(--sp-[\w-]+): (.*?);", block)) for block in css.split("}")[:2])
    return light, dark


def light(colour: str) -> str:
    return palettes()[0][variable("page" if colour == "paper" else colour)]
