"""With many levels, a page holds each exhibit's first view alone. The whole exhibit is a page beside it.

views.js takes the other views from there once one is chosen, and a reader without scripts follows the link.
"""

from dataclasses import replace

from markupsafe import Markup

from ...document.exhibits import POOLED, Exhibit
from ...document.views import in_view

_MOST_LEVELS = 20


def is_split(exhibit: Exhibit) -> bool:
    return len(exhibit.follows) > _MOST_LEVELS and exhibit.kind != "Transcript"


def whole_page_name(exhibit: Exhibit) -> str:
    return f"{exhibit.name}.html"


def first_view(exhibit: Exhibit) -> Exhibit:
    link = Markup('<a class="sp-whole" href="{}">See every level of this {}</a>')
    first = in_view(exhibit, POOLED)
    return replace(first, notes=[*first.notes, ((), link.format(whole_page_name(exhibit), exhibit.kind.lower()))])
