"""The command that says how many units a study needs."""

import json
from typing import Annotated

import typer

from .console import here

app = typer.Typer()


@app.command()
def plan(
    slug: Annotated[
        str | None, typer.Argument(metavar="[SLUG]", help="The study. With --rate or --spread it can be left out.")
    ] = None,
    detect: Annotated[
        float | None,
        typer.Option(metavar="SIZE", help="The effect to find, on each result's own scale: 0.05 for 5 points."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")] = False,
    result: Annotated[str | None, typer.Option(metavar="NAME", help="Plan only this result.")] = None,
    units: Annotated[int | None, typer.Option(metavar="N", help="Say what this many units would detect.")] = None,
    rate: Annotated[
        float | None, typer.Option("--rate", metavar="RATE", help="Assume this rate at the baseline, and read no data.")
    ] = None,
    spread: Annotated[
        float | None,
        typer.Option(metavar="SD", help="Assume this standard deviation of a unit's difference, and read no data."),
    ] = None,
    arms: Annotated[
        int | None, typer.Option(metavar="N", help="With no data: how many arms there are, the baseline too.")
    ] = None,
    margin: Annotated[float | None, typer.Option(metavar="SIZE", help="In place of each result's margin.")] = None,
) -> None:
    """Say what a study can detect, and how many units an effect needs."""
    from ..writers.plan import plan_as_text

    made = here().plan(
        slug, detect=detect, result=result, units=units, rate=rate, spread=spread, arms=arms, margin=margin
    )
    print(json.dumps(made, ensure_ascii=False) if as_json else plan_as_text(made))
