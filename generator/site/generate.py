"""Every file that studypress adds to a site's sources. Nothing is written until all of them are ready."""

import json
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from corpus_tools.errors import Warn
from corpus_tools.progress import progress

from ..datasets.downloads import draft_downloads, keep_draft_tables, release_downloads
from ..document.evaluate import evaluate
from ..document.links import linked_files
from ..document.snapshots import compute_results, refuse_contradictions, with_document
from ..document.tree import Document
from ..model.edition import Edition
from ..model.files import on_disk
from ..model.folder import DATA, PAGE_FILE, VERSIONS, SiteFolder, read_part
from ..model.release import Release
from ..model.settings import SiteSettings, load_settings
from ..releases.changes import compare
from ..releases.store import load_releases
from ..writers.html.feed import corrections_feed, corrections_page
from ..writers.html.listing import listing
from ..writers.html.study_page import StudyPage
from ..writers.html.templates import TEMPLATES, Render, front_matter

Files = dict[str, bytes | Path]
"""Content, or the file to copy, by relative path."""
_NOT_KEPT = b"This file was withdrawn, or lives outside this site. See the data section of the study's page.\n"


def generate(paths: SiteFolder, render: Render, warn: Warn, *, released: bool) -> tuple[Files, Files, list[Edition]]:
    """The files of docs/studies/, those of the theme, and what each study's own address shows."""
    site, folders = load_settings(paths), paths.studies()
    files: Files = {}
    editions = []
    with progress("Writing studies", len(folders)) as advance:
        for folder in folders:
            history = load_releases(folder)
            if history or not released:
                edition, document = _current_edition(folder, history, site, warn, released)
                editions.append(edition)
                files |= _under(folder.name, _study_files(folder, edition, document, render, warn))
            advance(1)

    histories = {edition.snapshot.slug: edition.history for edition in editions}
    index = render("site/index.md.jinja", listing=listing(render, editions, "./"))
    corrections = render("site/corrections.md.jinja", corrections=corrections_page(render, histories, site))
    files["index.md"] = front_matter({"title": "Studies", "hide": ["navigation", "toc"]}, index)
    files["corrections/index.md"] = front_matter({"title": "Corrections", "hide": ["navigation", "toc"]}, corrections)
    files["corrections/feed.xml"] = corrections_feed(histories, site)
    theme: Files = {
        **_with_overrides(paths, "theme"),
        "studypress-listing.html": listing(render, editions, "studies/").encode(),
    }
    return files | _under("_assets", _assets(paths)), theme, editions


def _document_of(release: Release) -> Document:
    return evaluate(release.snapshot, DATA / release.snapshot.slug / VERSIONS / release.version / PAGE_FILE)


def _current_edition(
    folder: Path, history: list[Release], site: SiteSettings, warn: Warn, released: bool
) -> tuple[Edition, Document]:
    newest = history[-1] if history else None
    if newest and released:
        return Edition(newest.snapshot, newest, history, site), _document_of(newest)
    attestation = newest.attestation() if newest else None
    computed = compute_results(folder, warn, attestation, cached=True, on_tables=partial(keep_draft_tables, folder))
    computed = replace(computed, prose=read_part(folder, PAGE_FILE))
    # With nothing changed but what the page itself decides, the release's document is this one's too.
    same = newest and not compare(
        newest.snapshot, replace(computed, findings=newest.snapshot.findings, account=newest.snapshot.account)
    )
    document = _document_of(newest) if newest and same else evaluate(computed, folder / PAGE_FILE)
    snapshot = with_document(computed, document, folder, warn)
    if newest and same and not compare(newest.snapshot, snapshot):
        shown = replace(newest.snapshot, attested=snapshot.attested, absent=snapshot.absent)
        return Edition(shown, newest, history, site), document
    refuse_contradictions(snapshot, folder)
    return Edition(snapshot, None, history, site), document


def _study_files(folder: Path, current: Edition, document: Document, render: Render, warn: Warn) -> Files:
    files: Files = {}
    downloads: dict[str, Path] = {}
    own = StudyPage(render, document, current)
    for release in current.history:
        downloads = release_downloads(folder, release, current.site, warn)
        edition = Edition(release.snapshot, release, current.history, current.site, permanent=True)
        page = own if release is current.release else StudyPage(render, _document_of(release), edition)
        files |= _under(release.version, {**downloads, **_page_files(folder, edition, page, downloads)})
    if current.release is None:
        attestation = current.newest.attestation() if current.newest else None
        downloads = draft_downloads(folder, current.snapshot, attestation, warn)
        files |= downloads
    return files | _page_files(folder, current, own, downloads)


def _page_files(folder: Path, edition: Edition, page: StudyPage, downloads: dict[str, Path]) -> Files:
    snapshot, release = edition.snapshot, edition.release
    public = {source["path"] for source in snapshot.sources if source["public"]}
    linked = [path for path in linked_files(snapshot.prose) if path in public]
    files: Files
    if release:
        files = {path: release.stored_sources.get(path, _NOT_KEPT) for path in linked}
        files["results.json"] = release.frozen["results.json"]
    else:
        files = {path: on_disk(folder, path) for path in linked}
        files["results.json"] = json.dumps(snapshot.results_document(), ensure_ascii=False).encode()
    return {**files, **page.files(edition, downloads)}


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": content for path, content in files.items()}


def _with_overrides(paths: SiteFolder, folder: str) -> dict[str, Path]:
    """The package's files, then the site's own, which replace those of the same name."""
    roots = (TEMPLATES / folder, paths.overrides / folder)
    found = ((root, path) for root in roots for path in sorted(root.rglob("*.*")) if not path.is_dir())
    return {path.relative_to(root).as_posix(): path for root, path in found}


def _assets(paths: SiteFolder) -> Files:
    """One style sheet and one script, so that a page makes two requests, and Plotly for when a figure wants it."""
    parts = _with_overrides(paths, "assets")
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    files: Files = {name: path for name, path in parts.items() if path.suffix not in (".css", ".js")}
    for suffix in (".css", ".js"):
        files[f"studypress{suffix}"] = b"\n".join(path.read_bytes() for path in parts.values() if path.suffix == suffix)
    return files | {"plotly.min.js": Path(plotly.origin).parent / "package_data" / "plotly.min.js"}
