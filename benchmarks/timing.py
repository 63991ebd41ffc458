"""Times whole commands, as a user meets them."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

STUDYPRESS = [sys.executable, "-m", "studypress"]
ROUNDS = int(os.environ.get("BENCHMARK_ROUNDS", "5"))

Rows = list[tuple[str, float, float]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float = 0.0


def rows_of(benchmark: str, scratch: Path) -> Rows:
    return import_module(f"{__package__}.{benchmark}").measure(scratch)


def run(folder: Path, *commands: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> Cost:
    started, peak, cpu = time.perf_counter(), 0.0, 0.0
    for command in commands:
        with tempfile.TemporaryFile() as log:
            child = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=environment)
            _, status, usage = os.wait4(child.pid, 0)
            log.seek(0)
            if status:
                raise RuntimeError(f"{command} failed:\n{log.read().decode(errors='replace')[-2000:]}")
        cpu += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    return Cost(time.perf_counter() - started, peak, cpu)


def medians(trials: Mapping[str, Callable[[], Cost]], rounds: int = ROUNDS) -> dict[str, Cost]:
    """Takes turns, so that a slow spell of the machine falls on all alike. A first round warms the disk's cache."""
    costs = [{name: trial() for name, trial in trials.items()} for _ in range(rounds + 1)][1:]
    middle = {name: Cost(*map(statistics.median, zip(*(cost[name] for cost in costs), strict=True))) for name in trials}
    for name, cost in middle.items():
        print(
            f"  {name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB", file=sys.stderr
        )
    return middle


def remove(folder: Path, *names: str) -> None:
    for name in names:
        shutil.rmtree(folder / name, ignore_errors=True)


def new_site(root: Path) -> Path:
    run(root.parent, [*STUDYPRESS, "init", root])
    return root


def cold_build(site: Path, environment: Mapping[str, str] | None = None) -> Cost:
    remove(site, ".studypress", "site", "docs/studies")
    return run(site, [*STUDYPRESS, "build"], environment=environment)


def first_build(site: Path) -> Cost:
    """As just after an install: a new temporary folder has no compiled templates in it."""
    with tempfile.TemporaryDirectory() as empty:
        return cold_build(site, os.environ | {"TMPDIR": empty})


def add_a_sentence(prose: Path) -> None:
    prose.write_text(prose.read_text(encoding="utf-8") + "\nOne more sentence.\n", encoding="utf-8")
