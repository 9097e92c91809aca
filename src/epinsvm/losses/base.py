"""Losses of the shortfall u = 1 − y·f(x), each as data for the one dual."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.solvers.dual import Dual, Solution

Solve = Callable[[Dual, Solution | None], Solution]

_MAX_ROUNDS = 200
_DEFINING = ("__call__", "dual", "rounds")


class Fit(NamedTuple):
    """A model f = Kβ + b on its training rows, with its certificate."""

    solution: Solution
    intercept: float
    objective: float
    dual_gap: float  # NaN for a formula, which has no dual.
    stationarity: float = math.nan  # Of a formula.


@dataclass(frozen=True)
class Loss:
    """L(u) = max over −slope ≤ v ≤ cap of v·u − curvature·v²/2.

    `slope` is the price of being right by more than the margin and `cap` the price of falling
    short; `curvature` rounds off the kink between them. The defaults give the hinge.

    A subclass that overrides `__call__` alone is minimised from that formula.
    """

    slope: float = 0.0
    cap: float = 1.0
    curvature: float = 0.0

    def __post_init__(self) -> None:
        if self.is_formula:
            return
        if not (self.cap > 0 and self.slope > -self.cap and 0 <= self.curvature < math.inf):
            raise ValueError(f"{self} needs cap > 0, slope > -cap and curvature >= 0.")
        if math.inf in (self.slope, self.cap) and (self.curvature == 0 or self.slope < 0):
            raise ValueError(
                f"{self} has an infinite end, so it needs curvature > 0 and slope >= 0."
            )

    def __call__(self, u: Floats) -> Floats:
        if self.curvature == 0:
            return np.asarray(np.maximum(self.cap * u, -self.slope * u))
        v = np.clip(u / self.curvature, -self.slope, self.cap)
        return np.asarray(v * u - self.curvature * v * v / 2)

    @property
    def is_pinball(self) -> bool:
        """Whether a change of slope or C only moves the dual's box, along a straight line."""
        return type(self) is Loss and self.curvature == 0

    @property
    def is_formula(self) -> bool:
        """Whether only its values are known, so that it takes a descent and has no dual."""
        kind: type = type(self)
        return _is_formula(kind)

    def dual(self, y: Floats, costs: Floats) -> Dual:
        """The dual for labels ±1, where each row's loss counts `costs` times."""
        if self.is_formula:
            raise ValueError(f"{self} is a formula and has no dual. Fit it with an estimator.")
        below, above = self.slope * costs, self.cap * costs
        if self.curvature:
            # No optimum beats f = 0 with a β this large, so it can stand in for infinity.
            beyond = 2 * np.sqrt(costs * costs.sum()) / self.curvature
            below, above = (np.where(np.isinf(end), beyond, end) for end in (below, above))
        return boxed(y, y, below, above, self.curvature / costs)

    def rounds(
        self, solve: Solve, y: Floats, costs: Floats, start: Solution | None
    ) -> Iterator[Fit]:
        """The model after each dual that this loss takes; the last is the answer."""
        dual = self.dual(y, costs)
        solution = solve(dual, start)
        intercept = dual.intercept(solution.beta, solution.outputs)
        objective = self.objective(y, costs, solution, intercept)
        yield Fit(
            solution,
            intercept,
            objective,
            objective - dual.objective(solution.beta, solution.outputs),
        )

    def minimise(self, solve: Solve, y: Floats, costs: Floats, start: Solution | None) -> Fit:
        rounds, iterations = self.rounds(solve, y, costs, start), 0
        for fit in islice(rounds, _MAX_ROUNDS):
            iterations += fit.solution.iterations
            if not fit.solution.converged:
                break
        converged = fit.solution.converged and next(rounds, None) is None
        solution = fit.solution._replace(iterations=iterations, converged=converged)
        if not solution.plane:
            return fit._replace(solution=solution)
        excess = solution.half_norm - float(solution.beta @ solution.outputs) / 2
        return Fit(
            solution, fit.intercept, fit.objective + excess, fit.dual_gap + solution.plane.mismatch
        )

    def objective(self, y: Floats, costs: Floats, solution: Solution, intercept: float) -> float:
        """The primal: ½‖w‖² + Σ costs · L(u)."""
        shortfall = 1 - y * (solution.outputs + intercept)
        return float(solution.beta @ solution.outputs / 2 + costs @ self(shortfall))


@cache
def _is_formula(kind: type) -> bool:
    """An inherited dual belongs to the formula that the subclass has replaced."""
    defined = ([name for name in _DEFINING if name in vars(each)] for each in kind.__mro__)
    return next(filter(None, defined)) == ["__call__"]


def slope_limit(y: Floats, weights: Floats) -> float:
    """The ratio of slope to cap at and below which the primal has no minimum on these rows."""
    lighter, heavier = sorted([weights @ (y > 0), weights @ (y < 0)])
    return float(-lighter / heavier * (1 - 1e-12))


def boxed(y: Floats, linear: Floats, below: Floats, above: Floats, ridge: Floats) -> Dual:
    """The dual with −below ≤ yβ ≤ above."""
    positive = y > 0
    return Dual(linear, -np.where(positive, below, above), np.where(positive, above, below), ridge)
