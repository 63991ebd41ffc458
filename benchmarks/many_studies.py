"""A site of 50 studies with 10 versions each: how many are recomputed after one is edited."""

import shutil
import sys
from pathlib import Path

from .small_study import write_small_study
from .timing import STUDYPRESS, Rows, cold_build, new_site, run


def _add_a_run(study: Path, number: int) -> None:
    with (study / "results.csv").open("a", encoding="utf-8") as results:
        results.write(f"A,masking,repository-0,task-0,1,0.{number},0.01,{number}\n")


def measure(scratch: Path) -> Rows:
    site = new_site(scratch / "site")
    first = write_small_study(site / "data/study-0", tasks=48)
    for number in range(10):
        _add_a_run(first, number)
        run(site, [*STUDYPRESS, "release", first.name, "--reason", "One more synthetic run."])
    for number in range(1, 50):
        shutil.copytree(first, first.with_name(f"study-{number}"))
    cold = cold_build(site)

    def computed_at() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in site.glob(".studypress/cache/*/results.json")}

    before = computed_at()
    assert len(before) == 50
    _add_a_run(first, 10)
    warm = run(site, [*STUDYPRESS, "build"])
    print(f"  cold: {cold.seconds:.1f} s; after editing one study: {warm.seconds:.1f} s", file=sys.stderr)
    recomputed = sum(before[path] != time for path, time in computed_at().items())
    return [("50 studies of 10 versions: studies recomputed after one is edited", recomputed, 1.0)]
