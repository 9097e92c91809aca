"""What a scikit-learn user expects of a classifier, also on awkward input."""

import os
import pickle
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from samples import bundled, noisy
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import epinsvm
from epinsvm import EpinSVC, PathSearchCV, PinSVC, UnboundedError

ESTIMATORS = [
    getattr(epinsvm, name)
    for name in epinsvm.__all__
    if name.endswith("SVC") and name not in ("MarginSVC", "AutoSVC")
]
if not os.environ.get("EPINSVM_LONG"):  # The others differ from one of these only in their loss.
    _ONE_EACH = {"bounded": "RampSVC", "convex": "LogisticSVC", "twin": "PinSphereTwinSVC"}
    ESTIMATORS = [
        kind
        for kind in ESTIMATORS
        if _ONE_EACH.get(kind.__module__.rpartition(".")[2], kind.__name__) == kind.__name__
    ]


@pytest.mark.parametrize(
    "estimator",
    [*(kind() for kind in ESTIMATORS), PinSVC(kernel="linear"), PinSVC(kernel="precomputed")],
    ids=repr,
)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {each["check_name"] for each in results if each["status"] == "failed"}
    # These two compare to seven digits. SVC fails them at any tol; we pass them at a tight one.
    assert failed <= {
        f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")
    }


def test_a_tight_fit_passes_every_check():
    check_estimator(PinSVC(tol=1e-11), on_skip=None)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("C", [1e-9, 1e-4, 1e6, 1e9])
def test_an_extreme_c_is_optimal_or_warned_of(kernel, C):
    X, y = noisy()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = PinSVC(C, kernel=kernel, gamma=0.2, tol=1e-6).fit(X, y)
    if caught:
        assert C > 1 and caught[0].category is ConvergenceWarning
    else:
        # The KKT conditions: a row off the margin has its β on the matching bound.
        u, share = 1 - y * model.decision_function(X), np.zeros(len(y))
        share[model.support_] = model.dual_coef_[0] * y[model.support_] / C
        assert np.allclose(share[u > 1e-5], 1) and np.allclose(share[u < -1e-5], -0.5)
        assert abs(model.dual_coef_.sum()) < 1e-9 * np.abs(model.dual_coef_).sum()


@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 3.0}])
def test_weights_count_as_copies(class_weight):
    X, y = noisy(weights=[0.7])
    weights = np.random.RandomState(0).randint(0, 4, len(y))
    weighted = PinSVC(class_weight=class_weight, tol=1e-9).fit(X, y, weights)
    copies = PinSVC(class_weight=class_weight, tol=1e-9).fit(
        X.repeat(weights, 0), y.repeat(weights)
    )
    assert weighted.decision_function(X) == pytest.approx(copies.decision_function(X), abs=1e-6)
    assert np.array_equal(X[weighted.support_], weighted.support_vectors_)
    assert weights[weighted.support_].min() > 0


def test_weights_that_make_no_sense_are_refused():
    X, y = noisy()
    for weights, message in [(y, "not negative"), (y > 0, "fewer than 2"), (y[:3] ** 2, "shape")]:
        with pytest.raises(ValueError, match=message):
            PinSVC().fit(X, y, weights)
    with pytest.raises(ValueError, match="erase a class"):
        PinSVC(class_weight={1: 0}).fit(X, y)


@pytest.mark.parametrize("labels", [["g", "b"], [2, 4], [True, False], np.array([3, 1], "int8")])
def test_labels_come_back_as_they_were(labels):
    X, y = noisy()
    y = np.asarray(labels)[(y > 0).astype(int)]
    model = PinSVC().fit(X, y)
    predicted = model.predict(X)
    assert predicted.dtype == y.dtype and (predicted == y).mean() > 0.8
    assert np.array_equal(predicted == model.classes_[1], model.decision_function(X) > 0)


@pytest.mark.parametrize("solver", ["auto", "cvxpy"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("X", [np.ones((8, 2)), np.zeros((8, 2)), np.eye(2).repeat(4, axis=0)])
def test_degenerate_rows_give_the_flat_model(X, kernel, solver):
    model = PinSVC(kernel=kernel, solver=solver).fit(X, [0, 1] * 4)
    assert model.objective_ == pytest.approx(8)
    assert model.decision_function(X) == pytest.approx(0, abs=1e-6)  # b is an interval's midpoint.


@pytest.mark.parametrize("solver", ["auto", "cvxpy"])
def test_a_slope_past_the_limit_is_refused(solver):
    X, y = bundled("wdbc")
    model = PinSVC(tau=-0.59, kernel="linear", solver=solver, tol=1e-8).fit(X, y)
    assert model.dual_gap_ == pytest.approx(0, abs=1e-5)
    for tau in (-0.6, -212 / 357):
        with pytest.raises(UnboundedError, match=r'-0\.5938.*class_weight="balanced"'):
            PinSVC(tau=tau, solver=solver).fit(X, y)
    PinSVC(tau=-0.9, kernel="linear", solver=solver, class_weight="balanced").fit(X, y)


@pytest.mark.parametrize(
    "params",
    [
        {"C": 0},
        {"tau": -1},
        {"tau": "1"},
        {"kernel": "sigmoid"},
        {"gamma": -1},
        {"solver": "smo"},
        {"tol": 0},
    ],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        PinSVC(**params).fit(*noisy())


@pytest.mark.parametrize(("rows", "kernel"), [(200, "rbf"), (2000, "rbf"), (2000, "linear")])
def test_running_out_of_iterations_warns(rows, kernel):
    with pytest.warns(ConvergenceWarning):
        model = PinSVC(kernel=kernel, max_iter=2).fit(*noisy(rows))
    assert model.dual_gap_ > 0


def test_cvxpy_refuses_what_cannot_fit():
    with pytest.raises(MemoryError, match='solver="auto"'):
        PinSVC(solver="cvxpy").fit(*noisy(300_000))


def test_a_precomputed_kernel():
    X, y = noisy()
    K = rbf_kernel(X, gamma=0.3)
    expected = PinSVC(gamma=0.3, tol=1e-9).fit(X[:90], y[:90]).decision_function(X[90:])
    for solver in ("auto", "cvxpy"):
        model = PinSVC(kernel="precomputed", solver=solver, tol=1e-9).fit(K[:90, :90], y[:90])
        assert model.decision_function(K[90:, :90]) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(ValueError, match="semidefinite"):
        PinSVC(kernel="precomputed", solver="cvxpy").fit(-K, y)


def test_more_classes_vote_as_in_svc():
    X, y = noisy(200, n_classes=4)
    ours, theirs = (
        PinSVC(tau=0, tol=1e-8, break_ties=True).fit(X, y),
        SVC(tol=1e-8, break_ties=True).fit(X, y),
    )
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    assert np.array_equal(ours.predict(X), theirs.predict(X))
    assert OneVsRestClassifier(EpinSVC()).fit(X, y).score(X, y) > 0.6


def test_frames_pipelines_and_probabilities():
    X, y = noisy()
    frame = pd.DataFrame(X, columns=list("abcde"), dtype="float32")
    assert list(PinSVC().fit(frame, y).feature_names_in_) == list("abcde")
    calibrated = CalibratedClassifierCV(make_pipeline(StandardScaler(), EpinSVC())).fit(frame, y)
    probabilities = calibrated.predict_proba(frame)[:, 1]
    assert probabilities[y > 0].mean() > 0.65 > 0.35 > probabilities[y < 0].mean()


def test_rows_far_from_the_origin_keep_their_digits():
    X, y = noisy()
    near, far = (PinSVC(gamma=0.2, tol=1e-7).fit(X + shift, y) for shift in (0, 1e8))
    assert far.decision_function(X + 1e8) == pytest.approx(near.decision_function(X), abs=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_pickle_holds_only_parameters_and_fitted_attributes(kernel):
    X, y = noisy()
    model = EpinSVC(kernel=kernel).fit(X, y)
    assert all(key in model.get_params() or key.endswith("_") for key in model.__getstate__())
    restored = pickle.loads(pickle.dumps(model))
    assert np.array_equal(restored.decision_function(X), model.decision_function(X))


def peak_megabytes(work):
    work()  # Compiling takes memory of its own.
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def test_memory_is_bounded_by_the_cache():
    X, y = noisy(4000)  # The Gram matrix would take 122 MB.
    model = PinSVC(C=0.1, cache_size=5)
    assert peak_megabytes(lambda: model.fit(X, y).predict(X)) < 20
    assert peak_megabytes(lambda: PathSearchCV(model, {"tau": [0, 1]}, cv=2).fit(X, y)) < 20


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_sparse_rows_are_never_made_dense(kernel):
    X = sparse.random(800, 200_000, 1e-4, "csr", None, np.random.default_rng(0))  # 1.2 GB dense.
    y = np.arange(800) % 2
    assert peak_megabytes(lambda: PinSVC(kernel=kernel).fit(X, y).predict(X)) < 100
