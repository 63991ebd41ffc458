format: 1
title: How often studypress's labels are wrong
description: A seeded simulation runs each of studypress's methods on synthetic data whose truth is known, and counts the false labels and the intervals that miss.
authors: [studypress maintainers]
license: CC-BY-4.0
strict: true
tables:
  trials:
    from: corpus/methods.csv
    totals: keep  # "Mean" names a method
    evidence: synthetic
    description: For each method, shape of data and number of units, how many simulated studies went wrong.
    columns:
      bounded: Whether the method is t-based, and so must keep to its nominal rate on normal data.
      false_labels: Studies that were given an established label that was untrue.
      covered: Studies whose interval held the true value.
  rates:
    from: corpus/rates.csv
    evidence: synthetic
    description: How often Wilson's interval held a known rate of success.
  shares:
    sql: |
      select method, data, units, bounded, alpha, trials,
             false_labels / trials as false_rate, covered / trials as coverage
      from trials
    description: The counts as shares of the simulated studies.
  wilson_shares:
    sql: select true_rate, units, covered / trials as coverage from rates
    description: The counts for Wilson's interval as shares.
  setting:
    # Three standard errors, so that chance alone seldom breaks the bound in any of the many cells that are held to it.
    sql: |
      select distinct trials, alpha as nominal, 1 - alpha as confidence,
             alpha + 3 * sqrt(alpha * (1 - alpha) / trials) as bound
      from trials
    description: The size of the simulation, and the highest rate that its own error explains.
metrics:
  false_rate: {label: False established labels, unit: proportion, digits: 1, better: lower}
  coverage: {label: Coverage, unit: proportion, digits: 1}
  nominal: {label: Nominal rate, unit: proportion, digits: 0}
  confidence: {label: Nominal coverage, unit: proportion, digits: 0}
  bound: {label: Nominal rate plus the simulation's error, unit: proportion, digits: 1}
  trials: {label: Simulated studies, digits: 0}
levels:
  data: [normal, skewed, unbalanced]
  method:
    - Paired t
    - Percent
    - By pair
    - By pair, percent
    - Welch
    - Welch, percent
    - Bootstrap
    - Bootstrap, percent
    - Equivalence
    - Equivalence, percent
    - Correlation
    - Grid, unadjusted
    - Grid, Holm
    - Grid, Benjamini-Hochberg
    - Mean
  units: {4: 4 units, 12: 12 units, 30: 30 units}
  true_rate: {0.05: One in twenty, 0.2: One in five, 0.5: One in two}
results:
  wrong: {value: false_rate, table: shares, by: [data, method, units], where: false_rate is not null}
  covers: {value: coverage, table: shares, by: [data, method, units], where: coverage is not null}
  worst: {summary: false_rate, stat: max, table: shares, by: [data], where: bounded}
  wilson: {value: coverage, table: wilson_shares, by: [true_rate, units]}
  size: {value: trials, table: setting}
  nominal: {value: nominal, table: setting}
  confidence: {value: confidence, table: setting}
  bound: {value: bound, table: setting}
reproduce:
  - {run: python simulate.py, inputs: [simulate.py], outputs: ["corpus/*.csv"]}
