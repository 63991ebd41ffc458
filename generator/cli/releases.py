"""Commands that release, check and review studies."""

import sys
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from corpus_tools.errors import InputError, listed

from ..model.folder import SITE_FILE, VERSIONS, study_folder, study_folders
from .console import say, warn

app = typer.Typer()

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The study: the name of its folder in data/.")]
Slugs = Annotated[list[str] | None, typer.Argument(metavar="[SLUG]...", help="Only these studies. All by default.")]


class ReleaseKind(StrEnum):
    correction = "correction"
    update = "update"
    editorial = "editorial"
    retraction = "retraction"


@app.command()
def release(
    slug: Slug,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why, for the correction log. Needed after the first release.")
    ] = None,
    kind: Annotated[
        ReleaseKind | None, typer.Option(help="By default editorial if only wording changed, else correction.")
    ] = None,
    amend: Annotated[bool, typer.Option("--amend", help="Rewrite the newest version, if it is not published.")] = False,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="For --amend, the branch that publishes. By default main or master."),
    ] = None,
) -> None:
    """Freeze a version of a study. Its number follows from what changed."""
    from ..model.settings import load_settings
    from ..releases.attested import attestation_lines
    from ..releases.change_text import summary, topic_lines, topics
    from ..releases.release import make_release

    folder, settings = study_folder(slug), load_settings()
    made = make_release(folder, warn, reason, kind.value if kind else None, amend=amend, base=base)
    version = made.manifest.version
    replacing = f", in place of the unpublished {made.replaced}" if made.replaced else ""
    name = "first release" if made.changes is None else made.manifest.kind
    print(f"Released {folder.name} {version} ({name}){replacing}.")
    lines = attestation_lines(made.snapshot, made.replaced or version)
    if made.changes is not None:
        lines = [f"What changed: {summary(made.changes)}.", *topic_lines(topics(made.changes, 5)), *lines]
    for line in (*lines, f"Digest: {made.digest}", f"Commit {folder.as_posix()}, with its {VERSIONS}/ folder."):
        print(f"  {line}")
    if missing := settings.missing():
        cause = f"these are not set, so pages cannot say how to cite, report or recompute a study: {listed(missing)}"
        warn(InputError(cause, file=SITE_FILE, fix="Set them and build again. The release itself need not change."))


@app.command()
def check(
    slugs: Slugs = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Also check that this git ref's releases are untouched.")
    ] = None,
) -> None:
    """Recompute every study from its sources, and exit 1 if one differs from its newest release."""
    from ..releases.check import check_deleted, check_study
    from ..releases.git import Base

    folders = _folders(slugs)
    published = None if base is None else Base(base)
    reports = []
    if published and not slugs:
        gone = sorted(published.studies.keys() - {folder.name for folder in folders})
        reports = [check_deleted(slug, published) for slug in gone if published.versions(slug)]
    if not folders and not reports:
        print("There is no study to check yet.")
    statuses = [0]
    for report in chain(reports, (check_study(folder, published, warn) for folder in folders)):
        print(report, file=sys.stderr if report.status == 2 else sys.stdout, flush=True)
        statuses.append(report.status)
    raise typer.Exit(max(statuses))


@app.command()
def review(
    base: Annotated[str, typer.Option(metavar="REF", help="The git ref to compare with, such as origin/main.")],
    slugs: Slugs = None,
) -> None:
    """Print in Markdown what changed since a git ref, worst first."""
    from ..releases.git import Base
    from ..releases.review import review_studies
    from ..releases.review_markdown import review_markdown

    reviews = review_studies(_folders(slugs), Base(base), whole_site=not slugs)
    print(review_markdown(reviews, base))
    for each in reviews:
        if each.error:
            raise each.error


@app.command()
def reproduce(slug: Slug) -> None:
    """Run a study's own `reproduce` commands, and compare their outputs with its release.

    This runs the study's code with your rights, and overwrites its outputs. Read the steps first.
    """
    from ..releases.reproduce import reproduce as run_steps

    report = run_steps(study_folder(slug), say, warn)
    print(report)
    raise typer.Exit(report.status)


@app.command()
def withdraw(
    slug: Slug,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Sources, by path or glob from the study's folder.")
    ] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the notice left in its place.")] = None,
    table: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A public query over private rows. May be repeated.")
    ] = None,
    version: Annotated[
        list[str] | None,
        typer.Option("--version", metavar="VERSION", help="Only as this version had it. May be repeated."),
    ] = None,
) -> None:
    """Take data down from old versions, leaving its fingerprints and a notice."""
    from ..releases.change_text import printable
    from ..releases.history import withdrawn_names
    from ..releases.withdraw import withdraw as take_down

    folder = study_folder(slug)
    entry, deleted = take_down(folder, paths or [], table or [], version or [], reason, warn)
    print(f"Withdrew {printable(withdrawn_names(entry))} from {folder.name} {', '.join(entry.versions)}.")
    print(f"  Deleted {len(deleted):,} of the files in {(folder / VERSIONS).as_posix()}. Commit that, and deploy.")
    print("  Git's history and copies that readers made still hold the data, and results are never withdrawn.")


def _folders(slugs: list[str] | None) -> list[Path]:
    return list(dict.fromkeys(map(study_folder, slugs))) if slugs else study_folders()
