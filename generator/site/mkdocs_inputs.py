"""Decides whether a page that MkDocs wrote can be kept, and what it then depends on besides its own text."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mkdocs.config.defaults import MkDocsConfig

from ..model.folder import SiteFolder
from ..study.cache import cache_key
from .inputs import LISTING, contents, installed

SEARCH = "material/search"

_READS_ONLY_ITS_PAGE = re.compile(
    r"(markdown\.extensions\.)?(abbr|admonition|attr_list|codehilite|def_list|extra|fenced_code|footnotes|md_in_html"
    r"|meta|nl2br|sane_lists|smarty|tables|toc|wikilinks)|pymdownx\.(?!snippets|b64)[\w.]+"
)
_OTHER_CODE_OR_FILES = re.compile(
    r"INHERIT|custom_icons|!!python/(?!(name|object/apply):(material|pymdownx|markdown)\.)"
)
_TAG = re.compile(r"\{[{%].*?[%}]\}", re.DOTALL)
_BEYOND_ITS_PAGE = re.compile(r"\b(pages|nav|nav_item|next_page|previous_page|parent|ancestors|\w+_date\w*)\b")


class Keys(NamedTuple):
    markdown: str
    theme: str


def key_of_settings(site: SiteFolder, config: MkDocsConfig) -> Keys | None:
    """None if a plugin, an extension or a template could bring anything at all into a page."""
    settings, own = site.config.read_text(encoding="utf-8", errors="replace"), config.theme.custom_dir
    theme = contents(Path(own)) if own else {}
    listing = theme.pop(LISTING, None)
    templates = {name: Path(own or "", name).read_bytes().decode(errors="replace") for name in theme if _is_jinja(name)}
    if (
        config.theme.name != "material"
        or config.plugins.keys() - {SEARCH}
        or config.extra_templates
        or not all(map(_READS_ONLY_ITS_PAGE.fullmatch, config.markdown_extensions))
        or _OTHER_CODE_OR_FILES.search(settings)
        or any(_BEYOND_ITS_PAGE.search(tag) for text in templates.values() for tag in _TAG.findall(text))
    ):
        return None
    named = {word: os.environ[word] for word in re.findall(r"\w+", settings) if word in os.environ}
    markdown = cache_key(installed(), settings, named if "!ENV" in settings else None)
    # A page that asks for home.html, or any template, is never kept.
    shows_listing = any(
        LISTING in text or "home.html" in text for name, text in templates.items() if name != "home.html"
    )
    return Keys(markdown, cache_key(theme, shows_listing and listing, os.environ.get("SOURCE_DATE_EPOCH")))


def _is_jinja(name: str) -> bool:
    return not name.endswith((".css", ".js", ".png", ".jpg", ".ico", ".woff", ".woff2"))
