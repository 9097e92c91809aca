"""The one problem that every solver solves, and what follows from any solution of it."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.solvers.jit import compiled, helper, shared

# A variable this close to a bound, as a share of its box, counts as lying on it.
ON_BOUND = 1e-11


class Slack(NamedTuple):
    """The gradients of the variables that can rise (else −∞) and that can fall (else +∞)."""

    rising: Floats
    falling: Floats
    highest: float
    lowest: float

    @property
    def violation(self) -> float:
        """Of the KKT conditions. β is optimal when it is zero or less."""
        return self.highest - self.lowest

    @property
    def free(self) -> Mask:
        return np.asarray(self.rising == self.falling)


class Dual(NamedTuple):
    """Maximise linearᵀβ − ½ βᵀ(K + diag(ridge))β subject to Σβ = 0 and lower ≤ β ≤ upper.

    The kernel matrix K belongs to the solver, which solves many duals over one K.
    Throughout, `outputs` means Kβ: the decision values without the intercept.
    """

    linear: Floats
    lower: Floats
    upper: Floats
    ridge: Floats

    def take(self, rows: Indices) -> Dual:
        return Dual(self.linear[rows], self.lower[rows], self.upper[rows], self.ridge[rows])

    def towards(self, other: Dual, share: float) -> Dual:
        """The dual whose box lies that share of the way to the other's."""
        return self._replace(
            lower=(1 - share) * self.lower + share * other.lower,
            upper=(1 - share) * self.upper + share * other.upper,
        )

    def gradient(self, beta: Floats, outputs: Floats) -> Floats:
        return self.linear - outputs - self.ridge * beta

    def objective(self, beta: Floats, outputs: Floats) -> float:
        return float(beta @ (self.linear + self.gradient(beta, outputs))) / 2

    def slack(self, beta: Floats, outputs: Floats) -> Slack:
        rising, falling = np.empty((2, len(beta)))
        return Slack(rising, falling, *fill_slack(self, beta, outputs, rising, falling))

    def violation(self, beta: Floats, outputs: Floats) -> float:
        return self.slack(beta, outputs).violation

    def intercept(self, beta: Floats, outputs: Floats) -> float:
        """The b that minimises the primal for this β; of an interval, the midpoint."""
        return best_intercept(self, beta, outputs, np.empty(len(beta)), np.empty(len(beta)))

    def primal(self, solution: Solution) -> float:
        """The objective of the model that a solution stands for, which no dual value exceeds."""
        beta, outputs = solution.beta, solution.outputs
        return solution.half_norm + total_loss(self, outputs, self.intercept(beta, outputs))

    def feasible(self, beta: Floats) -> Floats:
        """A point near β that lies in the box and sums to zero."""
        beta = beta.copy()
        restore(self.lower, self.upper, beta)
        return beta


class Plane(NamedTuple):
    """A linear model's own w. Summing Xᵀβ can cancel all the digits that a long column needs."""

    w: Floats
    mismatch: float  # ½‖w − Xᵀβ‖², which adds to the duality gap.


class Solution(NamedTuple):
    """A feasible β with its Kβ, and how far the solver got. With a plane, `outputs` is Xw."""

    beta: Floats
    outputs: Floats
    iterations: int = 0
    converged: bool = True
    plane: Plane | None = None

    @property
    def half_norm(self) -> float:
        """½‖w‖²."""
        return float(self.plane.w @ self.plane.w if self.plane else self.beta @ self.outputs) / 2

    def scaled(self, factor: float) -> Solution:
        plane = self.plane and Plane(self.plane.w * factor, self.plane.mismatch * factor**2)
        return Solution(self.beta * factor, self.outputs * factor, plane=plane)


class Stops(NamedTuple):
    """Points on the way from one dual to another, and where to write their β and b."""

    shares: Floats  # Ascending, and the last is 1.
    places: Indices  # The rows of the two arrays below.
    beta: Floats
    intercept: Floats


@shared
def fill_slack(
    dual: Dual,
    beta: Floats,
    outputs: Floats,
    rising: Floats,
    falling: Floats,
) -> tuple[float, float]:
    linear, lower, upper, ridge = dual
    largest = np.int64(0)  # Sizes sort like their bit patterns, and an integer max vectorises.
    for i in range(len(beta)):
        largest = max(largest, np.float64(abs(beta[i])).view(np.int64))
    for i in range(len(beta)):
        gradient = linear[i] - outputs[i] - ridge[i] * beta[i]
        margin = ON_BOUND * min(upper[i] - lower[i], np.int64(largest).view(np.float64))
        rising[i] = gradient if beta[i] < upper[i] - margin else -np.inf
        falling[i] = gradient if beta[i] > lower[i] + margin else np.inf
    top, bottom, broken = _ordered(-np.inf), _ordered(np.inf), False
    for i in range(len(beta)):
        top, bottom = max(top, _ordered(rising[i])), min(bottom, _ordered(falling[i]))
        broken |= np.isnan(outputs[i])
    return (np.inf if broken else _unordered(top)), _unordered(bottom)


@helper
def _ordered(value: float) -> np.int64:
    """An integer that sorts as the value does."""
    bits = np.float64(value).view(np.int64)
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


@helper
def _unordered(key: np.int64) -> float:
    return float(np.int64(key ^ ((key >> 63) & 0x7FFFFFFFFFFFFFFF)).view(np.float64))


@compiled
def restore(lower: Floats, upper: Floats, beta: Floats) -> None:
    excess = size = 0.0
    for i in range(len(beta)):
        beta[i] = min(max(beta[i], lower[i]), upper[i])
        excess += beta[i]
        size += abs(beta[i])
    for only_free in (True, False):  # Free variables give way first, so that few leave a bound.
        for i in range(len(beta)):
            if abs(excess) <= 1e-14 * size:
                return
            if not only_free or lower[i] < beta[i] < upper[i]:
                moved = min(max(beta[i] - excess, lower[i]), upper[i])
                excess -= beta[i] - moved
                beta[i] = moved


@shared
def best_intercept(
    dual: Dual,
    beta: Floats,
    outputs: Floats,
    rising: Floats,
    falling: Floats,
) -> float:
    """The primal's slope in b rises by a row's box width at that row's gradient.

    So its zero is a weighted quantile of the gradients, between the two that violate most.
    The last two arguments are working space.
    """
    highest, lowest = fill_slack(dual, beta, outputs, rising, falling)
    if not 1e-9 <= highest - lowest < np.inf:
        return (highest + lowest) / 2
    lower, upper = dual.lower, dual.upper
    values, widths, count, slope, total = rising, falling, 0, 0.0, 0.0
    for i in range(len(beta)):
        gradient = rising[i] if rising[i] > -np.inf else falling[i]
        width = upper[i] - lower[i]
        slope, total = slope + width * (gradient < lowest) - upper[i], total + width
        if lowest <= gradient <= highest:
            values[count], widths[count] = gradient, width
            count += 1
    first = _quantile(values[:count], widths, -slope - 1e-12 * total, highest)
    return (first + _quantile(values[:count], widths, -slope + 1e-12 * total, highest)) / 2


@helper
def _quantile(values: Floats, weights: Floats, needed: float, high: float) -> float:
    """The least value at or below which the weights reach `needed`; `high` if none does."""
    low, place = -np.inf, 0
    while True:
        for _ in range(len(values)):
            place = (place + 1) % len(values)
            if low < values[place] < high:
                break
        else:
            return high
        pivot, reached = values[place], 0.0
        for i in range(len(values)):
            reached += weights[i] * (values[i] <= pivot)
        low, high = (low, pivot) if reached >= needed else (pivot, high)
        place += int(0.618 * len(values))  # Sorted values would otherwise take a pass each.


@shared
def total_loss(dual: Dual, outputs: Floats, intercept: float) -> float:
    """The primal's loss term: each row's most that its β could gain from its residual."""
    (linear, lower, upper, ridge), total = dual, 0.0
    for i in range(len(outputs)):
        residual = linear[i] - outputs[i] - intercept
        unclipped = (
            residual / ridge[i] if ridge[i] > 0 else (upper[i] if residual > 0 else lower[i])
        )
        best = min(max(unclipped, lower[i]), upper[i])
        total += best * (residual - ridge[i] * best / 2)
    return total
