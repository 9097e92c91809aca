"""PathSearchCV against GridSearchCV over the same estimator."""

import pickle
import threading
import time
from dataclasses import dataclass

import imblearn.pipeline
import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import SMOTE
from samples import bundled, noisy
from scipy import sparse
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

from epinsvm import (
    Candidates,
    EpinSVC,
    HuberPinSVC,
    InsensitivePinSVC,
    PathSearchCV,
    PinSVC,
    TruncatedPinSVC,
)
from epinsvm.solvers.fast import FastSolver

GRID = {"C": [0.1, 3, 50], "tau": [0, 0.2, 0.5, 1], "gamma": [0.05, 1]}
SMALL = {"C": [0.1, 3], "tau": [0, 0.2, 0.5, 1]}
TIGHT = PinSVC(tol=1e-9)


def assert_same(estimator, grid, X, y, fit=None, **options):
    options = {"cv": 3} | options
    ours, theirs = (
        kind(estimator, grid, **options).fit(X, y, **fit or {})
        for kind in (PathSearchCV, GridSearchCV)
    )
    assert set(ours.cv_results_) == {*theirs.cv_results_, "unbounded"}
    for key, expected in theirs.cv_results_.items():
        if key.startswith(("split", "mean_t", "std_t")):
            assert ours.cv_results_[key] == pytest.approx(expected, abs=1e-7, nan_ok=True), key
        elif key.startswith("param"):
            assert list(map(str, ours.cv_results_[key])) == list(map(str, expected))
    assert (ours.best_params_, ours.best_score_) == (
        theirs.best_params_,
        pytest.approx(theirs.best_score_),
    )
    assert np.array_equal(ours.predict(X), theirs.predict(X))
    return ours


@pytest.mark.parametrize("kind", [PinSVC, EpinSVC, HuberPinSVC, InsensitivePinSVC, TruncatedPinSVC])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_warm_starts_give_the_scores_of_cold_fits(kind, kernel):
    assert_same(kind(kernel=kernel, tol=1e-9), GRID, *noisy(), scoring="neg_mean_squared_error")


def test_rows_on_the_boundary_fall_on_the_same_side():
    grid = {"C": [2**-7, 1, 128], "tau": [0, 0.1, 0.3, 0.6, 1]}
    assert_same(PinSVC(kernel="linear", tol=1e-8), grid, *bundled("monks1"))


def test_named_scorers():
    any_classes = ["accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef"]
    assert_same(TIGHT, SMALL, *noisy(n_classes=3), scoring=any_classes, refit="accuracy")
    for names in ([*any_classes, "precision", "recall", "f1", "roc_auc"], ["f1", "jaccard"]):
        assert_same(TIGHT, SMALL, *noisy(), scoring=names, refit="f1", return_train_score=True)


@pytest.mark.parametrize(
    "scoring",
    [
        make_scorer(fbeta_score, beta=2),
        lambda model, X, y: model.decision_function(X[:5]).sum() - model.intercept_[0],
    ],
)
def test_own_scorers(scoring):
    assert_same(TIGHT, SMALL, *noisy(), scoring=scoring, cv=ShuffleSplit(2, random_state=0))


def test_groups_weights_and_threads():
    X, y = noisy()
    fit = {"groups": np.arange(120) // 10, "sample_weight": np.arange(120) % 3}
    assert_same(TIGHT, SMALL, X, y, fit, cv=GroupKFold(3))
    one, two = (PathSearchCV(TIGHT, GRID, n_jobs=n).fit(X, y).cv_results_ for n in (1, 2))
    assert np.array_equal(one["mean_test_score"], two["mean_test_score"])


def test_other_kinds_of_input():
    X, y = noisy()
    assert_same(TIGHT, SMALL, sparse.csr_array(X), y)
    assert_same(TIGHT, SMALL, pd.DataFrame(X, columns=list("abcde")), pd.Series(y).astype(str))
    assert_same(TIGHT, SMALL, *noisy(n_classes=3), scoring="f1_macro")
    assert_same(PinSVC(kernel="precomputed", tol=1e-9), SMALL, rbf_kernel(X), y)
    assert_same(PinSVC(cache_size=0.01, tol=1e-9), SMALL, X, y)


def test_a_list_of_grids_over_a_pipeline():
    grids = [
        {
            "pinsvc__C": [0.1, 3],
            "pinsvc__kernel": ["linear"],
            "standardscaler__with_std": [True, False],
        },
        {"pinsvc__tau": [0, 1], "pinsvc__class_weight": [None, "balanced"]},
    ]
    assert_same(
        make_pipeline(StandardScaler(), TIGHT), grids, *noisy(), scoring="average_precision"
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_sweep_on_more_rows_than_smo_takes_at_once(kernel):
    assert_same(PinSVC(kernel=kernel, tol=1e-8), SMALL, *noisy(2200), cv=2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_classes_of_equal_size_do_not_stall_a_sweep(kernel, monkeypatch):
    finished, sweep = [], FastSolver.sweep
    monkeypatch.setattr(
        FastSolver, "sweep", lambda *args: finished.append(sweep(*args)) or finished[-1]
    )
    y = np.resize([1, -1], 800)
    X = np.random.RandomState(0).rand(800, 4) + 0.3 * y[:, None]
    grid = {"C": 2.0 ** np.arange(-7, 4), "tau": [-0.6, -0.2, 0, 1, 2.7], "gamma": [2**-7, 0.5]}
    PathSearchCV(PinSVC(kernel=kernel, tol=1e-8), grid, cv=2).fit(X, y)
    assert finished and all(finished)


def test_gamma_does_not_multiply_a_linear_grid(monkeypatch):
    routes, fit_route = [], PinSVC._fit_route
    monkeypatch.setattr(
        PinSVC, "_fit_route", lambda *args: routes.append(len(args[2])) or fit_route(*args)
    )
    PathSearchCV(PinSVC(kernel="linear"), GRID, cv=3, refit=False).fit(*noisy())
    assert routes == [12, 12, 12]


def test_an_unbounded_point_is_recorded_and_never_chosen():
    X, y = noisy(weights=[0.7])
    search = PathSearchCV(PinSVC(), {"tau": [-0.9, -0.1]}).fit(X, y)
    assert list(search.cv_results_["unbounded"]) == [True, False]
    assert np.isnan(search.cv_results_["mean_test_score"][0]) and search.best_params_ == {
        "tau": -0.1
    }
    with pytest.raises(ValueError, match="Every candidate is unbounded"):
        PathSearchCV(PinSVC(), {"tau": [-0.9]}).fit(X, y)


def test_an_interrupted_search_stops_its_threads(monkeypatch):
    """One thread fails at once. The other is in a fit that would take hours."""
    solve, solving, ended = FastSolver.solve, threading.Event(), []

    def watched(solver, *arguments):
        if solver.n < 100:
            assert solving.wait(30)
            time.sleep(0.2)
            raise KeyboardInterrupt
        solving.set()
        try:
            return solve(solver, *arguments)
        except BaseException as error:
            ended.append(type(error))
            raise

    monkeypatch.setattr(FastSolver, "solve", watched)
    X, y = np.random.RandomState(0).randn(200_000, 20), np.arange(200_000) % 2
    splits = [(np.arange(50), np.arange(50)), (np.arange(len(y)), np.arange(50))]
    with pytest.raises(KeyboardInterrupt):
        PathSearchCV(PinSVC(), {"C": [1000]}, cv=splits, n_jobs=2).fit(X, y)
    deadline = time.monotonic() + 30
    while not ended and time.monotonic() < deadline:
        time.sleep(0.05)
    assert ended == [KeyboardInterrupt]


@pytest.mark.parametrize("requested", [True, False])
def test_metadata_routing(requested):
    X, y = noisy()
    fit = {"sample_weight": 1 + np.arange(120) % 3 * 4, "groups": np.arange(120) // 10}
    with sklearn.config_context(enable_metadata_routing=True):
        model = PinSVC(tol=1e-9).set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=requested)
        assert_same(model, SMALL, X, y, fit, cv=GroupKFold(3))
        scaler = StandardScaler().set_fit_request(sample_weight=requested)
        grid = {"pinsvc__C": [0.1, 3]}
        scoring = make_scorer(fbeta_score, beta=2).set_score_request(sample_weight=requested)
        assert_same(
            make_pipeline(scaler, model), grid, X, y, fit, cv=GroupKFold(3), scoring=scoring
        )


def test_resampling_and_nested_pipelines(monkeypatch):
    monkeypatch.setattr("epinsvm.search.evaluation._fit_and_score", None)  # All are on a path.
    X, y = noisy(weights=[0.75])
    resampled = imblearn.pipeline.make_pipeline(StandardScaler(), SMOTE(random_state=0), TIGHT)
    grid = {"pinsvc__C": [0.1, 3], "smote__k_neighbors": [2, 4]}
    for scoring in ("f1", "average_precision"):
        assert_same(resampled, grid, X, y, scoring=scoring, return_train_score=True)
    nested = make_pipeline(StandardScaler(), make_pipeline(FunctionTransformer(np.tanh), TIGHT))
    weights = {"pipeline__pinsvc__sample_weight": 1 + np.arange(120) % 3}
    assert_same(nested, {"pipeline__pinsvc__tau": [0, 1]}, X, y, weights)


def test_a_scorer_that_returns_a_dict():
    def scoring(model, X, y):
        return {"right": model.score(X, y), "mean": model.decision_function(X).mean()}

    X, y = noisy(weights=[0.7])
    assert assert_same(TIGHT, SMALL, X, y, scoring=scoring, refit="right").multimetric_
    search = PathSearchCV(TIGHT, {"tau": [-0.9, 0]}, scoring=scoring, refit=False).fit(X, y)
    assert list(np.isnan(search.cv_results_["mean_test_mean"])) == [True, False]


def test_scikit_learns_config_reaches_the_threads():
    X, y = noisy()
    by_name = FunctionTransformer(lambda frame: frame[["a", "c"]])
    model, frame = (
        make_pipeline(StandardScaler(), by_name, TIGHT),
        pd.DataFrame(X, None, [*"abcde"]),
    )
    with sklearn.config_context(transform_output="pandas"):
        one, two = (
            PathSearchCV(model, {"pinsvc__C": [1, 9]}, n_jobs=n, error_score="raise").fit(frame, y)
            for n in (1, 2)
        )
    assert np.array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize("error_score", [np.nan, 0])
def test_a_failed_fit_gets_the_error_score(error_score):
    grid = {"C": [-1, 1], "gamma": [0.1, "wrong"]}
    with pytest.warns(FitFailedWarning):
        assert_same(TIGHT, grid, *noisy(), error_score=error_score)
    with pytest.raises(ValueError, match=r"C must|gamma"):
        PathSearchCV(TIGHT, grid, error_score="raise").fit(*noisy())


@dataclass(eq=False, repr=False)
class Contrary(PinSVC):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, -y, sample_weight)


def test_other_classifiers_are_fitted_by_their_own_fit():
    grid = {"last": [TIGHT, Contrary(), LinearSVC(), SVC()], "last__C": [0.1, 3]}
    search = assert_same(Pipeline([("scale", StandardScaler()), ("last", TIGHT)]), grid, *noisy())
    assert search.cv_results_["mean_test_score"][2:4].max() < 0.4


def test_candidates_share_a_solve_only_if_they_pose_the_same_problem():
    estimators = [
        PinSVC(tau=1, gamma=0.5),
        EpinSVC(tau=0, gamma=0.5),
        PinSVC(tau=1, gamma=32),
        PinSVC(tau=1, gamma=0.5, class_weight={1: 3}),
        PinSVC(tau=1, gamma=0.5, kernel="poly"),
        PinSVC(tau=1, gamma=0.5, kernel="poly", degree=2),
        PinSVC(tau=1, gamma=0.5, kernel="linear"),
        PinSVC(tau=1, gamma=32, kernel="linear"),
        InsensitivePinSVC(tau=1, gamma=0.5, epsilon=0.5),
        TruncatedPinSVC(tau=1, gamma=0.5, s=0.5),
        Contrary(tau=1, gamma=0.5),
    ]
    candidates, (X, y) = Candidates([each.set_params(tol=1e-9) for each in estimators]), noisy()
    assert list(candidates.problems) == [0, 0, 2, 3, 4, 5, 6, 6, 8, 9, 10]
    found = {}
    for batch in candidates.fit(X, y):
        found |= dict(zip(batch.candidates, batch.predict(X)[1], strict=True))
    for number, estimator in enumerate(estimators):
        assert found[number] == pytest.approx(estimator.fit(X, y).decision_function(X), abs=1e-6)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="tua"):
        PathSearchCV(PinSVC(), {"tua": [1]}).fit(*noisy())


def test_it_nests_pickles_and_shows_progress(capsys):
    X, y = noisy()
    search = PathSearchCV(PinSVC(), SMALL, verbose=1).fit(X, y)
    assert "40/40" in capsys.readouterr().err
    assert pickle.loads(pickle.dumps(search)).score(X, y) == search.score(X, y)
    assert cross_val_score(search, X, y, cv=2).mean() > 0.6
