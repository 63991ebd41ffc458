"""Commands that start, build and serve a site."""

import typer

app = typer.Typer()
