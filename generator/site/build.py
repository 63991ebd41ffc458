"""Builds the site: studies to pages in docs/studies/, MkDocs over the whole, and the result into its place."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from corpus_tools.errors import InputError, Warn
from corpus_tools.progress import progress

from ..model.files import staged
from ..model.folder import SiteFolder
from .addresses import promised, require_addresses
from .mirror import claim, mirror
from .mkdocs_run import Output, run_mkdocs
from .site_files import site_files
from .stamps import Stamps, listing, make_folders, source_stamps
from .studies import Shared, StudyOutput, forget_other_studies
from .workers import write_ahead


class Summary(NamedTuple):
    folder: Path
    slugs: list[str]
    notes: list[str]


def build_site(site: SiteFolder, warn: Warn, *, released: bool = False, strict: bool = False) -> Summary:
    """On bad input the previous site stays as it was."""
    building = built(site, site.built / "build", warn, released=released, strict=strict)
    with building as (output, studies), staged(output.site_dir, locked=True) as new:
        _link_all(output, new)
    notes = [note for study in studies for note in (*study.record["own"]["notes"], *study.record["old"]["notes"])]
    return Summary(output.site_dir, [study.slug for study in studies], notes)


@contextmanager
def built(
    site: SiteFolder, store: Path, warn: Warn, *, released: bool = False, strict: bool = False
) -> Iterator[tuple[Output, list[StudyOutput]]]:
    """Brings the site in `store` up to date, and keeps other builds waiting while it is used."""
    site.require()
    warnings: list[InputError] = []

    def note(warning: InputError) -> None:
        warnings.append(warning)
        warn(warning)

    def stop_if_strict() -> None:
        if strict and warnings:
            raise InputError("--strict makes the warnings above errors", fix="Mend them, or build without --strict.")

    # One build at a time, from reading to writing, or a slow old one could overwrite a quick new one.
    with FileLock(site.work / "build.lock"):
        shared = Shared.of(site, released)
        for folder in (site.pages, site.theme):
            claim(folder)
        studies = _write_studies(shared, note)
        pages = _write_the_rest(shared, studies)
        stop_if_strict()
        output = run_mkdocs(site, store, partial(_sources, site, studies), _last_change(studies), shared.compiled, note)
        require_addresses(site, promised(pages, studies), output)
        stop_if_strict()
        yield output, studies


def _write_studies(shared: Shared, warn: Warn) -> list[StudyOutput]:
    folders, studies = shared.site.studies(), []
    forget_other_studies(shared.site, folders)
    found = [StudyOutput(folder, shared) for folder in folders]
    if write_ahead(shared, [study for study in found if not study.is_current]):
        found = [study if study.is_current else StudyOutput(study.folder, shared) for study in found]
    with progress("Writing studies", len(folders)) as advance:
        for study in found:
            if study.is_current:
                study.repeat_warnings(warn)
                studies.append(study)
            elif study.update(warn):
                studies.append(study)
            advance(1)
    return studies


def _write_the_rest(shared: Shared, studies: list[StudyOutput]) -> list[str]:
    site, slugs = shared.site, {study.slug for study in studies}
    pages, theme = site_files(shared, studies)
    present = set()
    for entry in (entry for entry in site.pages.iterdir() if entry.name not in slugs):
        is_folder = entry.is_dir() and not entry.is_symlink()
        present |= {f"{entry.name}/{name}" for name in listing(entry)} if is_folder else {entry.name}
    mirror(pages, site.pages, present)
    mirror(theme, site.theme, listing(site.theme).keys())
    return list(pages)


def _sources(site: SiteFolder, studies: list[StudyOutput], docs: Path) -> Stamps:
    """Of every file in docs/. Nearly all are the studies', which have just been listed."""
    known = {f"{site.pages.name}/{s.slug}/": s for s in studies} if docs.samefile(site.pages.parent) else {}
    listed_at = time.time_ns()
    stamps = source_stamps(listing(docs, follow=True, without=known), listed_at)
    for folder, study in known.items():
        stamps |= source_stamps(study.files, study.listed_at, folder)
    return stamps


def _last_change(studies: list[StudyOutput]) -> str:
    """Stands in for today in the sitemap, so that the same commit gives the same bytes on any day."""
    return max((times[-1][:10] for study in studies if (times := study.record["times"])), default="1980-01-01")


def _link_all(output: Output, new: Path) -> None:
    """Hard links take no time and no space. The next build notices a file that was edited through one."""
    make_folders(new, ["", *output.files])
    old_root, new_root = str(output.folder), str(new)
    for name in output.files:
        try:
            os.link(f"{old_root}/{name}", f"{new_root}/{name}", follow_symlinks=False)
        except (OSError, NotImplementedError):
            shutil.copyfile(f"{old_root}/{name}", f"{new_root}/{name}")
