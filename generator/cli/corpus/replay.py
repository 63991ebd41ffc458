"""The command that replays conversations under context policies."""

import typer

app = typer.Typer()
