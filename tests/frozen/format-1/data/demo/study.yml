format: 1
title: A made-up study, frozen in format 1
description: Synthetic data, kept to test that old releases still open.
authors: [Example Lab]
license: CC-BY-4.0
tables:
  scores: {from: corpus/scores.csv, evidence: synthetic}
  people: {from: "private/{site}.csv", publish: false, evidence: synthetic}
  totals: {sql: "select strategy, sum(score) as total from people group by all order by all", publish: true}
design: {table: scores, unit: company, pair: [item], arm: strategy, baseline: full, by: [model]}
metrics:
  score: {label: Score, unit: points, digits: 2, better: higher, margin: 0.25}
results:
  score: {contrast: score}
  level: {summary: score, by: []}
  secret: {contrast: score, table: people, by: []}
  total: {value: total, table: totals, by: []}
files: [notes.txt]
