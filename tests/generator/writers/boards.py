"""A study with a leaderboard whose tiers and ties can be worked out by eye."""

from itertools import product

from tests.generator.writers.sample import as_csv

STUDY = """\
format: 2
title: A board
authors: [Example Lab]
license: CC-BY-4.0
tables:
  runs: {from: runs.csv}
  lengths: {from: lengths.csv}
  votes: {from: votes.csv}
design: {table: runs, unit: task, arm: model, by: [split]}
metrics:
  ok: {label: Accuracy, unit: proportion, better: higher}
  cost: {label: Cost, unit: $, digits: 2, better: lower}
results:
  board: {summary: ok, compare: model, method: t}
  price: {summary: cost, compare: model, method: t}
  overall: {summary: ok, compare: model, method: t, by: []}
  half: {summary: ok, against: 0.5}
  spent: {summary: cost}
  judged: {summary: ok, gold: truth, compare: model}
  gain: {contrast: ok, baseline: oak, compare: model, method: t}
  decay: {trend: ok, x: length, log: true, table: lengths, compare: model, method: t}
  some: {summary: ok, table: lengths, pass_at: [1, 2, 3], arm: null, where: "model = 'ash'"}
  every: {summary: ok, table: lengths, pass_all: [1, 2, 3], arm: null, where: "model = 'ash'"}
  arena: {rating: winner, sides: [a, b], table: votes, unit: voter}
"""
# Each solves the first so many tasks, so a pair differs on as many tasks as their counts do. By a t-test with Holm's
# adjustment 4 tasks are too few and 8 are enough: ash beats cedar, birch is told from neither, and oak loses to all.
SOLVED = {"birch": 52, "oak": 10, "ash": 56, "cedar": 48}
COST = {"ash": 10, "birch": 0.1, "cedar": 20, "oak": 1}
TASKS = 60


def files(solved=SOLVED):
    runs = [
        [model, "xy"[t % 2], t, int(t < count), COST.get(model, 2) * (1 + t % 5 / 10), int(t < count) if t % 3 else ""]
        for (model, count), t in product(solved.items(), range(TASKS))
    ]
    lengths = [
        [model, "xy"[t % 2], t, 1000 * 2**step, int(t < count - 4 * step)]
        for (model, count), t, step in product(solved.items(), range(TASKS), range(3))
    ]
    votes = [
        [voter, "xy"[voter % 2], a, b, a if (7 * voter + len(b)) % 20 < 20 * solved[a] / (solved[a] + solved[b]) else b]
        for voter, a, b in product(range(40), solved, solved)
        if a < b
    ]
    return {
        "runs.csv": as_csv("model split task ok cost truth", runs),
        "lengths.csv": as_csv("model split task length ok", lengths),
        "votes.csv": as_csv("voter split a b winner", votes),
    }
