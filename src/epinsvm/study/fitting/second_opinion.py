"""Check a local optimum by other means: scikit-learn's kernels, and L-BFGS on the primal."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics.pairwise import pairwise_kernels

from epinsvm.arrays import Floats

_BESIDE = 1e-5  # A row this close to a kink counts as lying on it.
_STEPS = 50
_NEARBY = 1e-3  # Of the way to L-BFGS's end.


class Opinion(NamedTuple):
    objective: float  # Of the model, from its coefficients.
    gain: float  # By how much L-BFGS lowers that, starting from the model.
    downhill: float  # The gain if the way there falls from the start; if not, it is another valley.


def second_opinion(model: Any, X: Floats, y: Floats) -> Opinion:
    """Summed over the pairs of classes."""
    with np.errstate(all="ignore"):
        opinions = [_of_pair(model.loss(), *pair) for pair in _pairs(model, X, y)]
    return Opinion(*np.sum(opinions, axis=0).tolist())


def _pairs(
    model: Any, X: Floats, y: Floats
) -> Iterator[tuple[Callable[[Floats], Floats], Floats, Floats, Floats]]:
    """For each pair: the product with its kernel matrix, its labels, costs, and β with b."""
    codes, n_classes = np.searchsorted(model.classes_, y), len(model.classes_)
    coef, sign = np.zeros((n_classes - 1, len(y))), 1 if n_classes == 2 else -1
    coef[:, model.support_] = model.dual_coef_
    for (first, second), b in zip(combinations(range(n_classes), 2), model.intercept_, strict=True):
        rows = np.flatnonzero((codes == first) | (codes == second))
        later = codes[rows] == second
        beta = coef[np.where(later, first, second - 1), rows]
        costs = model.C * model.class_weight_[codes[rows]]
        yield _product(model, X[rows]), 2.0 * later - 1, costs, sign * np.append(beta, b)


def _product(model: Any, X: Floats) -> Callable[[Floats], Floats]:
    if model.kernel == "linear":
        return lambda beta: X @ (beta @ X)
    form = {"gamma": model.gamma_, "degree": model.degree, "coef0": model.coef0}
    K = pairwise_kernels(X, metric=model.kernel, filter_params=True, **form)
    return lambda beta: K @ beta


def _of_pair(
    loss: Callable[[Floats], Floats],
    product: Callable[[Floats], Floats],
    y: Floats,
    costs: Floats,
    start: Floats,
) -> Opinion:
    def primal(point: Floats) -> tuple[float, Floats]:
        beta, outputs = point[:-1], product(point[:-1])
        u = 1 - y * (outputs + point[-1])
        sides = [(loss(u + s + 1e-7) - loss(u + s - 1e-7)) / 2e-7 for s in (-_BESIDE, _BESIDE)]
        # On a kink, the slope nearest to the row's β gives the steepest way down.
        pull = y * costs * np.clip(y * beta / costs, np.minimum(*sides), np.maximum(*sides))
        value = float(beta @ outputs / 2 + costs @ loss(u))
        return value, np.append(product(beta - pull), -pull.sum())

    objective = primal(start)[0]
    end = minimize(primal, start, jac=True, method="L-BFGS-B", options={"maxfun": _STEPS}).x
    gain = max(0.0, objective - primal(end)[0])
    at_first = (objective - primal(start + _NEARBY * (end - start))[0]) / _NEARBY
    return Opinion(objective, gain, max(0.0, min(gain, at_first)))
