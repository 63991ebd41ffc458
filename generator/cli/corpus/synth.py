"""The command that writes a synthetic corpus."""

import typer

app = typer.Typer()
