"""The one problem that every solver solves, and what follows from any solution of it."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.solvers.jit import compiled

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

    def take(self, rows: Indices) -> "Dual":
        return Dual(self.linear[rows], self.lower[rows], self.upper[rows], self.ridge[rows])

    def towards(self, other: "Dual", share: float) -> "Dual":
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
        return Slack(rising, falling, *_slack(*self, beta, outputs, rising, falling))

    def violation(self, beta: Floats, outputs: Floats) -> float:
        return self.slack(beta, outputs).violation

    def intercept(self, beta: Floats, outputs: Floats) -> float:
        """The b that minimises the primal for this β; of an interval, the midpoint."""
        _, _, highest, lowest = self.slack(beta, outputs)
        if highest - lowest < 1e-9:
            return (highest + lowest) / 2
        return _quantile(self.gradient(beta, outputs), self.lower, self.upper, lowest, highest)

    def feasible(self, beta: Floats) -> Floats:
        """A point near β that lies in the box and sums to zero."""
        beta = beta.copy()
        _restore(self.lower, self.upper, beta)
        return beta


class Solution(NamedTuple):
    """A feasible β with its Kβ, and how far the solver got."""

    beta: Floats
    outputs: Floats
    iterations: int = 0
    converged: bool = True

    def scaled(self, factor: float) -> "Solution":
        return Solution(self.beta * factor, self.outputs * factor)


class Stops(NamedTuple):
    """Points on the way from one dual to another, and where to write their β and b."""

    shares: Floats  # Ascending, and the last is 1.
    places: Indices  # The rows of the two arrays below.
    beta: Floats
    intercept: Floats


@compiled
def _slack(
    linear: Floats,
    lower: Floats,
    upper: Floats,
    ridge: Floats,
    beta: Floats,
    outputs: Floats,
    rising: Floats,
    falling: Floats,
) -> tuple[float, float]:
    largest = np.int64(0)  # Sizes sort like their bit patterns, and an integer max vectorises.
    for i in range(len(beta)):
        largest = max(largest, np.float64(abs(beta[i])).view(np.int64))
    for i in range(len(beta)):
        gradient = linear[i] - outputs[i] - ridge[i] * beta[i]
        margin = ON_BOUND * min(upper[i] - lower[i], np.int64(largest).view(np.float64))
        rising[i] = gradient if beta[i] < upper[i] - margin else -np.inf
        falling[i] = gradient if beta[i] > lower[i] + margin else np.inf
    highest, lowest = -np.inf, np.inf
    for i in range(len(beta)):
        if not rising[i] <= highest:
            highest = np.inf if np.isnan(rising[i]) else rising[i]
        lowest = min(lowest, falling[i])
    return highest, lowest


@compiled
def _restore(lower: Floats, upper: Floats, beta: Floats) -> None:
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


def _quantile(gradient: Floats, lower: Floats, upper: Floats, low: float, high: float) -> float:
    """The intercept of an inexact β, known to lie between `low` and `high`.

    The primal's slope in b rises by a row's box width at that row's gradient, so its zero is a
    weighted quantile of the gradients.
    """
    width, below = upper - lower, gradient < low
    inside = (~below & (gradient <= high)).nonzero()[0]
    if not len(inside):
        return np.nan
    inside = inside[gradient[inside].argsort()]
    slope = width[inside].cumsum() + (width @ below - upper.sum())
    flat = 1e-12 * width.sum()
    first, last = slope[:-1].searchsorted((-flat, flat))
    return float(gradient[inside[first]] + gradient[inside[last]]) / 2
