"""A version's page has no list of all studies in its menu, or each new study would change every version of the rest."""

import re
from copy import copy
from functools import cache
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

_VERSION = re.compile(r"studies/[^/]+/[0-9]+\.[0-9]+\.[0-9]+/index\.md")
_STUDY = re.compile(r"studies/(?!corrections/)[^/]+/index\.md")


def is_a_version(page: Page) -> bool:
    return bool(_VERSION.fullmatch(page.file.src_uri)) and page.file.inclusion is InclusionLevel.NOT_IN_NAV


def shorten_menus_of_versions(config: MkDocsConfig) -> None:
    shortened = cache(menu_of_versions)

    def on_page_context(context: Any, *, page: Page, nav: Navigation, **_: Any) -> None:
        if is_a_version(page):
            context["nav"] = shortened(nav, config.nav is None)

    config.plugins.events["page_context"].append(on_page_context)


def menu_of_versions(nav: Navigation, is_automatic: bool) -> Navigation:
    """A menu that the site's owner wrote stays as it is."""
    return Navigation(_without_studies(nav.items), nav.pages) if is_automatic else nav


def _without_studies(items: list[Any]) -> list[Any]:
    kept = []
    for item in items:
        if item.is_section:
            (section := copy(item)).children = _without_studies(item.children)
            kept += [section] if section.children else []
        elif not _STUDY.fullmatch(item.file.src_uri):
            kept.append(item)
    return kept
