"""Chained pipelines, written a step to a line."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError, Located
from ..json_fields import Record, label
from .chat_formats import text_field
from .conversation import Pipeline, PipelineStep

FORM = "Each line needs `run`, `step` and `text`, and may have `digest`, `core` and `depends_on`."


def read_pipelines(records: Iterable[tuple[str, Record]], path: Path) -> list[Pipeline]:
    runs: dict[str, list[tuple[str, PipelineStep]]] = {}
    for place, record in records:
        with Located(path, place):
            if (run := label(record, "run")) is None:
                raise InputError("the step has no `run`", fix=FORM)
            runs.setdefault(run.strip(), []).append((place, _step(record)))

    for run, steps in runs.items():
        if all(step.name.isdecimal() and len(step.name) < 20 for _, step in steps):
            steps.sort(key=lambda placed: int(placed[1].name))
        earlier: set[str] = set()
        for place, step in steps:
            with Located(path, place):
                step.check_follows(earlier, run)
            earlier.add(step.name)
    return [Pipeline(run, [step for _, step in steps]) for run, steps in runs.items()]


def _step(record: Record) -> PipelineStep:
    name, text = _name(record.get("step"), "step"), text_field(record, "text")
    if not name or text is None:
        raise InputError(f"the step has no `{'text' if name else 'step'}`", fix=FORM)
    if (core := record.get("core")) not in (None, True, False):
        raise InputError("`core` should be true or false", found=repr(core)[:60], fix="Write it without quotes.")
    needs = record.get("depends_on")
    needs = [] if needs is None else needs if isinstance(needs, list) else [needs]
    depends_on = tuple(_name(need, "depends_on") for need in needs)
    return PipelineStep(name, text, text_field(record, "digest"), bool(core), depends_on)


def _name(value: object, key: str) -> str:
    # A data frame with a gap in a column writes its step 2 as 2.0.
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return (label({key: whole}, key) or "").strip()
