"""A cold build of a Parquet table of ten million rows, against a hand-written query for the same unit means."""

import sys
from functools import partial
from pathlib import Path

from .small_study import write_small_study
from .timing import Rows, cold_build, medians, new_site, run

WRITE = """
copy (
  select 'model-' || (range % 5) as model, ['full', 'window', 'masking', 'tiered'][1 + range // 5 % 4] as strategy,
         'company-' || (range // 20 % 50) as company, 'item-' || (range // 1000 % 1000) as item,
         (hash(range) % 1000) / 100 as score
  from range(10000000)
) to 'data/study/scores.parquet'
"""
BY_HAND = """
with pairs as (select model, strategy, company, item, avg(score) as score from 'data/study/scores.parquet' group by all)
select model, arm.strategy, company, avg(arm.score), avg(base.score)
from pairs arm join pairs base using (model, company, item)
where base.strategy = 'full' and arm.strategy <> 'full' group by all
"""
STUDY = """\
title: Ten million synthetic rows
tables: {scores: {from: scores.parquet, evidence: synthetic}}
design: {unit: company, pair: [item], arm: strategy, baseline: full, by: [model]}
results: {change: {contrast: score}}
"""


def _query(sql: str) -> list[str]:
    return [sys.executable, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1]).fetchall()", sql]


def measure(scratch: Path) -> Rows:
    small, large = new_site(scratch / "small"), new_site(scratch / "large")
    write_small_study(small / "data/study")
    (study := large / "data/study").mkdir()
    (study / "study.yml").write_text(STUDY, encoding="utf-8")
    (study / "page.md").write_text("{{ figure(change) }}\n", encoding="utf-8")
    run(large, _query(WRITE))
    trials = {
        "a small study": partial(cold_build, small),
        "ten million rows": partial(cold_build, large),
        "the query": partial(run, large, _query(BY_HAND)),
    }
    little, big, query = medians(trials, rounds=3).values()
    ratio = (big.seconds - little.seconds) / query.seconds
    return [
        ("Ten million rows: cold build, less a small study's, ÷ a DuckDB query", ratio, 5.0),
        ("Ten million rows: peak memory in MB", big.megabytes, 2000.0),
    ]
