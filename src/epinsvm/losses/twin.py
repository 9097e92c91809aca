"""Twin models: a function for each class, fitted to its own rows against all others.

Each is the one dual. Throughout, y is +1 for the class's own rows and −1 for the others.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Loss
from epinsvm.solvers.dual import Dual, Solution, total_loss

_FLAT = 1e-4  # An f that varies less may be the solver's error around w = 0.


class Side(NamedTuple):
    """One class against the rest."""

    y: Floats
    weights: Floats
    shares: Floats  # Each row's weight as a share of its side's.
    to_mean: Floats  # For spheres: each row's product with the own rows' mean, and with itself.
    diagonal: Floats


class Member(NamedTuple):
    """A class's function f = Kβ + b. `to_model` is the factor from the dual's β to this one."""

    to_model: float
    intercept: float
    scale: float  # What `distances` divides by.
    objective: float
    dual_gap: float


@dataclass(frozen=True)
class Twin(Loss):
    """min ½‖w‖² + (ratio·C/2) Σ_own f² + C Σ_other L(1 + f). The nearer plane wins."""

    ratio: float = 1.0
    is_sphere: ClassVar[bool] = False

    def posed(self, side: Side, C: float) -> Dual:
        own, costs = side.y > 0, C * side.weights
        other, pull = self.dual(side.y, costs), self.ratio * costs
        # No optimum beats f = 0 with a β this large, so it can stand in for infinity.
        beyond = 2 * np.sqrt(pull * costs.sum())
        return Dual(
            np.where(own, 0, other.linear),
            np.where(own, -beyond, other.lower),
            np.where(own, beyond, other.upper),
            np.where(own, 1 / pull, other.ridge),
        )

    def member(self, side: Side, C: float, dual: Dual, solution: Solution) -> Member:
        intercept, objective, gap = _certified(dual, solution)
        # If classes overlap much, w = 0 can be best. Rounding would then decide every row.
        if np.ptp(solution.outputs) < _FLAT:
            flat = total_loss(dual, 0 * solution.outputs, -1.0)
            if flat <= objective * (1 + 1e-7):
                return Member(0.0, -1.0, 1.0, flat, gap + flat - objective)
        return Member(1.0, intercept, 1.0, objective, gap)

    def distances(self, values: Floats, scale: Floats, diagonal: Floats) -> Floats:
        """From the values of f, how far each row is from the class."""
        return np.abs(values)


class MarginTwin(Twin):
    """min ½‖w‖² + ν·mean_other f + C·mean_own L(−f), with ν = ratio·C. The larger f/‖w‖ wins."""

    def posed(self, side: Side, C: float) -> Dual:
        """C only scales the solution, so it is set where `tol` means what it does for an SVM."""
        own, costs = side.y > 0, _magnifier(side) / self.ratio * side.shares
        lower = np.where(own, -self.slope, -self.ratio) * costs
        return Dual(0 * costs, lower, np.where(own, costs, lower), 0 * costs)

    def member(self, side: Side, C: float, dual: Dual, solution: Solution) -> Member:
        intercept, objective, gap = _certified(dual, solution)
        factor = C * self.ratio / _magnifier(side)
        if np.ptp(solution.outputs) < _FLAT:
            # The classes overlap so much that w = 0, and f/‖w‖ would only magnify rounding.
            return Member(0.0, 0.0, 1.0, 0.0, factor**2 * (gap - objective))
        norm = factor * np.sqrt(2 * solution.half_norm)
        return Member(factor, factor * intercept, norm, factor**2 * objective, factor**2 * gap)

    def distances(self, values: Floats, scale: Floats, diagonal: Floats) -> Floats:
        return -values / scale


class SphereTwin(Twin):
    """min mean_own ‖φ − a‖² − νR² + C·mean_other L(R² − ‖φ − a‖²), with ν = ratio·min(C, 1).

    The smaller ‖φ − a‖²/R² wins. The function is f = a·φ − ‖a‖²/2, and the dual's β gives a
    less the own rows' mean.
    """

    is_sphere = True

    def posed(self, side: Side, C: float) -> Dual:
        own, nu, size = side.y > 0, self._nu(C), self._size(side, C)
        costs = size * side.shares / (1 - nu)
        lower, upper = (np.where(own, nu, end) * costs for end in (-C, self.slope * C))
        return Dual(size * (side.diagonal / 2 - side.to_mean), lower, upper, 0 * costs)

    def member(self, side: Side, C: float, dual: Dual, solution: Solution) -> Member:
        own, nu, size = side.y > 0, self._nu(C), self._size(side, C)
        intercept, _, gap = _certified(dual, solution)
        products = side.to_mean + solution.outputs / size
        norm = float((own * side.shares + solution.beta / size) @ products)
        radius, squares = norm + 2 * intercept / size, side.diagonal - 2 * products + norm
        objective = side.shares @ np.where(own, squares, C * self(radius - squares)) - nu * radius
        gap *= 2 * (1 - nu) / size**2
        return Member(1 / size, -norm / 2, max(radius, 1e-12 * norm) or 1.0, float(objective), gap)

    def distances(self, values: Floats, scale: Floats, diagonal: Floats) -> Floats:
        return (diagonal - 2 * values) / scale

    def _nu(self, C: float) -> float:
        return self.ratio * min(C, 1)

    def _size(self, side: Side, C: float) -> float:
        """Distances are magnified, so that `tol` is a small share of their spread."""
        return float(10 / (np.ptp(side.diagonal / 2 - side.to_mean) or 1))


def _magnifier(side: Side) -> float:
    return float(min(np.count_nonzero(side.y > 0), np.count_nonzero(side.y < 0)))


def _certified(dual: Dual, solution: Solution) -> tuple[float, float, float]:
    """The intercept, the primal's value and the duality gap."""
    beta, outputs = solution.beta, solution.outputs
    intercept = dual.intercept(beta, outputs)
    primal = solution.half_norm + total_loss(dual, outputs, intercept)
    bound = dual.objective(beta, outputs)
    if solution.plane:
        bound += solution.half_norm - float(beta @ outputs) / 2 - solution.plane.mismatch
    return intercept, primal, primal - bound
