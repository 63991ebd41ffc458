"""Commands that release, check and review studies."""

import sys
from typing import Annotated, Literal

import typer

from ..model.escaping import printable
from ..model.folder import VERSIONS
from ..releases.change_text import contradictions, summary, topic_lines, topics
from .console import here, say

app = typer.Typer()

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The study: the name of its folder in data/.")]
Slugs = Annotated[list[str] | None, typer.Argument(metavar="[SLUG]...", help="Only these studies. All by default.")]
ReleaseKind = Literal["correction", "update", "editorial", "retraction"]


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
    make_public: Annotated[
        bool, typer.Option("--make-public", help="Publish rows or files that were private until now.")
    ] = False,
) -> None:
    """Freeze a version of a study. Its number follows from what changed."""
    from ..releases.attested import attestation_lines

    study = here().study(slug)
    folder, made = study.folder, study.release(reason, kind, amend=amend, base=base, make_public=make_public)
    version = made.manifest.version
    replacing = f", in place of the unpublished {made.replaced}" if made.replaced else ""
    name = "first release" if made.changes is None else made.manifest.kind
    print(f"Released {folder.name} {version} ({name}){replacing}.")
    lines = attestation_lines(made.snapshot, made.replaced or version)
    if made.changes is not None:
        lines = [f"What changed: {summary(made.changes)}.", *topic_lines(topics(made.changes, 5)), *lines]
    for line in (*lines, f"Digest: {made.digest}", f"Commit {folder.as_posix()}, with its {VERSIONS}/ folder."):
        print(f"  {line}")


@app.command()
def check(
    slugs: Slugs = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Also check that this git ref's releases are untouched.")
    ] = None,
) -> None:
    """Recompute every study from its sources, and exit 1 if one differs from its newest release."""
    reports = here().check(
        *slugs or (), base=base, each=lambda r: print(r, file=sys.stderr if r.status == 2 else sys.stdout, flush=True)
    )
    if not reports:
        print("There is no study to check yet.")
    raise typer.Exit(max((report.status for report in reports), default=0))


@app.command()
def upgrade(slug: Slug) -> None:
    """Rewrite a study file in the newest format, keeping its comments, and print what that moves."""
    study = here().study(slug)
    name, made = study.folder.name, study.upgrade()
    if (changes := made.changes) is None:
        print(f"{name} has the newest format already.")
        return
    lines = [f"What moves: {summary(changes)}.", *topic_lines(topics(changes, 12))]
    lines += [f"{result} is now said to be tested `against: 0`, as it was." for result in made.held_against_zero]
    lines += [
        f"Mend the finding {f['id']!r}, which the data now contradict. {c['reason']}"
        for f, c in contradictions(changes.after)
    ]
    lines.append(f'Read the page again, and then run `studypress release {name} --reason "…"`.')
    print("\n  ".join(map(printable, [f"Upgraded {name} to format {changes.after.format.number}.", *lines])))


@app.command()
def review(
    base: Annotated[str, typer.Option(metavar="REF", help="The git ref to compare with, such as origin/main.")],
    slugs: Slugs = None,
) -> None:
    """Print in Markdown what changed since a git ref, worst first."""
    from ..releases.review_markdown import review_markdown

    found = here().review(*slugs or (), base=base)
    print(review_markdown(found))
    for each in found.studies:
        if each.error:
            raise each.error


@app.command()
def reproduce(slug: Slug) -> None:
    """Run a study's own `reproduce` commands, and compare their outputs with its release.

    This runs the study's code with your rights, and overwrites its outputs. Read the steps first.
    """
    report = here().study(slug).reproduce(say)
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
    from ..releases.history import withdrawn_names

    folder = (study := here().study(slug)).folder
    entry, deleted = study.withdraw(*paths or (), reason=reason, tables=table or (), versions=version or ())
    print(f"Withdrew {printable(withdrawn_names(entry))} from {folder.name} {', '.join(entry.versions)}.")
    print(f"  Deleted {len(deleted):,} of the files in {(folder / VERSIONS).as_posix()}. Commit that, and deploy.")
    print("  Git's history and copies that readers made still hold the data, and results are never withdrawn.")
