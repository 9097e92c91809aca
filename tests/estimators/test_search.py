"""PathSearchCV against GridSearchCV over the same estimator."""

import pickle
from threading import Event

import numpy as np
import pandas as pd
import pytest
from samples import bundled, noisy
from scipy import sparse
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from epinsvm import EpinSVC, HuberPinSVC, InsensitivePinSVC, PathSearchCV, PinSVC, TruncatedPinSVC
from epinsvm.metrics import FROM_COUNTS
from epinsvm.solvers.fast import FastSolver
from epinsvm.solvers.stopping import drain_until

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
            assert ours.cv_results_[key] == pytest.approx(expected, abs=1e-7), key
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
    names = [*FROM_COUNTS, "roc_auc", "average_precision"]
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


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_interrupted_search_stops_its_threads(kernel):
    stop = Event()

    def work():
        stop.set()
        yield PinSVC(kernel=kernel).fit(*noisy(700))

    with pytest.raises(KeyboardInterrupt):
        drain_until(stop, work())
    assert PinSVC(kernel=kernel).fit(*noisy(700)).n_iter_ > 0  # Other fits are not affected.


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="PinSVC"):
        PathSearchCV(SVC(), {"C": [1]}).fit(*noisy())
    with pytest.raises(ValueError, match="tua"):
        PathSearchCV(PinSVC(), {"tua": [1]}).fit(*noisy())


def test_it_nests_pickles_and_shows_progress(capsys):
    X, y = noisy()
    search = PathSearchCV(PinSVC(), SMALL, verbose=1).fit(X, y)
    assert "40/40" in capsys.readouterr().err
    assert pickle.loads(pickle.dumps(search)).score(X, y) == search.score(X, y)
    assert cross_val_score(search, X, y, cv=2).mean() > 0.6
