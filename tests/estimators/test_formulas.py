"""A loss given by its formula alone is the loss that is minimised."""

import os
import pickle
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import pytest
from formulas import NOT_CONVEX, against_lbfgs, reached
from primal import primal_optimum
from samples import features_of, noisy
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV

from epinsvm import SVC, FormulaSVC, Loss, MarginSVC, PathSearchCV, PinSVC

LONG = bool(os.environ.get("EPINSVM_LONG"))
CONVEX = {
    "hinge": (lambda u: np.maximum(u, 0), cp.pos),
    "pinball": (lambda u: np.maximum(u, -0.4 * u), lambda u: cp.maximum(u, -0.4 * u)),
    "three kinks": (
        lambda u: np.maximum(np.abs(u) - 0.3, 0) + 2 * np.maximum(u - np.sqrt(2), 0),
        lambda u: cp.pos(cp.abs(u) - 0.3) + 2 * cp.pos(u - np.sqrt(2)),
    ),
    "a kink in a curve": (
        lambda u: np.maximum(u, 0) + u**2 / 4,
        lambda u: cp.pos(u) + cp.square(u) / 4,
    ),
    "power 1.5": (lambda u: np.maximum(u, 0) ** 1.5, lambda u: cp.pos(u) ** 1.5),
    "huber": (lambda u: np.where(abs(u) < 0.5, u**2, abs(u) - 0.25), lambda u: cp.huber(u, 0.5)),
}


def cauchy(u, width=1.0):
    return np.log1p((u / width) ** 2)


@dataclass(frozen=True)
class Cauchy(Loss):
    width: float = 1.0

    def __call__(self, u):
        return cauchy(u, self.width)


@pytest.mark.parametrize("name", CONVEX)
@pytest.mark.parametrize(
    ("kernel", "rows", "C"), [("linear", 80, 20), ("linear", 700, 0.05), ("rbf", 60, 20)]
)
def test_a_convex_formula_reaches_its_primal_optimum(name, kernel, rows, C):
    (formula, expression), (X, y) = CONVEX[name], noisy(rows)
    weights = np.random.RandomState(0).uniform(0.5, 2, rows)
    K = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.3)
    optimum = primal_optimum(
        X if kernel == "linear" else features_of(K), y, C * weights, expression
    )
    for tol, allowed in [(1e-3, 5e-3), (1e-6, 1e-5)]:
        model = FormulaSVC(formula, C, kernel=kernel, gamma=0.3, tol=tol).fit(X, y, weights)
        objective = reached(model, X, y, K, formula, C * weights)
        assert objective == pytest.approx(optimum, rel=allowed)
        assert model.objective_ == pytest.approx(objective, rel=1e-5)


def test_local_optima_are_as_good_as_those_of_lbfgs():
    excess = np.array([against_lbfgs(seed) for seed in range(200 if LONG else 20)])
    assert (excess <= 1e-3).mean() >= 0.95


@pytest.mark.parametrize("seed", range(len(NOT_CONVEX)))
def test_no_fit_is_worse_than_the_hinges_or_the_pinballs_model(seed):
    (X, y), C = noisy(seed=seed), 4.0 ** (seed % 4 - 1)
    formula, K = list(NOT_CONVEX.values())[seed], rbf_kernel(X, gamma=0.2)
    ours, *others = (
        reached(model.set_params(C=C, gamma=0.2).fit(X, y), X, y, K, lambda u: formula(u, 1), C)
        for model in (FormulaSVC(formula, a=1), SVC(), PinSVC())
    )
    assert ours <= min(others) * (1 + 1e-4)


def test_a_subclass_that_overrides_only_its_formula_is_minimised():
    class CauchySVC(MarginSVC):
        def loss(self):
            return Cauchy(width=0.5)

    X, y = noisy()
    model = CauchySVC(gamma=0.2, tol=1e-6).fit(X, y)
    u = 1 - y * model.decision_function(X)
    assert model.dual_coef_[0] == pytest.approx(
        (y * 2 * u / (0.25 + u**2))[model.support_], abs=1e-4
    )
    assert model.optimum_ == "local" and model.stationarity_ < 1e-6 and np.isnan(model.dual_gap_)
    assert SVC().fit(X, y).optimum_ == "global"
    for same in (
        FormulaSVC(cauchy, width=0.5),
        FormulaSVC(Cauchy, width=0.5),
        FormulaSVC(Cauchy(width=0.5)),
    ):
        same = pickle.loads(pickle.dumps(clone(same).set_params(gamma=0.2, tol=1e-6).fit(X, y)))
        assert same.decision_function(X) == pytest.approx(1 / y * (1 - u))


def test_every_kind_of_kernel_and_both_solvers_agree():
    X, y = noisy(60, n_classes=3, n_clusters_per_class=1)
    model = FormulaSVC(cauchy, width=2, tol=1e-6, kernel="poly", gamma=0.1, coef0=1)
    K, expected = polynomial_kernel(X, gamma=0.1), model.fit(X, y).decision_function(X)
    for params, rows in [
        ({}, sparse.csr_array(X)),
        ({"kernel": "precomputed"}, K),
        ({"kernel": lambda a, b: polynomial_kernel(a, b, gamma=0.1)}, X),
        ({"solver": "cvxpy"}, X),
    ]:
        values = clone(model).set_params(**params).fit(rows, y).decision_function(rows)
        assert values == pytest.approx(expected, abs=1e-4)


def test_a_fit_whose_starts_were_cut_short_warns():
    with pytest.warns(ConvergenceWarning):
        FormulaSVC(lambda u: u.clip(0, 2), max_iter=5).fit(*noisy(300))


def test_a_search_tunes_the_formulas_arguments():
    X, y = noisy(n_classes=3, n_clusters_per_class=1)
    model, grid = FormulaSVC(cauchy, tol=1e-5), {"C": [0.3, 3], "width": [0.5, 2]}
    ours, theirs = (kind(model, grid, cv=2).fit(X, y) for kind in (PathSearchCV, GridSearchCV))
    scores = ours.cv_results_["mean_test_score"]
    assert scores == pytest.approx(theirs.cv_results_["mean_test_score"]) and np.ptp(scores) > 0


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (FormulaSVC(lambda u: u), "has no minimum"),
        (FormulaSVC(lambda u: -np.log1p(u**2)), "has no minimum"),
        (FormulaSVC(np.sqrt), "not finite at u = -0.001"),
        (FormulaSVC(lambda u: 1 / u**2), "not finite at u = 0"),
        (FormulaSVC(lambda u: u > 1), "jumps at u = 1"),
        (FormulaSVC(lambda u: 0 * u), "is constant"),
        (FormulaSVC(lambda u: (u**2).sum()), "a float for each u"),
        (FormulaSVC(lambda u, width: u**2), "needs a value for its argument 'width'"),
        (FormulaSVC(lambda u, gamma=1: u**2), "'gamma' is a name that the estimator uses"),
        (FormulaSVC("cauchy"), "must be a function"),
        (FormulaSVC(cauchy, np.inf), "needs a finite C"),
    ],
)
def test_a_formula_that_cannot_be_fitted_gets_a_message(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*noisy())


def test_a_formulas_annotations_need_not_exist_at_run_time():
    def pinball(u: OnlyForTypeCheckers, slope=0.5):  # noqa: F821
        return np.maximum(u, -slope * u)

    X, y = noisy()
    model = FormulaSVC(pinball, tol=1e-8).set_params(slope=0.3).fit(X, y)
    expected = PinSVC(tau=0.3, tol=1e-8).fit(X, y).decision_function(X)
    assert model.decision_function(X) == pytest.approx(expected, abs=1e-4)
