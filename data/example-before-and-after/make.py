"""Makes up report sizes, checks and a reading list for a tool that summarises logs. Nothing here was measured."""

import random
from pathlib import Path

FIXTURES = {"tiny": 900, "verbose": 1300, "repeated": 1700, "crowded": 2600}
CHECKS = ["Totals survive", "Repeats are counted", "A short error is listed", "Its text can be fetched"]
LOST_BEFORE = {("A short error is listed", "crowded"), *(("Its text can be fetched", name) for name in FIXTURES)}

chance = random.Random(11)
before = {fixture: round(size * chance.uniform(0.95, 1.05)) for fixture, size in FIXTURES.items()}
after = {fixture: round(size * chance.uniform(0.28, 0.42)) for fixture, size in before.items()}
files = {
    "before": ["fixture,tokens", *(f"{fixture},{size}" for fixture, size in before.items())],
    "after": ["fixture,tokens", *(f"{fixture},{size}" for fixture, size in after.items())],
    "checks": ["revision,assertion,fixture,passed"]
    + [
        f"{version},{check},{fixture},{str(version == 'after' or (check, fixture) not in LOST_BEFORE).lower()}"
        for version in ("before", "after")
        for check in CHECKS
        for fixture in FIXTURES
    ],
    "sources": [
        "source,url,supports,applied",
        "A note on filtering logs,https://example.org/filtering,Counting before reading,true",
        "A paper on long inputs,https://example.org/long-inputs,Fetching text only when needed,true",
        "A paper on learned compression,https://example.org/compression,Dropping words by a model,false",
    ],
}

Path("corpus").mkdir(exist_ok=True)
for name, lines in files.items():
    Path(f"corpus/{name}.csv").write_text("\n".join(lines) + "\n", newline="\n")
