"""Builds the site: studies to pages, pages to docs/studies/, and MkDocs over the whole."""

import filecmp
import shutil
from pathlib import Path

import jinja2
from filelock import FileLock

from corpus_tools.errors import InputError, Warn

from ..model.edition import Edition
from ..model.folder import SiteFolder
from ..study.cache import cache_key
from ..writers.html.templates import renderer
from .addresses import require_addresses
from .generate import Files, generate
from .mkdocs_run import run_mkdocs

_MARK = ".generated"


def build_site(
    site: SiteFolder, warn: Warn, *, released: bool = False, strict: bool = False, target: Path | None = None
) -> tuple[Path, list[Edition]]:
    """Returns where the site is and its studies. On bad input the previous site stays as it was."""
    site.require()
    warnings: list[InputError] = []

    def note(warning: InputError) -> None:
        warnings.append(warning)
        warn(warning)

    def stop_if_strict() -> None:
        if strict and warnings:
            raise InputError("--strict makes the warnings above errors", fix="Mend them, or build without --strict.")

    # Compiled templates are code, so they stay in the user's own temporary folder, where no pull request can put any.
    compiled = jinja2.FileSystemBytecodeCache(pattern=f"studypress-{cache_key(jinja2.__version__)[:12]}-%s")
    # One build at a time, from reading to writing, or a slow old one could overwrite a quick new one.
    with FileLock(site.work / "build.lock"):
        pages, theme, editions = generate(site, renderer(site.overrides, compiled), note, released=released)
        stop_if_strict()
        _mirror(pages, site.pages)
        _mirror(theme, site.theme)

        def accept(folder: Path, as_folders: bool) -> None:
            require_addresses(site, pages, editions, folder, as_folders)
            stop_if_strict()

        built = run_mkdocs(site, target, _last_change(editions), compiled, note, accept)
    return built, editions


def _last_change(editions: list[Edition]) -> str:
    """Stands in for today in the sitemap, so that the same commit gives the same bytes on any day."""
    dates = [edition.newest.date[:10] for edition in editions if edition.newest]
    return max(dates, default="1980-01-01")


def _mirror(files: Files, root: Path) -> None:
    """Makes a generated folder hold these files and no others, touching only what differs."""
    present = {path for path in root.rglob("*") if not path.is_dir()}
    if present and root / _MARK not in present:
        fix = "Move your own files elsewhere and delete the folder: every build rewrites it."
        raise InputError("holds files that studypress did not write", file=root, fix=fix)
    wanted: Files = {_MARK: b"Written by `studypress build`. Edits here are lost.\n", **files}
    for stale in present - {root / name for name in wanted}:
        stale.unlink()
    for name, content in wanted.items():
        path = root / name
        if path not in present:
            path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            filecmp.clear_cache()
            if path not in present or not filecmp.cmp(content, path, shallow=False):
                shutil.copyfile(content, path)
        elif path not in present or path.read_bytes() != content:
            path.write_bytes(content)
