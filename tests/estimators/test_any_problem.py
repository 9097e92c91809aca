"""On awkward random problems, the model that `decision_function` computes is the optimum.

Nothing here uses the package's kernels or its dual. EPINSVM_CASES sets how many are drawn.
"""

import os
import warnings
from contextlib import suppress
from typing import NamedTuple

import cvxpy as cp
import numpy as np
import pytest
from primal import huber_pinball, primal_optimum
from samples import features_of
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from epinsvm import HuberPinSVC, InsensitivePinSVC, PinSVC, SquaredSVC

LOSSES = [
    (PinSVC, {"tau": 0}, cp.pos),
    (PinSVC, {"tau": 0}, cp.pos),
    (PinSVC, {"tau": 0.5}, lambda u: cp.maximum(u, -0.5 * u)),
    (PinSVC, {"tau": 2.7}, lambda u: cp.maximum(u, -2.7 * u)),
    (PinSVC, {"tau": -0.05}, lambda u: cp.maximum(u, 0.05 * u)),
    (SquaredSVC, {}, lambda u: cp.square(u) / 2),
    (HuberPinSVC, {"tau": 0, "delta": 0.5}, lambda u: huber_pinball(u, 0, 0.5)),
    (HuberPinSVC, {"tau": 0.4, "delta": 0.1}, lambda u: huber_pinball(u, 0.4, 0.1)),
    (InsensitivePinSVC, {"tau": 0.4}, lambda u: cp.maximum(u - 0.1, 0, -0.4 * u - 0.1)),
]


class Case(NamedTuple):
    model: object
    loss: object
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    is_sparse: bool
    awkward: str


def drawn(seed):
    random = np.random.RandomState(seed)
    kernel = random.choice(["linear", "rbf", "poly"], p=[0.45, 0.4, 0.15])
    rows = random.choice([6, 25, 80, 700 if kernel == "linear" else 120])
    X = random.randn(rows, random.choice([1, 3, 12, 650 if rows < 100 and seed % 4 == 0 else 30]))
    y = np.where(random.rand(rows) < random.choice([0.5, 0.7]), 1, -1)
    y[:4] = 1, -1, 1, -1
    X[:, 0] += y * random.choice([0, 1, 4])
    gamma = 10 ** random.uniform(-1.5, 0.5) / X.shape[1]
    awkward = random.choice(["nothing", "ties", "offset", "clusters", "cell", "column", "scale"])
    size = 10.0 ** random.choice([3, 5, 7, 9.2])
    if awkward == "ties":
        X = X.round()[random.randint(rows, size=rows)]
    elif awkward == "offset":
        X[:, random.randint(X.shape[1])] += size
    elif awkward == "clusters":
        X[::2, -1] += size
    elif awkward == "cell":
        X[random.randint(rows), -1] = 100 * size
    elif awkward == "column":
        X[:, -1] *= size
    elif awkward == "scale":
        X *= (scale := 10.0 ** random.choice([-6, -3, 2]))
        gamma /= scale**2 if random.rand() < 0.5 else 1
    weights = random.choice([0, 0.5, 1, 3], rows) if random.rand() < 0.4 else np.ones(rows)
    weights[:4] = 1
    kind, params, loss = LOSSES[random.randint(len(LOSSES))]
    options = {"kernel": kernel, "gamma": gamma, "degree": random.randint(2, 4), "coef0": seed % 2}
    tol = random.choice([1e-3, 1e-3, 1e-5, 1e-8])
    model = kind(10 ** random.uniform(-3, 3), **params, **options, tol=tol)
    return Case(model, loss, X, y, weights, random.rand() < 0.2, awkward)


def half_norm_and_features(model, X):
    """½‖w‖² of the model, and rows that pose its problem as a linear one, with their scales."""
    if model.kernel == "linear":
        centred = X - np.median(X, axis=0)
        scales = np.abs(centred).max(axis=0).clip(min=1)
        return (model.coef_**2).sum() / 2, centred / scales, scales
    if model.kernel == "rbf":
        K = np.exp(-model.gamma * cdist(X, X, "sqeuclidean"))
    else:
        K = (model.gamma * X @ X.T + model.coef0) ** model.degree
    beta = model.dual_coef_[0]
    return beta @ K[np.ix_(model.support_, model.support_)] @ beta / 2, features_of(K), 1.0


def outcome(seed):
    """Asserts that a quiet fit is right, and says whether the fit was quiet."""
    model, loss, X, y, weights, is_sparse, _ = drawn(seed)
    given = sparse.csr_array(X) if is_sparse else X
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            model.fit(given, y, weights)
    except ConvergenceWarning:
        return "warned"
    except ValueError as error:
        assert str(error).startswith("Column"), error
        return "refused"
    half_norm, features, scales = half_norm_and_features(model, X)
    u, costs = 1 - y * model.decision_function(given), model.C * weights
    objective = half_norm + costs @ loss(cp.Constant(u)).value
    # What rounding may cost: 1% of tol, and the zero band on every row.
    rounding = max(model.tol / 100, 1e-7) * abs(objective) + 1e-9 * costs.sum()
    rounding += 3e-7 * costs[u == 1].sum()
    assert model.objective_ == pytest.approx(objective, abs=3 * rounding)
    assert -rounding <= model.dual_gap_ <= 4 * model.tol * costs.sum() + rounding
    if np.abs(features).max() > 1e4:  # The eigenvectors of such a kernel matrix are rounding.
        return "unchecked"
    with suppress(cp.SolverError):  # The reference has its limits too.
        optimum = primal_optimum(features, y, costs, loss, scales)
        if optimum is not None:
            assert objective <= optimum + model.dual_gap_ + 3 * rounding
            return "right"
    return "unchecked"


def test_no_quiet_fit_is_wrong():
    found = {}
    for seed in range(int(os.environ.get("EPINSVM_CASES", 150))):
        try:
            found[seed] = outcome(seed)
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {error}") from error
    # A polynomial of a huge column can be past float64. Hardly anything else may fail.
    others = [each for seed, each in found.items() if drawn(seed).model.kernel != "poly"]
    assert others.count("right") > 0.97 * len(others)
