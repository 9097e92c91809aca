"""The further losses, against primals written here."""

import cvxpy as cp
import numpy as np
import pytest
from formulas import reached
from primal import huber_pinball, primal_optimum
from samples import features_of, noisy
from sklearn.metrics.pairwise import rbf_kernel

from epinsvm import (
    AbsoluteSVC,
    BoundedQuantileSVC,
    CorrentropySVC,
    ExpectileSVC,
    ExponentialSVC,
    HuberPinSVC,
    InsensitivePinSVC,
    LinexSVC,
    LogisticSVC,
    Loss,
    PinSVC,
    RampSVC,
    RescaledHingeSVC,
    RoBoSSSVC,
    SquaredHingeSVC,
    SquaredSVC,
    TruncatedPinSVC,
    WaveSVC,
)
from epinsvm.solvers.convex import CvxpySolver
from epinsvm.study.fitting.second_opinion import second_opinion

CONVEX = [
    (PinSVC(tau=-0.3), lambda u: cp.maximum(u, 0.3 * u)),
    (AbsoluteSVC(), cp.abs),
    (SquaredSVC(), lambda u: cp.square(u) / 2),
    (HuberPinSVC(tau=0.4, delta=0.7), lambda u: huber_pinball(u, 0.4, 0.7)),
    (HuberPinSVC(tau=0, delta=0.2), lambda u: huber_pinball(u, 0, 0.2)),
    (InsensitivePinSVC(tau=0.4, epsilon=0.2), lambda u: cp.maximum(u - 0.2, 0, -0.4 * u - 0.2)),
    (InsensitivePinSVC(tau=0, epsilon=0.3), lambda u: cp.pos(u - 0.3)),
    (SquaredHingeSVC(), lambda u: cp.square(cp.pos(u)) / 2),
]
FORMULAS = [
    (LinexSVC(a=-1.5), lambda u: cp.exp(-1.5 * u) + 1.5 * u - 1),
    (LinexSVC(a=2), lambda u: cp.exp(2 * u) - 2 * u - 1),
    (ExpectileSVC(p=0.9), lambda u: 0.9 * cp.square(cp.pos(u)) + 0.1 * cp.square(cp.neg(u))),
    (LogisticSVC(), lambda u: cp.logistic(u - 1)),
    (ExponentialSVC(), lambda u: cp.exp(u - 1)),
]


@pytest.mark.parametrize(("model", "loss"), CONVEX, ids=[repr(model) for model, _ in CONVEX])
@pytest.mark.parametrize(("kernel", "rows"), [("linear", 80), ("linear", 800), ("rbf", 80)])
@pytest.mark.parametrize("C", [0.05, 20])
def test_a_convex_loss_reaches_its_primal_optimum(model, loss, kernel, rows, C):
    X, y = noisy(rows)
    K = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.3)
    optimum = primal_optimum(X if kernel == "linear" else features_of(K), y, C, loss)
    for solver in ("auto", "cvxpy"):
        model.set_params(C=C, kernel=kernel, gamma=0.3, solver=solver, tol=1e-8).fit(X, y)
        beta, support = model.dual_coef_[0], model.support_
        losses = loss(cp.Constant(1 - y * model.decision_function(X))).value
        reached = beta @ K[np.ix_(support, support)] @ beta / 2 + C * losses.sum()
        assert reached == pytest.approx(optimum, rel=1e-6)
        assert model.objective_ == pytest.approx(optimum, rel=1e-6)
        assert abs(model.dual_gap_) < 1e-6 * abs(optimum)


@pytest.mark.parametrize(("model", "loss"), FORMULAS, ids=[repr(model) for model, _ in FORMULAS])
@pytest.mark.parametrize(("kernel", "rows", "C"), [("linear", 700, 0.05), ("rbf", 60, 20)])
def test_a_convex_formula_reaches_its_primal_optimum(model, loss, kernel, rows, C):
    X, y = noisy(rows)
    K = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.3)
    optimum = primal_optimum(X if kernel == "linear" else features_of(K), y, C, loss)
    model.set_params(C=C, kernel=kernel, gamma=0.3).fit(X, y)
    objective = reached(model, X, y, K, lambda u: loss(cp.Constant(u)).value, C)
    assert objective == pytest.approx(optimum, rel=1e-5)


def pos(u):
    return np.maximum(u, 0)


BOUNDED = [
    (RampSVC(s=1.5), lambda u: np.minimum(pos(u), 1.5)),
    (RescaledHingeSVC(eta=2), lambda u: (1 - np.exp(-2 * pos(u))) / (1 - np.exp(-2))),
    (BoundedQuantileSVC(tau=0.3, lam=2), lambda u: 1 - 1 / (1 + 2 * np.maximum(u, -0.3 * u))),
    (CorrentropySVC(sigma=0.5), lambda u: (1 - np.exp(-2 * u**2)) / (1 - np.exp(-2))),
    (RoBoSSSVC(a=3), lambda u: 1 - (3 * pos(u) + 1) * np.exp(-3 * pos(u))),
    (WaveSVC(a=1.5, lam=2), lambda u: (1 - 1 / (1 + 2 * u**2 * np.exp(1.5 * u))) / 2),
    (TruncatedPinSVC(tau=0.5, s=0.1), lambda u: pos(1.5 * u) - pos(0.5 * (u + 0.1)) + 0.05),
]


@pytest.mark.parametrize(("model", "loss"), BOUNDED, ids=[repr(model) for model, _ in BOUNDED])
@pytest.mark.parametrize(("kernel", "C"), [("linear", 0.3), ("rbf", 16)])
def test_a_loss_that_is_not_convex_ends_in_a_good_local_optimum(model, loss, kernel, C):
    X, y = noisy()
    K = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.1)
    ours, *others = (
        reached(
            each.set_params(C=C, kernel=kernel, gamma=0.1, tol=1e-6).fit(X, y), X, y, K, loss, C
        )
        for each in (model, PinSVC(tau=0), PinSVC(tau=getattr(model, "tau", 0.5)))
    )
    assert ours == pytest.approx(model.objective_) and ours <= min(others)
    assert model.optimum_ == "local" and model.stationarity_ < 1e-6
    assert second_opinion(model, X, y).downhill < 1e-5 * ours


@pytest.mark.parametrize(
    "model", [InsensitivePinSVC(epsilon=0.3), TruncatedPinSVC(s=0.05)], ids=repr
)
def test_the_sparse_losses_have_fewer_support_vectors(model):
    X, y = noisy(400)
    assert len(PinSVC().fit(X, y).support_) == 400
    assert len(model.fit(X, y).support_) < 320


@pytest.mark.parametrize("shape", [{"cap": 0}, {"slope": -1}, {"curvature": -1}, {"cap": np.inf}])
def test_a_loss_without_a_dual_is_refused(shape):
    with pytest.raises(ValueError, match="needs"):
        Loss(**shape)


def test_cvxpy_frees_a_variable_that_its_polish_left_on_a_bound(monkeypatch):
    polish = CvxpySolver._polish

    def flawed(solver, dual, rough):
        beta = polish(solver, dual, rough)
        last = np.flatnonzero((dual.lower < beta) & (beta < dual.upper))[-1]
        beta[last] = dual.lower[last]
        return dual.feasible(beta)

    monkeypatch.setattr(CvxpySolver, "_polish", flawed)
    X, y = noisy(60)
    ours, exact = (PinSVC(C=8, solver=each, tol=1e-8).fit(X, y) for each in ("cvxpy", "auto"))
    assert ours.fit_status_ == 0
    assert ours.objective_ == pytest.approx(exact.objective_, rel=1e-7)
