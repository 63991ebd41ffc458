"""Commands that release, check and review studies."""

from enum import StrEnum
from typing import Annotated

import typer

from corpus_tools.errors import InputError, listed

from ..study.folder import SITE_FILE, VERSIONS, study_folder, study_folders
from .console import warn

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
    from ..releases.account import plain_lines, summary, topics
    from ..releases.attested import attestation_lines
    from ..releases.release import make_release
    from ..site.settings import load_settings

    folder, settings = study_folder(slug), load_settings()
    made = make_release(folder, warn, reason, kind.value if kind else None, amend=amend, base=base)
    version = made.manifest.version
    replacing = f", in place of the unpublished {made.replaced}" if made.replaced else ""
    print(
        f"Released {folder.name} {version} ({'first release' if made.changes is None else made.manifest.kind}){replacing}."
    )
    lines = attestation_lines(made.snapshot, made.replaced or version)
    if made.changes is not None:
        lines = [f"What changed: {summary(made.changes)}.", *plain_lines(topics(made.changes, 5)), *lines]
    for line in (*lines, f"Digest: {made.digest}", f"Commit {folder.as_posix()}, with its {VERSIONS}/ folder."):
        print(f"  {line}")
    if missing := settings.missing():
        cause = f"these are not set, so pages cannot say how to cite, report or recompute a study: {listed(missing)}"
        warn(InputError(cause, file=SITE_FILE, fix="Set them and build again. The release itself need not change."))
