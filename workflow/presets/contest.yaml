# Every built-in model on the whole suite. The grids were fixed before any accuracy was seen.
title: The contest of SVM losses
datasets: [{name: suite, max_rows: 600}]
source: bundled
noise_levels: [0, 0.15, 0.3]
noise_kind: label
kernels: [rbf]
control: svm
reuse: true

protocol: strict
repeats: 3
folds: 3
test_size: 0.2
seed: 0
scoring: accuracy
search_solver: auto

# Each SVM searches 30 to 48 points, with the same γ and the same range of C.
grid:
  C: [0.25, 2, 16, 128]
  # With features in [0, 1], rows of the suite lie a mean squared distance of 0.24 to 89 apart.
  gamma: [0.03125, 0.25, 2]
  tau: [0.1, 0.5, 1]
  delta: [0.5]
  epsilon: [0.1]
  s: [0.5]

models:
  # A loss without a parameter of its own spends its points on finer steps of C.
  - {name: svm, grid: &fine {C: [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128]}}
  - pin
  - {name: epin, grid: {tau: [-1, 0, 1]}}
  - {name: epin-expm1, grid: {tau: [-0.5, 0.5, 1]}}
  - {name: absolute, grid: *fine}
  - huber
  - {name: squared, grid: *fine}
  - insensitive
  - truncated
  - ramp
  - rescaled-hinge
  - bounded-quantile
  - correntropy
  - roboss
  - wave
  - linex
  - expectile
  - {name: squared-hinge, grid: *fine}
  - {name: logistic, grid: *fine}
  - {name: exponential, grid: *fine}
  - twin
  - ls-twin
  - pin-twin
  - smooth-pin-twin
  - {name: pin-margin-twin, grid: {nu: [0.05, 0.2, 0.5, 0.9]}}  # ν takes the place of C
  - pin-sphere-twin
  - auto
  - name: Logistic regression
    estimator: sklearn.linear_model.LogisticRegression
    params: {max_iter: 5000}
    grid: {alpha: [4, 2, 1, 0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625, 0.0078125]}  # 1 / C
  - name: Random forest
    estimator: sklearn.ensemble.RandomForestClassifier
    grid: {min_samples_leaf: [1, 5]}

metrics: [accuracy, balanced_accuracy]
