"""Where a site keeps its studies. Paths are relative to the site's root, where commands run."""

import re
import unicodedata
from pathlib import Path

from corpus_tools.errors import InputError, suggest
from corpus_tools.text import read_typed_file

SITE_FILE = Path("mkdocs.yml")
DATA = Path("data")
STUDY_FILE = "study.yml"
PAGE_FILE = "page.md"
VERSIONS = "versions"


def require_site() -> None:
    if not SITE_FILE.is_file():
        fix = "Run this in the site's root, or start a site with `studypress init DIR`."
        raise InputError("there is no such file in this folder", file=SITE_FILE, fix=fix)


def check_slug(slug: str) -> None:
    # A dot may stand inside a version number, as in gpt-4.1, but may not make the name look like a file's.
    if not re.fullmatch(r"[^\W_](?:[\w-]|\.(?=\d)){0,79}", unicodedata.normalize("NFC", slug)):
        fix = "It is part of the page's address: use letters, digits and hyphens."
        raise InputError(f"{slug!r} cannot be a study's name", file=DATA / slug, fix=fix)
    if slug.lower() == "corrections":
        raise InputError("this name is taken by the site's log of corrections", file=DATA / slug, fix="Rename it.")


def study_folders() -> list[Path]:
    """Every folder of data/ that has any part of a study, so that a lost study.yml is an error and not a silence."""
    require_site()
    parts = (STUDY_FILE, "study.yaml", PAGE_FILE, VERSIONS)
    folders = sorted(f for f in DATA.glob("[!.]*") if any((f / part).exists() for part in parts))
    for folder in folders:
        check_slug(folder.name)
        if folder.is_symlink():
            raise InputError("a study's folder cannot be a link", file=folder, fix="Move the study itself here.")
    return folders


def study_folder(slug: str) -> Path:
    folders = {folder.name: folder for folder in study_folders()}
    if (name := Path(slug).name) not in folders:
        fix = suggest(name, folders) if folders else "Start one with `studypress new SLUG --from FILE`."
        raise InputError(f"there is no study called {name!r}", file=DATA, fix=fix)
    return folders[name]


def read_part(folder: Path, name: str) -> str:
    """The exact text of study.yml or page.md."""
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise InputError("is a link that leaves the study's folder", file=folder / name, fix="Copy the file in.")
    return read_typed_file(folder / name)
