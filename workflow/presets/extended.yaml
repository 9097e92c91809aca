# The pinball losses and their relatives, at up to 30% noise, on a coarser grid.
noise_levels: [0, 0.1, 0.2, 0.3]
repeats: 5
models:
  - svm
  - pin
  - epin
  - epin-expm1
  - absolute
  - huber
  - squared
  - insensitive
  - truncated
  - name: Logistic regression  # the log loss
    estimator: sklearn.linear_model.LogisticRegression
    params: {solver: newton-cholesky}
    grid: {alpha: [32, 8, 2, 0.5, 0.125, 0.03125, 0.0078125]}  # 1 / C
  - name: AdaBoost  # the exponential loss
    estimator: sklearn.ensemble.AdaBoostClassifier
    grid: {learning_rate: [0.25, 1]}
grid:
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128]
  gamma: [0.03125, 0.125, 0.5, 2, 8]
  tau: [-1, -0.5, 0, 0.2, 0.5, 1]
metrics: [accuracy, f1, balanced_accuracy, roc_auc]
