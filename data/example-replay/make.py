"""Makes up chat sessions, and what two context policies would send at each step. Nothing here was measured."""

import random
from pathlib import Path

chance = random.Random(13)
lines = ["account,session,step,policy,instructions,digest,recent"]
for session in range(1, 61):
    # One account has most of the sessions, and all of the longest.
    account = "A" if session <= 36 else "BCDEFG"[session % 6]
    length = chance.choice([2, 4, 5, 8, 12, 16, 20, 24] if account == "A" else [1, 2, 3, 5, 7, 10])
    typical = chance.uniform(350, 750)
    exchanges = [round(typical * chance.uniform(0.5, 1.5)) for _ in range(length)]
    for step in range(1, length + 1):
        said = exchanges[:step]
        lines.append(f"{account},{session},{step},full,200,0,{sum(said)}")
        lines.append(f"{account},{session},{step},tiered,450,{min(900, sum(said[:-3]) // 6)},{sum(said[-3:])}")

Path("corpus").mkdir(exist_ok=True)
Path("corpus/steps.csv").write_text("\n".join(lines) + "\n", newline="\n")
