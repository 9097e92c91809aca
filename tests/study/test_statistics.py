"""The tests and the metrics, against published worked examples."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

from epinsvm.metrics import FROM_COUNTS, Confusion
from epinsvm.study import metrics
from epinsvm.study.analysis import statistics

# Demšar (2006), Table 6: the AUC of four variants of C4.5 on 14 data sets, times 1,000.
# SciPy's tests break the tie on the 13th set as the paper's ranks do.
DEMSAR = (
    pd.DataFrame(
        {
            "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
            "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
            "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
            "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
        }
    )
    / 1000
)


def test_friedman_and_nemenyi():
    ranking = statistics.ranking(DEMSAR)
    assert (ranking["statistic"], ranking["p"]) == pytest.approx((10.2283464567, 0.0167215803))
    assert ranking["critical_difference"] == pytest.approx(1.25, abs=0.005)
    assert ranking["ranks"] == pytest.approx(
        {"C4.5": 3.143, "m": 2, "cf": 2.893, "m+cf": 1.964}, abs=1e-3
    )
    assert ranking["groups"] == [["m+cf", "m", "cf", "C4.5"]]  # Too weak here, as the paper says.


def test_wilcoxon_and_holm():
    (comparison,) = statistics.against_control(DEMSAR[["C4.5", "m"]], "C4.5")
    assert comparison["verdict"] == "better" and comparison["win_tie_loss"] == (10, 2, 2)
    # Darwin's plants, the example in SciPy's manual.
    darwin = np.array([6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75])
    assert statistics.wilcoxon(darwin) == pytest.approx(0.041259765625)
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_the_corrected_interval():
    """From scikit-learn's example "Statistical comparison of models using grid search"."""
    X, y = make_moons(100, noise=0.352, random_state=1)
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    rbf, linear = (
        cross_val_score(SVC(kernel=kernel), X, y, scoring="roc_auc", cv=splits)
        for kernel in ("rbf", "linear")
    )
    interval = statistics.corrected_interval(rbf - linear, 0.1)
    assert interval == pytest.approx((-0.016445, 0.036445), abs=1e-6)


def test_no_verdict_where_the_data_cannot_give_one():
    assert statistics.against_control(DEMSAR[:5], "C4.5")[0]["verdict"] == "too few data sets"
    assert "needs 6 data sets" in statistics.ranking(DEMSAR[:5])["why_not"]
    # Six wins of six give p = 1/32, which Holm's correction for three models lifts above 0.05.
    verdicts = {row["verdict"] for row in statistics.against_control(DEMSAR[:6], "C4.5")}
    assert verdicts == {"significance cannot be reached"}


def test_the_metrics_worked_examples():
    truth, predicted = np.array([1, 5, 4, 3, 2, 5, -3]), np.array([1, 4.5, 3.5, 5, 8, 4.5, 1])
    expected = {
        "mse": 8.107142857,
        "rmse": 2.847304490,
        "mae": 1.928571429,
        "mape": 0.7607142857,
        "smape": 0.5776942356,
    }
    for name, value in (expected | {"r2": 1 - 56.75 / (7 * truth.var())}).items():
        assert metrics.OF_VALUES[name](truth, predicted) == pytest.approx(value)
    truth, predicted = np.array(
        [[1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 0], [1, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0]], bool
    )
    counts = Confusion.of(truth, predicted)
    assert counts == (5, 3, 2, 1)
    assert [FROM_COUNTS[name](counts) for name in ("accuracy", "f1")] == pytest.approx(
        [6 / 11, 2 / 3]
    )
    expected = {
        "precision": 5 / 8,
        "recall": 5 / 7,
        "fbeta": 12.2 / 18.08,
        "balanced_accuracy": 27 / 56,
        "mcc": -1 / 672**0.5,
    }
    for name, value in expected.items():
        assert metrics.of_counts(name, *counts, 1.2) == pytest.approx(value)
