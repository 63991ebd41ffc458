format: 2
title: A made-up study, frozen in format 2
description: Synthetic data, kept to test that old releases still open.
authors: [Example Lab]
license: CC-BY-4.0
tables:
  runs: {from: corpus/runs.csv, evidence: synthetic}
  lengths: {from: corpus/lengths.csv, evidence: synthetic}
  votes: {from: corpus/votes.csv, evidence: synthetic}
  marks: {from: corpus/marks.csv, evidence: synthetic}
  outside: {from: corpus/outside.csv, evidence: synthetic}
design: {table: runs, unit: repo, pair: [task], arm: model}
metrics:
  passed: {label: Pass rate, unit: proportion, better: higher}
  cost: {label: Cost, unit: $, digits: 2, better: lower}
  correct: {label: Right answers, unit: proportion, better: higher}
results:
  board: {summary: passed, compare: model, weight: pair, empty: 0}
  price: {summary: cost, compare: model}
  change: {contrast: passed, baseline: birch, margin: 0.1}
  saving: {contrast: cost, baseline: ash, scale: percent, where: run = 1, where_name: the first run}
  apart: {contrast: passed, baseline: birch, method: welch}
  some: {summary: passed, pass_at: [1, 2], empty: 0}
  every: {summary: passed, pass_all: 2, empty: 0}
  trusted: {summary: passed, gold: checked, unit: [task, run], pair: [], empty: 0}
  fade: {trend: correct, x: length, log: true, table: lengths, unit: question, pair: [], arm: null}
  liked: {rating: winner, sides: [left, right], table: votes, unit: voter, pair: [], arm: null}
  judges: {agreement: mark, rater: judge, table: marks, unit: item, pair: [], arm: null, against: 0}
  odds: {value: odds, low: low, high: high, against: 1, table: outside, unit: null, pair: [], arm: null}
