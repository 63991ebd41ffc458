"""The command that exports a study for a paper."""

from pathlib import Path
from typing import Annotated

import typer

from .console import here

app = typer.Typer()


@app.command()
def export(
    slug: Annotated[str, typer.Argument(metavar="SLUG", help="The study.")],
    latex: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. Files of your own in it stay.")],
    version: Annotated[
        str | None, typer.Option(metavar="X.Y.Z", help="A released version. By default, the study as it is now.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit with 1 if DIR is stale.")] = False,
) -> None:
    """Write a study's numbers, tables, figures and citation for a LaTeX paper."""
    exported = here().study(slug, version).export(latex=latex, check=check)
    print(exported)
    raise typer.Exit(0 if exported else 1)
