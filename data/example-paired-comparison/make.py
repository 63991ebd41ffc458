"""Makes up scores and bills for a chain of writing steps. Nothing here was measured."""

import itertools
import random
from pathlib import Path

STEPS = ["outline", "background", "figures", "options", "risks", "plan", "budget", "summary"]
# The planted effects on rigour: a cost on one model only, and more at the last step under the harshest strategy.
RIGOUR = {"full": 0, "core": 0, "linked": -0.08, "digest": -0.2}
SENSITIVITY = {"small": 0.6, "medium": 2.6, "large": 0.4}
COHESION = {"small": 0, "medium": -0.6, "large": 0.6}
READ = {"full": 1, "core": 0.78, "linked": 0.66, "digest": 0.45}
PRICE = {"small": 0.2, "medium": 0.6, "large": 1.5}

chance = random.Random(7)
scores = ["model,strategy,topic,step,judge,insight,rigour"]
runs = ["model,strategy,topic,cohesion,input_cost,output_cost"]
for topic in "ABCDEF":
    for model, strategy in itertools.product(SENSITIVITY, RIGOUR):
        start = chance.gauss(0, 0.07) + (ord(topic) % 3) / 8
        for step in STEPS:
            fragile = -0.5 if (step, strategy) == ("summary", "digest") else 0
            insight = 7 + start + chance.gauss(0, 0.12)
            rigour = 7.4 + RIGOUR[strategy] * SENSITIVITY[model] + fragile + chance.gauss(0, 0.35)
            for judge, leniency in (("first", 0.05), ("second", -0.05)):
                marks = (f"{value + leniency + chance.gauss(0, 0.12):.1f}" for value in (insight, rigour))
                scores.append(",".join([model, strategy, topic, step, judge, *marks]))
        cohesion = 8 + COHESION[model] * (strategy == "core") + chance.gauss(0, 0.2)
        read = PRICE[model] * READ[strategy] * chance.uniform(0.9, 1.1)
        written = PRICE[model] * {"small": 0.8, "medium": 1.9, "large": 1.4}[model] * chance.uniform(0.9, 1.1)
        runs.append(f"{model},{strategy},{topic},{cohesion:.1f},{read:.3f},{written:.3f}")

Path("corpus").mkdir(exist_ok=True)
for name, lines in (("scores", scores), ("runs", runs)):
    Path(f"corpus/{name}.csv").write_text("\n".join(lines) + "\n", newline="\n")
