format: 2
title: How often studypress's labels are wrong
description: A seeded simulation runs each of studypress's methods on synthetic data whose truth is known, and counts the false labels, the intervals that miss and the real effects found.
authors: [studypress maintainers]
license: CC-BY-4.0
strict: true
tables:
  evaluations:
    from: corpus/evaluations.csv
    evidence: synthetic
    description: For each scenario and method, how many simulated studies went wrong, and how many found a real effect.
    columns:
      method: New is format 2's default. Old is what the page sets beside it.
      errors: Studies with a false label or an interval that missed. Where a study has several cells, it can count in part.
      found: Studies that found the real effect, or the share of their real differences that they found.
  scenarios:
    sql: |
      select topic, scenario, method as test, trials,
             errors / trials as error_rate, found / trials_with_effect as power, 1 as scenarios,
             error_rate > alpha + 3 * sqrt(alpha * (1 - alpha) / trials) as too_high
      from evaluations
    description: The counts as shares, and whether an error rate is over three standard errors above the nominal one.
  measures:
    sql: |
      select topic, scenario, 'wrong_' || test as measure, error_rate as share from scenarios
      union all select topic, scenario, 'power_' || test, power from scenarios
    description: The same, with a row for each share.
  shortfalls:
    sql: select * from measures where scenario in (select scenario from scenarios where test = 'new' and too_high)
    description: The scenarios in which the new method is wrong more often than the simulation's error explains.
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
  error_rate: {label: Error rate, unit: proportion, digits: 1, better: lower}
  power: {label: Power, unit: proportion, digits: 1, better: higher}
  share: {label: Share of the simulated studies, unit: proportion, digits: 1}
  too_high: {label: scenarios that break the promise, digits: 0}
  scenarios: {label: Scenarios, digits: 0}
  false_rate: {label: False established labels, unit: proportion, digits: 1, better: lower}
  coverage: {label: Coverage, unit: proportion, digits: 1}
  nominal: {label: Nominal rate, unit: proportion, digits: 0}
  confidence: {label: Nominal coverage, unit: proportion, digits: 0}
  bound: {label: Nominal rate plus the simulation's error, unit: proportion, digits: 1}
  trials: {label: Simulated studies, digits: 0}
levels:
  test: {old: Old, new: New}
  measure: {wrong_old: "Wrong, old", wrong_new: "Wrong, new", power_old: "Power, old", power_new: "Power, new"}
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
  wrong: {value: false_rate, table: shares, by: [data, method, units], where: false_rate is not null, where_name: methods that test}
  covers: {value: coverage, table: shares, by: [data, method, units], where: coverage is not null, where_name: methods with an interval}
  worst: {summary: false_rate, stat: max, table: shares, by: [data], where: bounded, where_name: t-based methods}
  wilson: {value: coverage, table: wilson_shares, by: [true_rate, units]}
  size: {value: trials, table: setting}
  nominal: {value: nominal, table: setting}
  confidence: {value: confidence, table: setting}
  bound: {value: bound, table: setting}
  errs: {value: error_rate, table: scenarios, by: [scenario, test]}
  finds: {value: power, table: scenarios, by: [scenario, test]}
  both: {value: share, table: measures, by: [topic, scenario, measure]}
  short: {value: share, table: shortfalls, by: [scenario, measure]}
  over: {summary: too_high, stat: sum, table: scenarios, by: [test, topic]}
  tried: {summary: scenarios, stat: sum, table: scenarios, by: [test]}
reproduce:
  - run: python evaluations.py
    inputs: [evaluations.py, trials.py, cases_of_means.py, cases_of_rankings.py, cases_of_scores.py]
    outputs: [corpus/evaluations.csv]
  - {run: python simulate.py, inputs: [simulate.py], outputs: [corpus/methods.csv, corpus/rates.csv]}
