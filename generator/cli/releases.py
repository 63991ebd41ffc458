"""Commands that freeze, check and review versions."""

import typer

app = typer.Typer()
