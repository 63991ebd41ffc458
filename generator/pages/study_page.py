"""One edition of a study as Markdown, with the files that stand beside it."""

import html
from collections.abc import Mapping
from pathlib import Path

from .. import exhibits
from ..datasets import sections as dataset_sections
from ..model import formats
from ..model.edition import Edition
from ..model.folder import DATA, PAGE_FILE, VERSIONS
from ..releases import sections as release_sections
from ..releases.changes import compare
from .annotations import evidence_badges
from .context import PageContext, cell_id
from .markup import front_matter, render
from .methods import methods_section
from .prose import write_prose
from .traces import traces


def study_page(edition: Edition, downloads: Mapping[str, Path]) -> dict[str, bytes]:
    snapshot, release, about = edition.snapshot, edition.release, edition.snapshot.about
    page = _context(edition)
    source = DATA / snapshot.slug / (f"{VERSIONS}/{release.version}/{PAGE_FILE}" if release else PAGE_FILE)
    prose = write_prose(page, source, permanent=edition.permanent)
    archive = dataset_sections.archive_name(release) if release else ""
    labels = {cell["label"] for _, cell in page.quoted.values()} | {f.finding["label"] for f in prose.findings}
    body = render(
        "pages/study.md.jinja",
        edition=edition,
        about=about,
        prose=prose,
        labels=labels,
        collected=" to ".join(map(formats.date_text, dict.fromkeys(about["collected"]))),
        badges=evidence_badges(snapshot.evidence),
        archive=edition.to_version(release.version) + archive if release and archive in downloads else None,
        changed_findings=page.changed_findings,
        has_changed_numbers=not page.changed_later.isdisjoint(page.quoted),
        selector=exhibits.selector(page),
        methods=methods_section(snapshot),
        banners=release_sections.banners(edition),
        versions=release_sections.version_switcher(edition),
        report_link=release_sections.report_link(edition),
        reproduce=release_sections.reproduce_section(edition),
        corrections=release_sections.correction_log(edition),
        data=dataset_sections.data_section(edition, downloads),
        cite=dataset_sections.cite_section(edition),
    )
    title = f"{about['title']} ({release.version})" if release and edition.permanent else about["title"]
    meta = {
        "title": html.escape(title),
        "description": html.escape(about["description"] or about["title"]),
        "hide": ["navigation"],
        "search": {"exclude": edition.permanent},
        "studypress_head": " ".join(str(dataset_sections.head_metadata(edition, downloads)).split("\n")),
    }
    return {"index.md": front_matter(meta, body), "numbers.json": traces(edition, page), **page.files}


def _context(edition: Edition) -> PageContext:
    if not (edition.is_superseded and edition.newest):
        return PageContext(edition.snapshot)
    later = compare(edition.snapshot, edition.newest.snapshot)
    cells = frozenset(cell_id(change.result, change.at) for change in later.cells)
    return PageContext(edition.snapshot, cells, frozenset(change.id for change in later.findings))
