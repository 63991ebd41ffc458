"""Commands that read, count, price and pseudonymize files."""

import typer

app = typer.Typer()
