"""The command that prints a study's results."""

import json
from dataclasses import replace
from typing import Annotated

import typer

from corpus_tools.errors import InputError, suggest

from .console import say, warn

app = typer.Typer()


@app.command()
def results(
    slug: Annotated[str, typer.Argument(help="The study's folder in data/.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")] = False,
    result: Annotated[str | None, typer.Option(metavar="NAME", help="Print only this result.")] = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=LEVEL", help="Print only the cell at these coordinates.")
    ] = None,
    version: Annotated[str | None, typer.Option(help="Print a released version, not the current sources.")] = None,
) -> None:
    """Print a study's results and findings."""
    from ..model.folder import PAGE_FILE, study_folder
    from ..pages.terminal import narrowed, results_as_text
    from ..releases.store import load_releases

    folder = study_folder(slug)
    history = {release.version: release for release in load_releases(folder)}
    if version is not None:
        if version not in history:
            raise InputError(f"there is no version {version!r}", file=folder, fix=suggest(version, history))
        snapshot = history[version].snapshot
    else:
        from ..document.snapshots import compute_results, with_prose

        attestation = list(history.values())[-1].attestation() if history else None
        snapshot = compute_results(folder, warn, attestation, cached=True)
        # An author looks at the results before writing about them.
        if (folder / PAGE_FILE).exists():
            snapshot = with_prose(snapshot, folder, warn)
        if snapshot.attested:
            say(f"Private files are absent, so these come from the release: {', '.join(snapshot.attested)}.")
    if result or at:
        snapshot = replace(snapshot, results=narrowed(snapshot.results, result, at or []), findings=[])
    print(json.dumps(snapshot.results_document(), ensure_ascii=False) if as_json else results_as_text(snapshot))
