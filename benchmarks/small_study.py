"""A made-up study of ordinary size: 7,500 runs of five models and three strategies on twelve repositories."""

import random
from pathlib import Path

STUDY = """\
title: A synthetic benchmark study
tables:
  scores: {from: results.csv, evidence: synthetic}
  runs: {sql: "select *, cost + extra_cost as total_cost from scores"}
design: {table: runs, unit: repository, pair: [task], arm: strategy, baseline: full, by: [model]}
metrics:
  solved: {label: Solve rate, unit: proportion, margin: 0.05}
  total_cost: {label: Cost, unit: USD, digits: 2}
results:
  solve: {contrast: solved}
  cost: {contrast: total_cost}
  turns: {contrast: turns}
  cost_without_one: {contrast: total_cost, where: "model <> 'A'", by: []}
  mean_cost: {summary: total_cost}
  spend: {summary: total_cost, stat: sum}
"""
PAGE = """\
{% call finding("cheaper", "Masking is cheaper", cost(strategy="masking").is_lower) %}
By {{ cost(strategy="masking") }} ({{ cost(strategy="masking").interval }}).
{{ figure(cost) }}
{% endcall %}

{{ figure(solve) }}
{{ table(turns) }}
{{ figure(mean_cost) }}
"""


def write_small_study(folder: Path, tasks: int = 500) -> Path:
    chance = random.Random(1)
    lines = ["model,strategy,repository,task,solved,cost,extra_cost,turns"]
    for model in "ABCDE":
        for strategy, price in (("full", 1.0), ("masking", 0.6), ("summary", 0.7)):
            for task in range(tasks):
                numbers = f"{chance.random() < 0.4:d},{price * chance.expovariate(2):.4f},0.01,{chance.randint(5, 90)}"
                lines.append(f"{model},{strategy},repository-{task % 12},task-{task},{numbers}")
    folder.mkdir(parents=True)
    for name, text in (("study.yml", STUDY), ("page.md", PAGE), ("results.csv", "\n".join(lines) + "\n")):
        (folder / name).write_text(text, encoding="utf-8")
    return folder
