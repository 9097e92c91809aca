# The study's settings. Edit and run again: only what depends on the change is redone.

# Bundled: monks1 monks2 monks3 spect sonar ionosphere haberman wdbc. Downloaded: cloud spambase magic.
# Another UCI set:  {name: banknote, uci_id: 267}
# Your own file:    {name: trial, path: trial.csv, target: outcome, positive: sick, drop: [id]}
datasets:
  - haberman
  - {name: My trial, path: trial.csv, target: outcome, positive: sick, drop: [visit], categorical: [site], decimal: ","}
source: bundled  # bundled, uci, or a folder with the original UCI files
uci_server: https://archive.ics.uci.edu
uci_timeout: 30  # seconds of silence before a download is tried again

noise_levels: [0.1]  # fractions: 0.05 is 5%
noise_kind: label  # label: flip that share of the labels; feature: add that share of the variance

kernels: [linear, rbf]
# Also: absolute huber squared insensitive truncated. Any scikit-learn classifier can enter as
# {name: Tree, estimator: sklearn.tree.DecisionTreeClassifier, grid: {max_depth: [2, 4, 8]}}
models:
  - svm
  - pin
  - epin-expm1
  - huber
  - insensitive
  - squared
  - {name: Weighted, estimator: epinsvm.EpinSVC, params: {class_weight: balanced}, grid: {tau: [-1, 1]}}
  - {name: Tree, estimator: sklearn.tree.DecisionTreeClassifier, grid: {max_depth: [2, null]}}

protocol: strict  # strict: test rows influence nothing; literal: the paper's order of steps
repeats: 2
folds: 3
test_size: 0.2
seed: 7
search_solver: auto  # cvxpy sends the whole search through cvxpy, which takes days

grid:
  C: [0.5, 8]
  gamma: [0.5, 2]
  # The two Epin models take every τ; the others take those that are not negative.
  tau: [-0.2, 0, 0.5, 1]
  delta: [0.5]  # huber
  epsilon: [0.1]  # insensitive
  s: [0.5]  # truncated

# The tables' columns. Also: balanced_accuracy precision recall fbeta mcc roc_auc pr_auc confusion
# and, of the decision values against the labels ±1: mae mse rmse mape smape r2.
metrics: [accuracy, f1, mcc, fbeta, roc_auc, smape, confusion]
fbeta: 2  # the β of the metric fbeta
