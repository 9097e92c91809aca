"""Data for the tests, and the primal written without the package."""

from functools import cache

import cvxpy as cp
import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import minmax_scale

from epinsvm.study.data.get import load
from epinsvm.study.data.source import Source


@cache
def catalogue_set(name):
    return load(Source(name=name, source="bundled"))


@cache
def bundled(name):
    """All rows of a bundled set, scaled to [0, 1], with labels ±1."""
    dataset = catalogue_set(name)
    return minmax_scale(dataset.X), np.where(dataset.positive, 1, -1)


def noisy(rows=120, features=5, seed=0, **options):
    """Overlapping classes. Two classes are labelled ±1."""
    X, y = make_classification(
        rows, features, n_informative=3, n_redundant=0, flip_y=0.1, random_state=seed, **options
    )
    return X, 2 * y - 1


def pinball_objective(model, X, y, slope, weights=1.0):
    """The primal of a fitted model, from its support vectors and scikit-learn's kernel."""
    beta, vectors = model.dual_coef_[0], X[model.support_]
    if model.kernel == "linear":
        outputs = X @ (vectors.T @ beta)
    else:
        outputs = rbf_kernel(X, vectors, gamma=model.gamma) @ beta
    u = 1 - y * (outputs + model.intercept_[0])
    loss = np.sum(weights * np.maximum(u, -slope * u))
    return beta @ outputs[model.support_] / 2 + model.C * loss


def features_of(K):
    """Rows whose inner products are K."""
    values, vectors = np.linalg.eigh(K)
    return vectors * np.sqrt(values.clip(min=0))


def primal_optimum(X, y, C, loss):
    """The least value of ½‖w‖² + C Σ loss(u), where `loss` builds a cvxpy expression."""
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    u = 1 - cp.multiply(y, X @ w + b)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(loss(u))))
    return problem.solve(solver="CLARABEL", tol_gap_rel=1e-10, tol_feas=1e-10)
