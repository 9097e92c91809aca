"""The further losses, against primals written here."""

import cvxpy as cp
import numpy as np
import pytest
from primal import huber_pinball, primal_optimum
from samples import features_of, noisy
from sklearn.metrics.pairwise import rbf_kernel

from epinsvm import (
    AbsoluteSVC,
    HuberPinSVC,
    InsensitivePinSVC,
    Loss,
    PinSVC,
    SquaredSVC,
    TruncatedPinSVC,
)
from epinsvm.solvers.fast import FastSolver
from epinsvm.solvers.kernels import Kernel

CONVEX = [
    (PinSVC(tau=-0.3), lambda u: cp.maximum(u, 0.3 * u)),
    (AbsoluteSVC(), cp.abs),
    (SquaredSVC(), lambda u: cp.square(u) / 2),
    (HuberPinSVC(tau=0.4, delta=0.7), lambda u: huber_pinball(u, 0.4, 0.7)),
    (HuberPinSVC(tau=0, delta=0.2), lambda u: huber_pinball(u, 0, 0.2)),
    (InsensitivePinSVC(tau=0.4, epsilon=0.2), lambda u: cp.maximum(u - 0.2, 0, -0.4 * u - 0.2)),
    (InsensitivePinSVC(tau=0, epsilon=0.3), lambda u: cp.pos(u - 0.3)),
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


@pytest.mark.parametrize("seed", range(6))
def test_the_truncated_loss_never_rises(seed):
    X, y = noisy(seed=seed)
    kernel = Kernel(["linear", "rbf"][seed % 2], 0.1)
    K, tau, s = kernel.between(X, X), 0.5, 0.1
    loss = TruncatedPinSVC(tau=tau, s=s).loss()
    objectives = []
    for fit in loss.rounds(FastSolver(K, 1e-9, -1, 2**24).solve, y * 1.0, np.ones(len(y)), None):
        beta = fit.solution.beta
        u = 1 - y * (K.dense() @ beta + fit.intercept)
        losses = np.maximum(0, (1 + tau) * u) - np.maximum(0, tau * (u + s)) + tau * s
        objectives.append(beta @ K.dense() @ beta / 2 + losses.sum())
        assert beta.sum() == pytest.approx(0, abs=1e-10)
        assert fit.objective == pytest.approx(objectives[-1])
    assert objectives[-1] < objectives[0] and np.diff(objectives).max() < 1e-7
    for solver in ("auto", "cvxpy"):
        model = TruncatedPinSVC(1, tau, s, kernel=kernel.name, gamma=0.1, solver=solver, tol=1e-9)
        assert model.fit(X, y).objective_ == pytest.approx(objectives[-1], rel=1e-6)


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
