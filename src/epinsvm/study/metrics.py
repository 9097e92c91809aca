"""The metrics that the tables can show, from stored counts and decision values."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from sklearn import metrics

from epinsvm.arrays import Floats


def smape(truth: Floats, predicted: Floats) -> float:
    """The symmetric mean absolute percentage error, as a fraction. scikit-learn has none."""
    return float(np.mean(2 * np.abs(predicted - truth) / (np.abs(predicted) + np.abs(truth))))


OF_VALUES: dict[str, Callable[[Floats, Floats], float]] = {
    "roc_auc": metrics.roc_auc_score,
    "pr_auc": metrics.average_precision_score,
    "mae": metrics.mean_absolute_error,
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mape": metrics.mean_absolute_percentage_error,
    "smape": smape,
    "r2": metrics.r2_score,
}


@cache
def of_counts(name: str, tp: int, fp: int, fn: int, tn: int, beta: float) -> float:
    score = {
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "precision": partial(metrics.precision_score, zero_division=0),
        "recall": metrics.recall_score,
        "fbeta": partial(metrics.fbeta_score, beta=beta, zero_division=0),
        "mcc": metrics.matthews_corrcoef,
    }[name]
    return float(score([1, 0, 1, 0], [1, 1, 0, 0], sample_weight=[tp, fp, fn, tn]))
