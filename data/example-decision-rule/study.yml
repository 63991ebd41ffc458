format: 2
title: "Example: a rule fixed before the runs"
description: A worked example on synthetic data. With too few runs for a test, a decision rule shows each condition as met or not.
authors: [studypress maintainers]
license: CC-BY-4.0
strict: true
tables:
  runs: {from: corpus/runs.csv, evidence: synthetic}
design: {arm: design, baseline: single}
metrics:
  peak: {label: Peak context, unit: tokens, digits: 0, better: lower}
  billed: {label: Billed tokens, unit: tokens, digits: 0, better: lower}
levels:
  design: {single: One context, worker: Separate worker, capped: Worker with a cap}
results:
  lean:
    gate: peak
    require:
      it misses no source: sources_missed = 0
      it passes its checks: checks_passed
  billed: {summary: billed, stat: median}
reproduce:
  - {run: python make.py, inputs: [make.py], outputs: ["corpus/*.csv"]}
