"""The score to expect, and the test against guessing."""

import os

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest
from sklearn import metrics

from epinsvm.practice import estimate
from epinsvm.practice.model import Classifier
from epinsvm.study.data.dataset import Dataset

LONG = bool(os.environ.get("EPINSVM_LONG"))


def drawn(seed, rows=100, signal=0.0, share=0.5, copies=1):
    random = np.random.RandomState(seed)
    y = (random.rand(rows) < share).astype(np.intp)
    X, groups = random.randn(rows, 3) + signal * y[:, None], np.repeat(np.arange(rows), copies)
    return Dataset(X[groups], y[groups], np.zeros(3, bool), groups if copies > 1 else None)


def nearest(rows):
    """It remembers every label, so any leak shows."""
    return lambda X: np.eye(2)[rows.y[cdist(X, rows.X).argmin(axis=1)]]


@pytest.mark.parametrize(
    ("scoring", "shape"), [("accuracy", {}), ("accuracy", {"copies": 3}), ("f1", {"share": 0.2})]
)
def test_chance_is_seldom_taken_for_skill(scoring, shape):
    def auto(rows):
        return Classifier.fit(rows, 2, scoring, 0).probabilities

    seeds, fit = (range(100), auto) if LONG else (range(12), nearest)
    scored = (estimate.cross_validated(drawn(seed, **shape), fit, 0) for seed in seeds)
    assert sum(estimate.beats_guessing(each, scoring, 0) for each in scored) <= 1 + 0.04 * len(
        seeds
    )
    skilled = estimate.cross_validated(drawn(0, signal=2, **shape), fit, 0)
    assert estimate.beats_guessing(skilled, scoring, 0)


def test_a_tiny_class_does_not_hide_a_clear_lead():
    y = np.repeat([0, 1, 2], [20, 20, 2])
    rows = Dataset(np.zeros((42, 1)), y, np.zeros(1, bool))
    probabilities = np.array([[0.5, 0.1, 0.4], [0.1, 0.5, 0.4], [0.7, 0.3, 0]])[y]
    assert estimate.beats_guessing(estimate.Scored.of(rows, probabilities, folds=5), "roc_auc", 0)


def test_the_scores_are_scikit_learns_and_the_interval_scipys():
    scored = estimate.cross_validated(drawn(0, 400, signal=1, share=0.3), nearest, 0)
    predicted, accuracy = scored.probabilities.argmax(axis=1), estimate.score(scored, "accuracy", 0)
    interval = binomtest((predicted == scored.y).sum(), 400).proportion_ci(method="wilson")
    expected = metrics.accuracy_score(scored.y, predicted), *interval, 1 - scored.y.mean()
    assert accuracy == pytest.approx(expected, abs=5e-4)
    for name, theirs in [("f1", metrics.f1_score), ("roc_auc", metrics.roc_auc_score)]:
        found = estimate.score(scored, name, 0)
        assert found.low < found.value == pytest.approx(theirs(scored.y, predicted))
        assert found.guessing == theirs(scored.y, 0 * predicted)


def test_copies_in_a_group_do_not_narrow_the_interval():
    single, copied = drawn(0, signal=1), drawn(0, signal=1, copies=5)
    fit = nearest(drawn(1, signal=1))
    one, other = (estimate.Scored.of(rows, fit(rows.X)) for rows in (single, copied))
    assert estimate.score(one, "accuracy", 0) == pytest.approx(estimate.score(other, "accuracy", 0))


@pytest.mark.parametrize(("rows", "fits"), [(2000, 5), (5000, 2), (10_000, 1)])
def test_large_data_need_fewer_fits(rows, fits):
    sizes = []

    def fit(training):
        sizes.append(len(training.y))
        return lambda X: np.ones((len(X), 2))

    assert len(estimate.cross_validated(drawn(0, rows), fit, 0).y) == 2000
    assert sizes == [0.8 * rows] * fits
