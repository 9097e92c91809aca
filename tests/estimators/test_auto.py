"""AutoSVC, checked through what it predicts."""

import pickle

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import svm
from sklearn.datasets import load_wine, make_blobs, make_classification
from sklearn.metrics import average_precision_score, balanced_accuracy_score, f1_score
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.utils.estimator_checks import check_estimator

from epinsvm import AutoSVC
from epinsvm.estimators.auto import blend, narrowing
from epinsvm.estimators.auto.views import STEPPED, Views


def noisy_blobs(rows, classes=2, share=0.2, seed=0):
    X, truth = make_blobs(rows, 3, centers=6 * np.eye(3)[np.arange(classes) % 3], random_state=seed)
    random = np.random.RandomState(seed)
    flipped = random.rand(rows) < share
    return X, (truth + flipped * random.randint(1, classes, rows)) % classes, truth


def test_every_check_of_scikit_learn_passes():
    check_estimator(AutoSVC(cv=2), on_skip=None)


@pytest.mark.parametrize("classes", [2, 3])
def test_it_sees_through_wrong_labels_and_names_them(classes):
    X, y, truth = noisy_blobs(600, classes)
    model = AutoSVC().fit(X[:300], y[:300])
    proba, values = model.predict_proba(X[300:]), model.decision_function(X[300:])
    assert model.score(X[300:], truth[300:]) > 0.98
    assert average_precision_score((y != truth)[:300], -model.label_quality_) > 0.98
    assert proba.max(axis=1).mean() == pytest.approx(0.8, abs=0.06)
    assert np.allclose(proba.sum(axis=1), 1) and proba.min() > 0
    by_values = values > 0 if classes == 2 else values.argmax(axis=1)
    assert np.array_equal(model.predict(X[300:]), by_values)
    assert np.array_equal(proba.argmax(axis=1), by_values)


def test_the_blend_is_of_the_models_that_libsvm_fits():
    X, y = load_wine(return_X_y=True)
    model = AutoSVC().fit(X[::2], y[::2])
    views = Views.of(X[::2], np.ones(89))
    expected = model.floor_
    members = model.view_, model.gamma_, model.C_, model.sharpness_, model.weights_
    for view, gamma, C, sharpness, weight in zip(*members, strict=True):
        rows = views.seen(views.smooth(X), view)
        peer = svm.SVC(C=C, gamma=gamma, tol=1e-9, decision_function_shape="ovo")
        ab, ac, bc = peer.fit(rows[::2], y[::2]).decision_function(rows[1::2]).T
        margins = np.min([[ab, ac], [-ab, bc], [-ac, -bc]], axis=1).T
        expected = expected + weight * softmax(sharpness * margins, axis=1)
    assert np.allclose(model.predict_proba(X[1::2]), expected, atol=1e-4)
    assert 1 <= len(set(zip(model.view_, model.gamma_, strict=True))) <= 4


@pytest.mark.parametrize("seed", range(3))
def test_the_weights_are_the_best_on_the_simplex(seed):
    errors = np.random.RandomState(seed).randn(30, 12) + 0.5
    weights = cp.Variable(12, nonneg=True)
    cp.Problem(cp.Minimize(cp.sum_squares(errors @ weights)), [cp.sum(weights) == 1]).solve()
    assert np.allclose(blend._least_on_simplex(errors.T @ errors), weights.value, atol=1e-4)


def test_squared_distances_in_the_stepped_view_add_up_along_each_column():
    X = np.random.RandomState(0).randint(0, 5, (40, 3)) ** 2.0
    views = Views.of(X, np.ones(40))
    smooth = views.smooth(X)
    stepped = views.seen(smooth, STEPPED)
    assert np.allclose(cdist(stepped, stepped, "sqeuclidean"), cdist(smooth, smooth, "cityblock"))


def test_units_offsets_and_a_huge_cell_do_no_harm():
    X, y, truth = noisy_blobs(90)
    units = X * [1e-9, 1e7, 1] + [0, 0, 1e5]
    expected = AutoSVC().fit(X, y).predict_proba(X)
    assert np.allclose(AutoSVC().fit(units, y).predict_proba(units), expected, atol=1e-5)
    X[0, :2] = 1e30
    assert AutoSVC().fit(X, y).score(X[1:], truth[1:]) > 0.95


def test_only_the_ratios_of_the_weights_count_and_a_zero_removes_a_row():
    X, y, truth = noisy_blobs(90, share=0.45)
    weights = 1.0 * (y == truth)
    small, large = (AutoSVC().fit(X, y, factor * weights) for factor in (1e-6, 1e6))
    assert np.allclose(small.predict_proba(X), large.predict_proba(X), atol=1e-6)
    assert small.score(X, truth) == 1 and np.array_equal(small.label_quality_ > 0.5, y == truth)


def test_a_row_has_no_say_in_its_own_quality_and_nor_has_its_group():
    random = np.random.RandomState(0)
    X, y = random.randn(60, 5).repeat(3, axis=0), random.randint(2, size=60).repeat(3)
    assert AutoSVC().fit(X, y).label_quality_.mean() > 0.9  # Its copies give it away.
    assert AutoSVC().fit(X, y, groups=np.arange(180) // 3).label_quality_.mean() < 0.6


def test_without_a_pattern_it_answers_with_the_shares_of_the_classes():
    model = AutoSVC().fit(np.ones((50, 2)), ["a"] * 10 + ["b"] * 40)
    assert np.allclose(model.predict_proba([[1, 1], [0, 7]]), [0.2, 0.8], atol=0.01)


def test_classes_of_one_row_or_no_weight():
    X, y, _ = noisy_blobs(60, share=0)
    y[:2] = 5, 7
    model = AutoSVC().fit(X, y, sample_weight=y != 7)
    assert model.classes_.tolist() == [0, 1, 5] and model.score(X[2:], y[2:]) == 1
    assert model.label_quality_[1] == 0 and model.label_quality_.argsort()[1] == 0


@pytest.mark.parametrize(
    "scoring, metric", [("balanced_accuracy", balanced_accuracy_score), ("f1", f1_score)]
)
def test_scoring_finds_the_rare_class(scoring, metric):
    random = np.random.RandomState(0)
    y = 1 * (random.rand(5400) < 0.07)
    X = random.randn(5400, 2) + y[:, None] * 0.8
    plain, tuned = (AutoSVC(name, cv=3).fit(X[:400], y[:400]) for name in ("accuracy", scoring))
    before, after = (metric(y[400:], model.predict(X[400:])) for model in (plain, tuned))
    best = max(metric(y[400:], X[400:].sum(axis=1) > cut) for cut in np.linspace(0, 3, 13))
    assert before + 0.1 < after and after > best - 0.06


def test_large_data_gets_a_narrower_grid_and_a_score_for_every_row(monkeypatch):
    monkeypatch.setattr(narrowing, "_WHOLE_GRID_ROWS", 150)
    monkeypatch.setattr(narrowing, "_SHORTLIST_ROWS", 300)
    X, y, truth = noisy_blobs(700, 3)
    model = AutoSVC().fit(X, y, groups=np.arange(700) // 2)
    assert len(model.C_) <= narrowing._FINALISTS and model.score(X, truth) > 0.98
    assert average_precision_score(y != truth, -model.label_quality_) > 0.98


def test_a_sample_keeps_a_rare_heavy_class_at_its_share_of_the_weight():
    weights = np.where(np.arange(50_000) < 100, 499.0, 1)
    rows, kept = narrowing._drawn(weights, 2000, np.random.RandomState(0))
    assert (rows < 100).sum() == 100 and kept[:100].sum() == pytest.approx(1000, rel=0.05)


def test_a_fit_repeats_and_survives_pickling():
    X, y = make_classification(120, 4, random_state=0)
    X = pd.DataFrame(X, columns=list("abcd"))
    first, second = (AutoSVC(cv=KFold(3)).fit(X, y) for _ in range(2))
    assert np.array_equal(
        first.predict_proba(X), pickle.loads(pickle.dumps(second)).predict_proba(X)
    )


@pytest.mark.parametrize(
    "params, fit, message",
    [
        ({"scoring": "mse"}, {}, "scoring must be one of accuracy, balanced_accuracy"),
        ({"cv": ShuffleSplit(3, random_state=0)}, {}, "exactly once"),
        ({"cv": 1}, {}, "n_splits=2 or more"),
        ({"cache_size": 0}, {}, "cache_size"),
        ({}, {"groups": [0] * 30}, "one group"),
        ({}, {"groups": [0, 1]}, "inconsistent numbers"),
    ],
)
def test_bad_input_is_named(params, fit, message):
    with pytest.raises(ValueError, match=message):
        AutoSVC(**params).fit(*noisy_blobs(30)[:2], **fit)
