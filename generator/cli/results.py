"""The command that prints a study's results."""

import json
from dataclasses import replace
from typing import Annotated

import typer

from .console import here, say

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
    from ..writers.terminal import narrowed, results_as_text

    snapshot = here().study(slug, version).snapshot()
    if snapshot.attested:
        say(f"Private files are absent, so these come from the release: {', '.join(snapshot.attested)}.")
    if result or at:
        snapshot = replace(snapshot, results=narrowed(snapshot.results, result, at or []), findings=[])
    print(json.dumps(snapshot.results_document(), ensure_ascii=False) if as_json else results_as_text(snapshot))
