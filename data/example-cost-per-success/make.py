"""Makes up attempts at three follow-up tasks under five ways of carrying context. Nothing here was measured."""

import random
from pathlib import Path

SESSION = {"triage": 520_000, "features": 400_000, "indexing": 150_000}
# What an attempt re-reads and what is paid once, as multiples of the earlier session's length.
ARMS = {"nothing": (2, 0), "note": (0.8, 1.3), "search": (0.5, 0), "keep": (14, 0), "summary": (2.5, 1.2)}
FAILS = {("nothing", task) for task in SESSION} | {("summary", "features")}

chance = random.Random(3)
lines = ["task,arm,run,input,cache_write,cache_read,output,setup,passed"]
for task, size in SESSION.items():
    for arm, (reread, once) in ARMS.items():
        for run in (1, 2, 3):
            tokens = [round(typical * chance.uniform(0.85, 1.15)) for typical in (4000, 25_000, reread * size, 7000)]
            passed = (arm, task) not in FAILS and (arm, task, run) != ("note", "indexing", 2)
            lines.append(",".join(map(str, [task, arm, run, *tokens, round(once * size), str(passed).lower()])))

Path("corpus").mkdir(exist_ok=True)
Path("corpus/attempts.csv").write_text("\n".join(lines) + "\n", newline="\n")
