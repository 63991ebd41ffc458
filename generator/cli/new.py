"""The command that starts a study from a results file."""

import typer

app = typer.Typer()
