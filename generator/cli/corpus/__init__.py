"""`studypress corpus`: the corpus tools on the command line."""

import typer

from . import costs, replay, synth, tables

app = typer.Typer(help="Turn logs and conversations into tables, tokens and costs.", no_args_is_help=True)
for module in (tables, costs, replay, synth):
    app.add_typer(module.app)
