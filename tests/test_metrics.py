"""The metrics, against worked examples and scikit-learn."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import gmean
from sklearn import metrics

from epinsvm.metrics import METRICS, fbeta


def test_the_errors_worked_example():
    truth, predicted = np.array([1, 5, 4, 3, 2, 5, -3]), np.array([1, 4.5, 3.5, 5, 8, 4.5, 1])
    expected = {"mse": 8.107142857, "rmse": 2.847304490, "mae": 1.928571429}
    expected |= {"mape": 0.7607142857, "smape": 0.5776942356, "r2": 1 - 56.75 / (7 * truth.var())}
    for name, value in expected.items():
        assert METRICS[name].of_values(truth, predicted) == pytest.approx(value)


def test_the_counts_worked_example():
    truth = np.array([1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 0])
    predicted = np.array([1, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0])
    expected = {"tp": 5, "fp": 3, "fn": 2, "tn": 1, "accuracy": 6 / 11, "f1": 2 / 3}
    expected |= {"precision": 5 / 8, "recall": 5 / 7, "fbeta": 12.2 / 18.08}
    expected |= {"balanced_accuracy": 27 / 56, "mcc": -1 / 672**0.5, "gmean": (5 / 28) ** 0.5}
    known = METRICS | {"fbeta": fbeta(1.2)}
    for name, value in expected.items():
        assert known[name].score(truth, predicted, None, 2) == pytest.approx(value)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_many_models_at_once_get_scikit_learns_scores(n_classes):
    random = np.random.RandomState(0)
    truth, predicted = np.arange(40) % n_classes, random.randint(n_classes, size=(6, 40))
    predicted[0], values = 0, random.randn(6, 40).round(1)
    options = {"average": "binary" if n_classes == 2 else "macro", "zero_division": 0}
    references = {
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "precision": partial(metrics.precision_score, **options),
        "recall": partial(metrics.recall_score, **options),
        "f1": partial(metrics.f1_score, **options),
        "f1_macro": partial(metrics.f1_score, average="macro"),
        "fbeta": partial(metrics.fbeta_score, beta=2, **options),
        "mcc": metrics.matthews_corrcoef,
    }
    if n_classes == 2:
        references |= {"roc_auc": metrics.roc_auc_score, "pr_auc": metrics.average_precision_score}
    for name, reference in references.items():
        expected = [reference(truth, row) for row in (values if "auc" in name else predicted)]
        assert METRICS[name].score(truth, predicted, values, n_classes) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_averages_over_many_classes_leave_out_those_that_are_absent():
    random = np.random.RandomState(0)
    truth, values = np.arange(40) % 3, random.randn(40, 5) - [0, 0, 0, 1, 99]
    predicted, present = values.argmax(axis=1), np.eye(3)[truth]
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "gmean": gmean(metrics.recall_score(truth, predicted, labels=[0, 1, 2], average=None)),
        "f1": metrics.f1_score(truth, predicted, average="macro"),
        "roc_auc": metrics.roc_auc_score(present, values[:, :3]),
        "pr_auc": metrics.average_precision_score(present, values[:, :3]),
        "mse": np.nan,
        "tp": np.nan,
    }
    found = {name: float(METRICS[name].score(truth, predicted, values, 5)) for name in expected}
    assert found == pytest.approx(expected, nan_ok=True)
