"""Where the descent of a formula begins, which decides the local optimum that it finds."""

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Fit, Loss
from epinsvm.losses.descent import Descent, Solver
from epinsvm.losses.shape import Shape
from epinsvm.solvers.dual import Solution

_USUAL_SLOPE = 0.5


class Starts:
    """Minimises formulas on one set of rows. They share the convex models that they start from."""

    def __init__(self, solver: Solver, y: Floats, weights: Floats) -> None:
        self.solver, self.y, self.weights = solver, y, weights
        self._fits: dict[tuple[float, float], Fit] = {}
        self._last: dict[float, tuple[float, Solution]] = {}

    def minimise(self, loss: Loss, shape: Shape, C: float, neighbour: Fit | None) -> Fit:
        """Only a convex loss starts from its neighbour in a search: no start changes its answer."""
        descent = Descent(self.solver, shape, self.y, C * self.weights)
        with np.errstate(all="ignore"):  # A trial step may overflow a formula.
            nothing = descent.point(Solution(*np.zeros((2, len(self.y)))), 0.0)
            if shape.convex:
                near = descent.point(*neighbour[:2]) if neighbour else nothing
                return descent.run(min(near, nothing, key=lambda point: point.objective))
            best = descent.run(nothing)
            hinge = descent.point(*self._pinball(C, 0.0)[:2])
            if hinge.objective < np.inf:
                best = min(descent.run(hinge), best, key=lambda fit: fit.objective)
            slope = loss.slope if loss.slope > 0 else _USUAL_SLOPE
            pinball = descent.point(*self._pinball(C, slope)[:2])
            return descent.run(pinball) if pinball.objective < best.objective else best

    def _pinball(self, C: float, slope: float) -> Fit:
        if (C, slope) not in self._fits:
            start = None
            if slope in self._last:
                before, solution = self._last[slope]
                start = rescaled(solution, C / before, self.y)
            fit = Loss(slope).minimise(self.solver.solve, self.y, C * self.weights, start)
            self._fits[C, slope], self._last[slope] = fit, (C, fit.solution)
        return self._fits[C, slope]


def rescaled(start: Solution, ratio: float, y: Floats) -> Solution:
    """β grows with C while rows lie on their bounds, and stands still once few do."""
    gains = y @ start.beta > (1 + ratio) / 2 * (start.beta @ start.outputs)
    return start.scaled(ratio) if ratio < 1 or (gains and ratio > 1) else start
