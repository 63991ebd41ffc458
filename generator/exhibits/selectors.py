"""The page's one selector, offering every level that some figure or table can show."""

import json

from markupsafe import Markup

from ..pages.context import PageContext
from ..pages.markup import render
from .frame import one_block
from .selection import heading


def selector(page: PageContext) -> Markup:
    column = page.snapshot.about["selector"]
    offered = {level: name for _, follows in page.exhibits for level, name in follows.items()}
    if column is None or len(offered.keys() - {None}) < 2:
        return Markup()
    # The results' own order, fullest first, since an exhibit may have only some of the levels.
    orders = sorted((r["levels"].get(column, []) for r in page.snapshot.results.values()), key=len, reverse=True)
    levels = list(dict.fromkeys(level for order in orders for level, _ in order if level in offered))
    everything = "all"
    while everything in offered:
        everything += "*"
    html = render(
        "exhibits/selector.html",
        label=heading(column),
        words=column.replace("_", " "),
        pooled=None in offered,
        levels=[(level, offered[level]) for level in levels],
        everything=everything,
        # As JSON too, because an attribute cannot keep a level's line breaks and tabs.
        settings=json.dumps({"column": column, "levels": levels, "all": everything}),
    )
    return one_block(html)
