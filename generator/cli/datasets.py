"""Commands that fetch and verify data."""

import typer

app = typer.Typer()
