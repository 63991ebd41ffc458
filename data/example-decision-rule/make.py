"""Makes up a few runs of three designs for an agent's research step. Nothing here was measured."""

import random
from pathlib import Path

# The typical peak context, and the typical total of billed tokens.
DESIGNS = {"single": (61_000, 240_000), "worker": (19_000, 330_000), "capped": (14_000, 210_000)}

chance = random.Random(5)
lines = ["design,run,peak,billed,sources_missed,checks_passed"]
for design, typical in DESIGNS.items():
    for run in range(1, 6):
        peak, billed = (round(value * chance.uniform(0.85, 1.15)) for value in typical)
        missed = int(design == "capped" and run in (2, 5))
        lines.append(f"{design},{run},{peak},{billed},{missed},true")

Path("corpus").mkdir(exist_ok=True)
Path("corpus/runs.csv").write_text("\n".join(lines) + "\n", newline="\n")
