"""The twin models, against primals written here."""

import pickle

import cvxpy as cp
import numpy as np
import pytest
from primal import huber_pinball
from samples import features_of, noisy
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV

from epinsvm import (
    SVC,
    Candidates,
    PathSearchCV,
    PinMarginTwinSVC,
    PinSphereTwinSVC,
    PinTwinSVC,
    SmoothPinTwinSVC,
    SquaredTwinSVC,
    TwinSVC,
)


def pinball(u):
    return cp.maximum(u, -0.3 * u)


def plane(loss):
    def primal(F, own, C, weights, w, b):
        f = F @ w + b
        near = 2 * C / 2 * weights[own] @ cp.square(f[own])
        return cp.sum_squares(w) / 2 + near + C * weights[~own] @ loss(1 + f[~own])

    return primal


def mean(values, weights, rows):
    return weights[rows] @ values[rows] / weights[rows].sum()


def margin(F, own, C, weights, w, b):
    f = F @ w + b
    return (
        cp.sum_squares(w) / 2
        + 0.4 * C * mean(f, weights, ~own)
        + C * mean(pinball(-f), weights, own)
    )


def sphere(F, own, C, weights, a, b):
    """With b = R² − ‖a‖², in which it is convex."""
    nu, rest = 0.4 * min(C, 1), (F**2).sum(axis=1) - 2 * F @ a
    inside = C * mean(pinball(b - rest), weights, ~own)
    return (1 - nu) * cp.sum_squares(a) + mean(rest, weights, own) - nu * b + inside


TWINS = [
    (TwinSVC(own_weight=2), plane(cp.pos)),
    (SquaredTwinSVC(own_weight=2), plane(lambda u: cp.square(u) / 2)),
    (PinTwinSVC(own_weight=2, tau=0.3), plane(pinball)),
    (SmoothPinTwinSVC(own_weight=2, tau=0.3), plane(lambda u: huber_pinball(u, 0.3, 0.5))),
    (PinMarginTwinSVC(nu=0.4, tau=0.3), margin),
    (PinSphereTwinSVC(nu=0.4, tau=0.3), sphere),
]
MODELS = [model for model, _ in TWINS]


@pytest.mark.parametrize(("model", "primal"), TWINS, ids=map(repr, MODELS))
@pytest.mark.parametrize(
    ("kernel", "rows", "C", "solver"),
    [("linear", 700, 0.3, "auto"), ("rbf", 50, 8, "auto"), ("rbf", 50, 0.5, "cvxpy")],
)
def test_each_function_reaches_its_primal_optimum(model, primal, kernel, rows, C, solver):
    X, y = noisy(rows, weights=[0.6], n_clusters_per_class=1, class_sep=2)
    weights = np.random.RandomState(0).uniform(0.5, 2, rows)
    F = X if kernel == "linear" else features_of(rbf_kernel(X, gamma=0.3))
    model = clone(model).set_params(C=C, kernel=kernel, gamma=0.3, solver=solver, tol=1e-7)
    model.fit(X, y, weights)
    total, distances = 0, []
    for code, label in enumerate(model.classes_):
        w, b = cp.Variable(F.shape[1]), cp.Variable()
        objective = primal(F, y == label, C, weights, w, b)
        optimum = cp.Problem(cp.Minimize(objective)).solve(
            "CLARABEL", tol_gap_abs=1e-11, tol_gap_rel=1e-10
        )
        w.value, b.value = model.dual_coef_[code] @ F[model.support_], model.intercept_[code]
        f, norm = F @ w.value + b.value, np.linalg.norm(w.value)
        if primal is sphere:
            b.value = model.scale_[code] - norm**2
            distances.append(((F - w.value) ** 2).sum(axis=1) / model.scale_[code])
        else:
            distances.append(-f / norm if primal is margin else np.abs(f))
        assert objective.value == pytest.approx(optimum, rel=1e-5)
        total += optimum
    assert model.objective_ == pytest.approx(total, rel=1e-5)
    assert abs(model.dual_gap_) < 1e-5 * abs(total)
    assert model.decision_function(X) == pytest.approx(distances[0] - distances[1], abs=1e-5)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_search_of_three_classes_gives_the_scores_of_single_fits(model):
    X, y = noisy(90, n_classes=3, n_clusters_per_class=1, class_sep=2)
    model, grid = clone(model).set_params(tol=1e-7), {"C": [0.25, 4], "kernel": ["linear", "rbf"]}
    ours, theirs = (kind(model, grid, cv=2).fit(X, y) for kind in (PathSearchCV, GridSearchCV))
    assert ours.cv_results_["mean_test_score"] == pytest.approx(
        theirs.cv_results_["mean_test_score"]
    )
    best = pickle.loads(pickle.dumps(ours.best_estimator_))
    assert ours.best_score_ > 0.75
    assert np.array_equal(best.predict(X), best.classes_[best.distances(X).argmin(axis=1)])


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_an_offset_or_a_sparse_matrix_changes_no_linear_model(model):
    (X, y), model = noisy(), clone(model).set_params(kernel="linear", tol=1e-8)
    expected = model.fit(X, y).decision_function(X)
    for rows in (X + 1e5, sparse.csr_array(X)):
        assert model.fit(rows, y).decision_function(rows) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("rows", [100, 700])
def test_a_margin_twin_without_a_direction_has_no_opinion(rows):
    X, y = np.random.RandomState(0).randn(rows, 2), np.arange(rows) % 2
    model = PinMarginTwinSVC(kernel="linear").fit(X, y)
    assert not model.coef_.any() and not model.decision_function(X).any()


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("solver", ["auto", "cvxpy"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_row_as_near_to_two_classes_goes_to_the_first(model, solver, n_classes):
    """The last class is the mirror image of the one before it, and the rows lie on the mirror."""
    random = np.random.RandomState(0)
    half = random.randn(20, 2) / 2 + [1, 0]
    far = random.randn(10, 2) / 2 + [0, 9]
    classes = [np.vstack([far, far * [-1, 1]]), half, half * [-1, 1]][-n_classes:]
    model = clone(model).set_params(gamma=0.5, solver=solver, tol=1e-9)
    model.fit(np.vstack(classes), np.repeat(range(n_classes), 20))
    mirror = np.column_stack([np.zeros(30), np.linspace(-0.5, 0.5, 30)])
    distances = model.distances(mirror)
    assert np.array_equal(distances[:, -2], distances[:, -1])
    assert (model.predict(mirror) == n_classes - 2).all()


def test_models_of_different_kinds_share_no_path():
    assert len(Candidates([SVC(), *MODELS]).families) == 4


def test_a_sphere_refuses_a_kernel_without_a_diagonal():
    X, y = noisy()
    with pytest.raises(ValueError, match=r"needs K\(x, x\)"):
        PinSphereTwinSVC(kernel="precomputed").fit(X @ X.T, y)
