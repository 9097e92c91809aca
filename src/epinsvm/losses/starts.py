"""Where the descent of a formula begins, which decides the local optimum that it finds."""

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Fit, Loss
from epinsvm.losses.descent import Descent
from epinsvm.losses.shape import Shape
from epinsvm.solvers.dual import Solution
from epinsvm.solvers.tolerance import Solver

_USUAL_SLOPE = 0.5
_TIGHT_TOL = 1e-4
_SMALL_ROWS = 2000


class Starts:
    """Minimises formulas on one set of rows. They share the convex models that they start from.

    A single fit tries several starts. A search at a loose `tol`, or a large fit, descends only
    from the best model at hand. Either way the hinge's and the pinball's models are among them.
    """

    def __init__(self, solver: Solver, y: Floats, weights: Floats, searching: bool) -> None:
        self.solver, self.y, self.weights = solver, y, weights
        self._hurried = searching and solver.tol >= _TIGHT_TOL
        self._pinballs: dict[tuple[float, float], Fit] = {}
        self._last: dict[float, tuple[float, Solution]] = {}  # For each slope, with its C.
        self._at_C: dict[float, Fit] = {}

    def minimise(self, loss: Loss, shape: Shape, C: float, neighbour: Fit | None) -> Fit:
        # The objective is then off by about (10·tol)², as a dual's is at `tol`.
        goal = self.solver.tol * (10 if self._hurried else 1)
        descent = Descent(self.solver, shape, self.y, C * self.weights, goal)
        nothing = Fit(Solution(*np.zeros((2, len(self.y)))), 0.0, np.nan, np.nan)
        near = [fit for fit in (neighbour, self._at_C.get(C)) if fit]
        with np.errstate(all="ignore"):  # A trial step may overflow a formula.
            if shape.convex:
                fit = descent.run(nothing, *near)
            else:
                slope = loss.slope if loss.slope > 0 else _USUAL_SLOPE
                hinge, pinball = self._pinball(C, 0.0), self._pinball(C, slope)
                if self._hurried:
                    fit = descent.run(hinge, pinball, *near or [nothing])
                elif len(self.y) > _SMALL_ROWS:
                    fit = descent.run(nothing, hinge, pinball)
                else:
                    fit = self._explore(descent, nothing, hinge, pinball)
                if not (hinge.solution.converged and pinball.solution.converged):
                    fit = fit._replace(solution=fit.solution._replace(converged=False))
        self._at_C[C] = fit
        return fit

    def _explore(self, descent: Descent, nothing: Fit, *convex: Fit) -> Fit:
        """Descend twice, then shake the better end in three ways, so that rows can change sides."""
        best = self._lowest(descent.run(nothing), descent.run(*convex))
        shaken = [best._replace(solution=best.solution.scaled(4), intercept=4 * best.intercept)]
        for factor in (1 / 4, 4):
            other_C = Descent(self.solver, descent.shape, self.y, factor * descent.costs, 0.01)
            shaken.append(other_C.run(best))
        return self._lowest(best, *map(descent.run, shaken))

    def _lowest(self, *fits: Fit) -> Fit:
        """Of ends that differ only by rounding, the first that converged."""
        least = min(fit.objective for fit in fits)
        # The solver's own error can put an end that stalled just below one that reached `tol`.
        for share, tol in ((1e-9, self.solver.tol), (1e-6, self.solver.tol), (1e-9, np.inf)):
            for fit in fits:
                close = fit.objective <= least + share * abs(least)
                if close and fit.solution.converged and fit.stationarity < tol:
                    return fit
        return min(fits, key=lambda fit: fit.objective)

    def _pinball(self, C: float, slope: float) -> Fit:
        if (C, slope) not in self._pinballs:
            start = None
            if slope in self._last:
                before, solution = self._last[slope]
                start = rescaled(solution, C / before, self.y)
            fit = Loss(slope).minimise(self.solver.solve, self.y, C * self.weights, start)
            self._pinballs[C, slope], self._last[slope] = fit, (C, fit.solution)
        return self._pinballs[C, slope]


def rescaled(start: Solution, ratio: float, y: Floats) -> Solution:
    """β grows with C while rows lie on their bounds, and stands still once few do."""
    gains = y @ start.beta > (1 + ratio) / 2 * (start.beta @ start.outputs)
    return start.scaled(ratio) if ratio < 1 or (gains and ratio > 1) else start
