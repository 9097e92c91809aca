"""Losses that are fitted from their formulas, and twin models, against the usual routes.

Each peer gets its kernel matrix computed once for each fold and γ. It is timed on a sample of the
grid, on one fold, and that time is scaled to the whole search.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import cvxpy as cp
import numpy as np
from measure import Data, Row, describe, peak_megabytes, race, row
from scipy.optimize import minimize
from sklearn import svm
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold

from epinsvm import SVC, Candidates, FormulaSVC, PathSearchCV, RescaledHingeSVC, TwinSVC
from epinsvm.arrays import Floats

_FEATURES, _FOLDS = 20, 5
_SHARED = {"C": [2.0**power for power in range(-5, 8, 2)], "gamma": [2**-7, 2**-5, 2**-3]}
_FIT = """
import time
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from epinsvm import RescaledHingeSVC
X, y = make_classification(20_000, 20, n_informative=10, flip_y=0.1, random_state=1)
RescaledHingeSVC().fit(scale(X)[:{rows}], y[:{rows}])
time.sleep(0.6)
"""
# For a kernel matrix and labels: from C and the loss's parameter to the peer's objective.
Peer = Callable[[Floats, Floats], Callable[[float, float], float]]


def cauchy(u: Floats, width: float) -> Floats:
    return np.log1p((u / width) ** 2)


def _reweighting(K: Floats, y: Floats) -> Callable[[float, float], float]:
    def fit(C: float, eta: float) -> float:
        weights, last = np.ones(len(y)), np.inf
        for _ in range(100):
            model = svm.SVC(C=C, kernel="precomputed").fit(K, y, weights)
            beta = model.dual_coef_[0]
            outputs = beta @ K[model.support_]
            decay = np.exp(-eta * np.maximum(1 - y * (outputs + model.intercept_[0]), 0))
            ceiling = -1 / np.expm1(-eta)
            objective = beta @ outputs[model.support_] / 2 + C * ceiling * (1 - decay).sum()
            if last - objective < 1e-5 * objective:
                break
            weights, last = eta * ceiling * decay, objective
        return float(objective)

    return fit


def _lbfgs(K: Floats, y: Floats) -> Callable[[float, float], float]:
    """On a Cholesky factor, where it takes far fewer steps than on β, and with the derivative."""
    F = np.linalg.cholesky(K + 1e-10 * np.eye(len(K)))

    def primal(plane: Floats, C: float, width: float) -> tuple[float, Floats]:
        w = plane[:-1]
        u = 1 - y * (F @ w + plane[-1])
        pull = -C * y * 2 * u / (width**2 + u**2)
        return w @ w / 2 + C * cauchy(u, width).sum(), np.append(w + pull @ F, pull.sum())

    start = np.zeros(len(y) + 1)
    return lambda *point: minimize(primal, start, point, jac=True, method="L-BFGS-B").fun


def _cvxpy_twins(K: Floats, y: Floats) -> Callable[[float, float], float]:
    """The dual, with its box as bounds, by the dense solver: cvxpy's fastest route."""

    def plane(own: Floats, C: float, own_weight: float) -> float:
        bounds = [np.where(own, -np.inf, -C), np.where(own, np.inf, 0)]
        beta = cp.Variable(len(y), bounds=bounds)
        quadratic = cp.quad_form(beta, cp.psd_wrap(K + np.diag(own / (own_weight * C))))
        problem = cp.Problem(cp.Minimize(quadratic / 2 + ~own @ beta), [cp.sum(beta) == 0])
        return -float(problem.solve(solver="PIQP", backend="dense"))

    return lambda *point: plane(y > 0, *point) + plane(y < 0, *point)


def _objectives(model: Any, grid: dict[str, list[float]], X: Floats, y: Floats) -> dict[Any, float]:
    """Of the models that a search scores, at each point of the grid."""
    points = list(product(*grid.values()))
    models = [clone(model).set_params(**dict(zip(grid, each, strict=True))) for each in points]
    return {
        points[number]: batch.fitted(index).objective_
        for batch in Candidates(models).fit(X, y)
        for index, number in enumerate(batch.candidates)
    }


def _tuning(
    data: Data,
    work: str,
    model: Any,
    axis: dict[str, list[float]],
    name: str,
    peer: Peer,
    samples: dict[int, int],
) -> Iterator[Row]:
    (values,) = axis.values()
    for size, count in samples.items():
        X, y = data.rows(_FEATURES, size)
        folds = list(StratifiedKFold(_FOLDS).split(X, y))
        search = PathSearchCV(model, _SHARED | axis, cv=folds, refit=False)
        ((ours, _),) = race(partial(search.fit, X, y))
        X, y = X[folds[0][0]], y[folds[0][0]]
        searched = _objectives(model, _SHARED | axis, X, y)
        # The axes' lengths 7 and 3 share no factor, so these points cover each axis evenly.
        points = list(product(range(3), range(21)))[:count]
        preparing, fitting, excess = [], [], []
        for turn, n in points:
            C, gamma = _SHARED["C"][(3 + 2 * n) % 7], _SHARED["gamma"][(n + 1) % 3]
            value = values[(n + 1 + n // 3 + turn) % len(values)]
            started = time.perf_counter()
            fit = peer(rbf_kernel(X, gamma=gamma), y)
            preparing.append(time.perf_counter() - started)
            objective = fit(C, value)
            fitting.append(time.perf_counter() - started - preparing[-1])
            excess.append(float(searched[C, gamma, value] / objective - 1))
        each_matrix = np.mean(preparing) + np.mean(fitting) * len(_SHARED["C"]) * len(values)
        theirs = float(each_matrix * len(_SHARED["gamma"]) * _FOLDS)
        yield row(work, describe(_FEATURES), size, ours, name, theirs, excess=max(excess))


def tuning_the_rescaled_hinge(data: Data) -> Iterator[Row]:
    work, name = "Tuning the rescaled hinge", "reweighting around SVC"
    axis, samples = {"eta": [0.5, 1, 2]}, {500: 21, 2000: 7}
    yield from _tuning(data, work, RescaledHingeSVC(), axis, name, _reweighting, samples)


def tuning_a_formula(data: Data) -> Iterator[Row]:
    work, axis, samples = "Tuning a plain formula", {"width": [0.5, 1, 2]}, {500: 21, 2000: 7}
    yield from _tuning(data, work, FormulaSVC(cauchy), axis, "L-BFGS", _lbfgs, samples)


def tuning_the_twin(data: Data) -> Iterator[Row]:
    work, axis, samples = "Tuning the twin SVM", {"own_weight": [0.25, 1, 4]}, {500: 7, 2000: 2}
    yield from _tuning(data, work, TwinSVC(), axis, "cvxpy", _cvxpy_twins, samples)


def large_bounded_fit(data: Data) -> Iterator[Row]:
    X, y = data.rows(_FEATURES, 20_000)
    models = RescaledHingeSVC(), svm.SVC(), SVC()
    (ours, _), *others = race(*(partial(model.fit, X, y) for model in models))
    # Beyond what the process holds after a small fit, which loads the compiled code.
    small, whole = (
        peak_megabytes([sys.executable, "-c", _FIT.format(rows=rows)]) for rows in (200, len(y))
    )
    megabytes = whole - small
    for name, (theirs, _) in zip(("SVC's hinge", "our hinge"), others, strict=True):
        work = "Gaussian, rescaled hinge"
        yield row(work, describe(_FEATURES), len(y), ours, name, theirs, C=1, megabytes=megabytes)
