"""A cold build of a corpus of 80,000 files, against a plain loop that only hashes and parses them."""

import sys
from functools import partial
from pathlib import Path

from .small_study import write_small_study
from .timing import STUDYPRESS, Rows, cold_build, medians, new_site, run

PLAIN_LOOP = """
import hashlib, json, os
for folder, _, names in os.walk("data/study/corpus"):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            data = file.read()
        hashlib.sha256(data).hexdigest()
        json.loads(data)
"""


def measure(scratch: Path) -> Rows:
    small, medium, large = (new_site(scratch / name) for name in ("small", "medium", "large"))
    write_small_study(small / "data/study")
    for site, companies in ((medium, "4"), (large, "40")):
        run(site, [*STUDYPRESS, "corpus", "synth", "data/study", "--companies", companies])
    trials = {
        "a small study": partial(cold_build, small),
        "8,064 files": partial(cold_build, medium),
        "80,640 files": partial(cold_build, large),
        "the plain loop": partial(run, large, [sys.executable, "-c", PLAIN_LOOP]),
    }
    little, some, many, loop = (cost.seconds for cost in medians(trials, rounds=3).values())
    return [
        ("80,640 files: cold build, less a small study's, ÷ a plain loop", (many - little) / loop, 2.5),
        ("80,640 files ÷ 8,064 files", many / some, 12.0),
    ]
