title: Under the first rules
authors: [Example Lab]
license: CC0-1.0
strict: true
tables:
  runs: {from: runs.csv, evidence: synthetic}
results:
  level: {summary: score}
