# The study's settings. Edit and run again: only what depends on the change is redone.

# Bundled sets by name, or all 45 of them: suite, suite-binary, suite-multiclass. cloud is downloaded.
# A sample:         {name: suite, max_rows: 1000}
# Another UCI set:  {name: banknote, uci_id: 267}
# Your own file:    {name: trial, path: trial.csv, target: outcome, positive: sick, drop: [id]}
# Many files:       {path: keel/*.dat}
datasets: [monks1, monks2, monks3, spect, sonar, ionosphere, haberman, wdbc]
source: bundled  # bundled, uci, or a folder with the original UCI files
uci_server: https://archive.ics.uci.edu
uci_timeout: 30  # seconds of silence before a download is tried again

noise_levels: [0, 0.05, 0.1]  # fractions: 0.05 is 5%
# One kind or a list. Flipped labels: label (at random), class (positive to negative), boundary (near it).
# Disturbed features: feature (all rows, by that share of the variance), outlier (that share of the rows).
noise_kind: label

kernels: [linear, rbf]
# Other losses: absolute huber squared insensitive truncated squared-hinge expectile linex logistic exponential
# Bounded ones: ramp rescaled-hinge bounded-quantile correntropy roboss wave
# Twin SVMs:    twin ls-twin pin-twin smooth-pin-twin pin-margin-twin pin-sphere-twin
# Self-tuning:  auto
# With another grid: {name: ramp, grid: {s: [1, 3]}}
# Your own loss:     {name: Cauchy, formula: mine.cauchy, grid: {width: [0.5, 1]}}
# Any classifier:    {name: Tree, estimator: sklearn.tree.DecisionTreeClassifier, grid: {max_depth: [2, 4, 8]}}
# For one kernel:    {name: twin, kernels: [rbf]}
models: [svm, pin, epin, epin-expm1]
entrants: []  # more models, written as above; the report then sets each against every rival
control: null  # the model that the others are tested against; null is pin, else svm, else the first
title: null  # the report's heading
reuse: false  # true takes a run from the published contest where it is the same, and fits the rest

protocol: strict  # strict: test rows influence nothing; literal: the paper's order of steps
repeats: 10
folds: 5
test_size: 0.2
seed: 0
scoring: accuracy  # the metric that tunes and compares; for imbalanced data, try gmean
search_solver: auto  # cvxpy sends the whole search through cvxpy, which takes days

grid:
  C: [0.0078125, 0.015625, 0.03125, 0.0625, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128]
  gamma: [0.0078125, 0.03125, 0.125, 0.5, 2, 8, 32]
  # The two Epin models take every τ; pin, huber, insensitive and truncated those from 0 up.
  tau: [-1, -0.9, -0.8, -0.7, -0.6, -0.5, -0.4, -0.3, -0.2, -0.1, 0,
        0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  delta: [0.5]  # huber
  epsilon: [0.1]  # insensitive
  s: [0.5]  # truncated

# The tables' columns. Also: balanced_accuracy gmean precision recall fbeta mcc roc_auc pr_auc confusion
# and, of the decision values against the labels ±1: mae mse rmse mape smape r2.
metrics: [accuracy, f1]
fbeta: 2  # the β of the metric fbeta
