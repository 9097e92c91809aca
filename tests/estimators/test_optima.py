"""Both solvers against known optima, libsvm, and the duality gap."""

import csv
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from samples import bundled, noisy, pinball_objective
from scipy import sparse
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from epinsvm import EpinSVC, PinSVC

# Solved from the primal, on all rows scaled to [0, 1].
OPTIMA = list(csv.DictReader(Path(__file__).with_name("optima.csv").read_text().splitlines()))
both_solvers = pytest.mark.parametrize("solver", ["auto", "cvxpy"])


@both_solvers
def test_all_90_optima(solver):
    assert len(OPTIMA) == 90
    for case in OPTIMA:
        (X, y), slope = bundled(case["dataset"]), float(case["slope"])
        model = PinSVC(float(case["C"]), slope, kernel=case["kernel"], gamma=1.0, tol=1e-8)
        model.set_params(solver=solver).fit(X, y)
        optimum = pytest.approx(float(case["objective"]), rel=1e-6)
        assert pinball_objective(model, X, y, slope) == optimum, case
        assert model.objective_ == optimum, case


@both_solvers
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_slope_0_is_svc_and_slope_1_is_svr(solver, kernel):
    X, y = noisy()
    options = {"C": 2.0, "kernel": kernel, "coef0": 1.0, "tol": 1e-8}
    hinge, svc = PinSVC(tau=0, solver=solver, **options).fit(X, y), SVC(**options).fit(X, y)
    # libsvm holds its kernel in float32, which limits the agreement.
    assert hinge.decision_function(X) == pytest.approx(svc.decision_function(X), abs=1e-3)
    assert np.array_equal(hinge.support_, svc.support_)
    assert np.array_equal(hinge.n_support_, svc.n_support_)
    assert hinge.dual_coef_ == pytest.approx(svc.dual_coef_, abs=1e-2)
    assert hinge.intercept_ == pytest.approx(svc.intercept_, abs=1e-3)
    if kernel == "linear":
        assert hinge.coef_ == pytest.approx(svc.coef_, abs=1e-4)
    absolute = PinSVC(tau=1, solver=solver, **options).fit(X, y)
    svr = SVR(epsilon=0, **options).fit(X, y)
    assert absolute.decision_function(X) == pytest.approx(svr.predict(X), abs=1e-3)


@pytest.mark.parametrize(("link", "slope"), [("exp", np.exp(0.3)), ("expm1", np.expm1(0.3))])
def test_epin_is_pin_at_another_slope(link, slope):
    X, y = noisy()
    epin, pin = EpinSVC(tau=0.3, link=link).fit(X, y), PinSVC(tau=slope).fit(X, y)
    assert epin.decision_function(X) == pytest.approx(pin.decision_function(X))


def assert_optimal(model, X, y, slope, weights=1.0):
    """A feasible β whose dual value meets the primal proves both optimal."""
    beta = np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    share = (y * beta / np.where(weights > 0, model.C * weights, 1))[
        np.broadcast_to(weights, len(y)) > 0
    ]
    assert abs(beta.sum()) <= 1e-8 * np.abs(beta).sum()
    assert -slope - 1e-9 <= share.min() <= share.max() <= 1 + 1e-9
    primal = pinball_objective(model, X, y, slope, weights)
    half_norm = pinball_objective(model, X, y, slope, 0.0)
    gap = primal - (y @ beta - half_norm)
    # A KKT violation of `tol` costs each row at most that much of its box.
    assert gap <= model.tol * model.C * (1 + slope) * np.broadcast_to(weights, len(y)).sum()
    assert model.dual_gap_ == pytest.approx(gap, abs=1e-6 * max(1, abs(primal)))


@pytest.mark.parametrize("seed", range(60))
def test_random_problems_close_the_gap(seed):
    random = np.random.RandomState(seed)
    rows = random.choice([6, 30, 200, 700])
    X = random.randn(rows, random.choice([1, 4, 30]))
    X = X.round() if seed % 3 == 0 else X  # Repeated rows, and ties.
    y = np.resize([1, -1], rows)
    X[:, 0] += y * random.choice([0, 1, 3])
    weights = np.resize(random.choice([0.0, 0.5, 1, 3], rows // 2).repeat(2), rows)
    weights[:2] = 1
    slope = random.choice([-0.6, 0, 0.1, 1, 2.7])
    model = PinSVC(10 ** random.uniform(-3, 3), slope, gamma=10 ** random.uniform(-2, 1), tol=1e-9)
    model.set_params(kernel=random.choice(["linear", "rbf"])).fit(X, y, weights)
    assert_optimal(model, X, y, slope, weights)


def test_a_nearly_singular_kernel_does_not_stall_the_solver():
    X, y = bundled("haberman")  # Three features, and equal rows with opposite labels.
    for gamma, C, slope in product([2**-7, 1, 2, 8], [16, 128, 4096], [-0.1, 0, 0.3, 1]):
        assert_optimal(PinSVC(C, slope, gamma=gamma, tol=1e-8).fit(X, y), X, y, slope)


@pytest.mark.parametrize("slope", [0, 0.5])
@pytest.mark.parametrize(
    ("rows", "features", "options"),
    [
        (3000, 8, {"cache_size": 1}),
        (2500, 60, {}),
        (2500, 60, {"cache_size": 3}),
        (50_000, 10, {"kernel": "linear"}),
        (700, 800, {"kernel": "linear"}),
        (1500, 700, {"kernel": "linear", "C": 0.01}),
    ],
)
def test_large_problems_close_the_gap(rows, features, options, slope):
    X, y = noisy(rows, features)
    model = PinSVC(tau=slope, gamma=1 / features, tol=1e-5, **options).fit(X, y)
    assert_optimal(model, X, y, slope)


def test_default_tol_is_as_good_as_svc():
    X, y = noisy(3000, 20)
    ours, theirs = (model.fit(X, y) for model in (PinSVC(8, 0, gamma=0.05), SVC(C=8, gamma=0.05)))
    assert pinball_objective(ours, X, y, 0) <= pinball_objective(theirs, X, y, 0) * (1 + 1e-4)


def test_threads_do_not_change_the_model():
    X, y = noisy(3000, 20)
    values = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            values.append(PinSVC(tol=1e-7).fit(X, y).decision_function(X))
    assert values[0] == pytest.approx(values[1], abs=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("rows", [100, 1200])
def test_sparse_rows_give_the_dense_model(kernel, rows):
    X, y = noisy(rows, 10)
    X[np.abs(X) < 0.8] = 0
    dense = PinSVC(kernel=kernel, tol=1e-7).fit(X, y)
    model = PinSVC(kernel=kernel, tol=1e-7).fit(sparse.csc_array(X), y)
    assert sparse.issparse(model.support_vectors_)
    for fitted, given in [(model, sparse.csr_matrix(X)), (model, X), (dense, sparse.csr_array(X))]:
        assert fitted.decision_function(given) == pytest.approx(
            dense.decision_function(X), abs=1e-4
        )


@pytest.mark.parametrize("slope", [-0.05, 0, 0.5])
@pytest.mark.parametrize("rows", [25, 1000])
def test_wide_sparse_rows_close_the_gap(rows, slope):
    X = sparse.random(rows, 5000, 0.01, "csr", None, np.random.default_rng(0))
    y = np.resize([1, -1, 1], rows)
    model = PinSVC(2, slope, kernel="linear", tol=1e-6, max_iter=20_000).fit(X, y)
    assert_optimal(model, X, y, slope)
