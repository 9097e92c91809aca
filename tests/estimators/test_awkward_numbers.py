"""Offsets, far-apart clusters, huge cells and tiny features. Any warning fails a test."""

import numpy as np
import pandas as pd
import pytest
from in_process import cell
from samples import pinball_objective
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel

from epinsvm import SVC, HuberPinSVC, PathSearchCV, PinSVC, TruncatedPinSVC
from epinsvm.study.data.get import load
from epinsvm.study.data.prepare import prepare
from epinsvm.study.data.source import Source


def table(rows=1000):
    random = np.random.RandomState(0)
    X = random.randn(rows, 3)
    return X, X[:, 0] + 0.3 * random.randn(rows) > 0


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("rows", [300, 1000])
@pytest.mark.parametrize("offset", [1e7, 1.7e9, -1e12])
def test_an_offset_changes_only_a_linear_models_intercept(offset, rows, form):
    X, y = table(rows)
    moved = X + np.array([offset, 0, 0])
    X = moved - np.array([offset, 0, 0])
    near, far = (SVC(kernel="linear", tol=1e-7).fit(each, y) for each in (X, form(moved)))
    assert far.decision_function(form(moved)) == pytest.approx(near.decision_function(X), abs=1e-5)
    assert far.objective_ == pytest.approx(near.objective_)
    assert far.intercept_ == pytest.approx(near.intercept_ - offset * near.coef_[0, 0], rel=1e-5)
    searches = [PathSearchCV(far, {"C": [0.01, 1]}).fit(each, y) for each in (X, form(moved))]
    assert searches[0].best_score_ == searches[1].best_score_ > 0.88


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("where", "size"), [(np.s_[::2, 1], 1.7e9), (np.s_[5, 1], 1e11), (np.s_[:, 1], 1.7e9)]
)
def test_far_rows_give_libsvms_gaussian_model(where, size, form):
    X, y = table(400)
    near = X.copy()
    X[where] += size
    near[where] = (
        X[where] - size + 100
    )  # As far as the kernel can tell, and within libsvm's digits.
    expected = svm.SVC(gamma=0.3, tol=1e-6).fit(near, y).decision_function(near)
    model = SVC(gamma=0.3, tol=1e-6).fit(form(X), y)
    for given in (X, sparse.csr_array(X)):
        assert model.decision_function(given) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("rows", [200, 3000])
@pytest.mark.parametrize(("where", "factor"), [(np.s_[:, 1], 1e7), (np.s_[5, 1], 1e11)])
def test_a_long_column_or_a_huge_cell_is_solved_by_a_linear_model(rows, where, factor):
    X, y = table(rows)
    without = PinSVC(kernel="linear", tol=1e-8).fit(X[:, [0, 2]], y)
    X[where] *= factor
    model = PinSVC(kernel="linear").fit(X, y)
    u = 1 - (2 * y - 1) * model.decision_function(X)
    objective = (model.coef_**2).sum() / 2 + np.maximum(u, -0.5 * u).sum()
    assert model.objective_ == pytest.approx(objective) and model.dual_gap_ < 1e-4 * objective
    assert objective <= without.objective_ * (1 + 1e-4)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("per_class", [100, 400])
def test_tiny_features_keep_their_decision_values(kernel, per_class):
    X, y = table()
    rows = np.append(np.flatnonzero(y)[:per_class], np.flatnonzero(~y)[:per_class])
    X, y = X[rows], y[rows]
    # Every row falls short of the margin, so the model is the difference of the classes' sums.
    along = X @ (X.T @ (2 * y - 1))
    expected = along > (along[y].max() + along[~y].min()) / 2
    model = SVC(kernel=kernel, gamma=0.3).fit(X * 1e-6, y)
    assert (model.predict(X * 1e-6) == expected).mean() > 0.99 and (expected == y).mean() > 0.8


@pytest.mark.parametrize(
    ("options", "factor", "problem"),
    [
        ({}, 1e200, "overflow"),
        ({"kernel": "linear"}, 1e200, "overflow"),
        ({"kernel": "poly", "gamma": 1}, 1e60, "overflow"),
        ({"kernel": "linear"}, 1e-12, "too little"),
        ({"gamma": 1}, 1e-12, "too little"),
    ],
)
def test_what_float64_cannot_hold_names_its_column(options, factor, problem):
    X, y = table(50)
    frame = pd.DataFrame(X * factor * [0.01, 1, 0.01], columns=["a", "b", "c"])
    for given, name in [(frame, "'b'"), (sparse.csr_array(frame), "1")]:
        with pytest.raises(ValueError, match=f"Column {name} .*{problem}"):
            HuberPinSVC(**options).fit(given, y)


def test_a_kernel_that_is_not_semidefinite_gets_no_certificate():
    X, y = table(1200)
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        assert np.isnan(SVC(kernel="precomputed").fit(sigmoid_kernel(X[:200]), y[:200]).dual_gap_)
    K = rbf_kernel(X)
    assert SVC(kernel="precomputed").fit(K[:200, :200], y[:200]).dual_gap_ < 0.1
    assert np.isnan(SVC(kernel="precomputed").fit(K, y).dual_gap_)  # Too large to test in passing.
    assert SVC(kernel="precomputed", tol=1e-6).fit(K, y).dual_gap_ < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_a_tight_tol_at_a_large_c_is_reached(seed):
    random = np.random.RandomState(seed)
    X = random.randn(800, 100)
    y = np.where(X[:, 0] + 0.5 * random.randn(800) > 0, 1, -1)
    loose, tight = (PinSVC(128, 0, kernel="linear", tol=tol).fit(X, y) for tol in (1e-3, 1e-8))
    assert tight.objective_ <= loose.objective_ * (1 + 1e-9) and tight.score(X, y) > 0.85
    assert tight.dual_gap_ < 1e-6 * tight.objective_
    assert TruncatedPinSVC(128, kernel="linear", tol=1e-8).fit(X, y).score(X, y) > 0.85


@pytest.mark.parametrize(("kernel", "steps"), [("linear", 8), ("rbf", 2500), ("rbf", 3)])
def test_a_fit_that_stops_short_is_no_worse_than_a_looser_one(kernel, steps):
    X, y = table()
    y, options = 2 * y - 1, {"C": 30, "kernel": kernel, "gamma": 0.3, "max_iter": steps}
    with pytest.warns(ConvergenceWarning):
        tight, loose = (PinSVC(tol=tol, **options).fit(X, y) for tol in (1e-13, 1e-3))
    assert tight.objective_ <= min(loose.objective_ * (1 + 1e-6), 30 * len(y))
    if kernel == "rbf":
        assert tight.objective_ == pytest.approx(pinball_objective(tight, X, y, 0.5), rel=1e-5)


def test_a_smooth_hinge_on_six_rows_has_a_model():
    for seed in range(50, 80):
        model = HuberPinSVC(tau=0).fit(np.random.RandomState(seed).randn(6, 2), [0, 1] * 3)
        assert 0 <= model.dual_gap_ + 1e-12 < 1e-3


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_read_only_sparse_matrix_with_unsorted_indices(kernel):
    X, y = table(100)
    parts = X[:, ::-1].ravel(), np.tile(np.int32([2, 1, 0]), 100), np.arange(0, 301, 3, dtype="i4")
    matrix = sparse.csr_array(parts)
    for part in (matrix.data, matrix.indices, matrix.indptr):
        part.flags.writeable = False
    dense, model = (SVC(kernel=kernel, tol=1e-8).fit(each, y) for each in (X, matrix))
    assert model.decision_function(matrix) == pytest.approx(dense.decision_function(X), abs=1e-6)


@pytest.mark.parametrize(("noise", "repeat", "tau"), [(0, 0, 0.5), (0.15, 0, 1), (0.15, 1, 1)])
def test_pivots_that_cycle_among_repeated_rows_start_again(noise, repeat, tau):
    rows = load(Source(name="mammographic", source="bundled", max_rows=600))
    X, y = prepare(rows, cell(dataset="mammographic", noise=noise, repeat=repeat))[:2]
    model, exact = (PinSVC(tau=tau, C=128, gamma=8, tol=tol).fit(X, y) for tol in (1e-3, 1e-8))
    assert model.objective_ == pytest.approx(exact.objective_, rel=1e-4)
