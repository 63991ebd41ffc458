"""What a reader downloads first, with 300 models in a page's selector and with 10."""

import gzip
import random
from pathlib import Path

from .small_study import write_small_study
from .timing import Rows, cold_build, new_site


def _with_models(folder: Path, count: int) -> None:
    """The small study, with names as long as real checkpoints have, and as unlike each other."""
    results, chance = write_small_study(folder, tasks=24) / "results.csv", random.Random(1)
    lines = results.read_text(encoding="utf-8").splitlines()
    runs = [line.split(",")[1:4] for line in lines if line.startswith("A,")]
    del lines[1:]
    for _ in range(count):
        model = f"lab-{chance.randrange(20)}/instruct-{chance.randint(1, 99)}b-{chance.getrandbits(32):08x}"
        for strategy, repository, task in runs:
            cost = chance.expovariate(2) * (1 if strategy == "full" else 0.6)
            numbers = f"{chance.random() < 0.4:d},{cost:.4f},0.01,{chance.randint(5, 90)}"
            lines.append(f"{model},{strategy},{repository},{task},{numbers}")
    results.write_text("\n".join(lines) + "\n", encoding="utf-8")


def measure(scratch: Path) -> Rows:
    site = new_site(scratch / "site")
    for count in (10, 300):
        _with_models(site / f"data/models-{count}", count)
    cold_build(site)
    # The HTML alone. The scripts and styles are the same for both, so counting them would only lower the ratio.
    few, many = (len(gzip.compress((site / f"site/studies/models-{n}/index.html").read_bytes())) for n in (10, 300))
    return [("First load of a page with 300 models in its selector, gzipped ÷ one with 10", many / few, 3.0)]
