"""Fingerprints of what a site's files depend on, apart from its studies."""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from corpus_tools.fingerprints import sha256_file

from ..model.folder import TEMPLATES, SiteFolder
from ..model.settings import SiteSettings
from ..study.cache import cache_key
from .stamps import listing

LISTING = "studypress-listing.html"
"""In the theme, for the front page."""

_NOT_FOR_PAGES = ("assets/", "theme/")
_NAMES_ONE = re.compile(rb"""\{%[^%]*["'][./]*(?:assets|theme)/""")


def shared_key(site: SiteFolder, settings: SiteSettings) -> str:
    """A site's styles and theme are no part of a study's Markdown, unless a template includes one."""
    package, own = contents(TEMPLATES), contents(site.overrides)
    for_pages = {name: sha256 for name, sha256 in own.items() if not name.startswith(_NOT_FOR_PAGES)}
    templates = [*(site.overrides / name for name in for_pages), *(TEMPLATES / name for name in package)]
    if own != for_pages and not any(_NAMES_ONE.search(path.read_bytes()) for path in templates):
        own = for_pages
    return cache_key(installed(), package, own, vars(settings), str(site.root))


def contents(root: Path) -> dict[str, str]:
    names = sorted(name for name in listing(root, follow=True) if "__pycache__" not in name)
    return {name: sha256_file(root / name) for name in names if (root / name).is_file()}


@cache
def installed() -> list[str]:
    """Python and every library, each with its version."""
    names = []
    for folder in sys.path:
        with suppress(OSError):
            names += [name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))]  # noqa: PTH208
    return [sys.version, *sorted(names)]
