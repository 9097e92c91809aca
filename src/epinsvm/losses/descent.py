"""Minimise a loss that is only a formula: solve the dual of its pieces, step, and repeat."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Fit
from epinsvm.losses.pieces import Pieces
from epinsvm.losses.shape import Shape
from epinsvm.solvers.dual import Dual, Plane, Solution, total_loss
from epinsvm.solvers.tolerance import Solver, solve_to

_MAX_ROUNDS = 1000
_PATIENCE = 20  # Rounds in which the objective does not fall.
_FINEST = 1e-7  # Differences of a formula's values resolve no more than this.
_ROUGHEST = 0.05


class Point(NamedTuple):
    """A model, with its shortfalls and its objective."""

    solution: Solution
    intercept: float
    u: Floats
    objective: float


class Descent:
    """Of ½‖w‖² + Σ costs · L(u), over the solver's kernel matrix, to a stationarity of `goal`."""

    def __init__(self, solver: Solver, shape: Shape, y: Floats, costs: Floats, goal: float) -> None:
        self.solver, self.shape, self.y, self.costs = solver, shape, y, costs
        self._shares, self._pull = costs / costs.sum(), y / costs
        self._goal = max(goal, _FINEST)

    def point(self, solution: Solution, intercept: float) -> Point:
        u = 1 - self.y * (solution.outputs + intercept)
        objective = solution.half_norm + float(self.costs @ self.shape.function(u))
        return Point(solution, intercept, u, objective if objective < np.inf else np.inf)

    def run(self, *starts: Fit) -> Fit:
        """A stationary point, reached from the lowest of the starts."""
        at = min((self.point(*fit[:2]) for fit in starts), key=lambda point: point.objective)
        last, iterations, goal = at.solution, 0, self._goal
        target, first = at, at.objective
        tol, whole, lowest, idle = _ROUGHEST, False, at.objective, 0
        for rounds_left in range(_MAX_ROUNDS, -1, -1):
            pieces, pull = Pieces.at(self.shape, at.u), at.solution.beta * self._pull
            distance = pieces.stationarity(self.shape, pull, self._shares, closely=idle > 1)
            # A rough solve must not leave the model worse than it began.
            precise = tol <= (goal if at.objective <= first else self.solver.tol)
            done = distance < goal and whole and (precise or tol <= goal / 10)
            if done or idle > _PATIENCE or not rounds_left:
                break
            # Far from the end, an exact solve would be wasted on pieces that are about to change.
            tol = min(tol, goal if distance < 3 * goal else max(min(0.9 * tol, distance), goal))
            tol = max(tol / 3, goal / 10) if idle else tol
            dual = pieces.dual(self.shape, self.y, self.costs, target.u, tol)
            last = solve_to(max(tol, self.solver.tol), self.solver, dual, last)
            iterations += max(last.iterations, 1)
            target = self.point(last, dual.intercept(last.beta, last.outputs))
            # So short a step can raise the objective only by the solver's own error.
            short = np.abs(target.u - at.u).max() < 3 * tol
            at = target if short else self._step(at, target, dual)
            whole, fell = at is target, lowest - at.objective > goal**2 / 100 * abs(at.objective)
            lowest, idle = min(lowest, at.objective), 0 if fell else idle + 1
            idle = idle if last.converged or fell else _PATIENCE + 1
        converged = last.converged and distance < (30 if idle > _PATIENCE else 1) * goal
        solution = at.solution._replace(iterations=iterations, converged=converged)
        return Fit(solution, at.intercept, at.objective, np.nan, distance)

    def _step(self, at: Point, target: Point, dual: Dual) -> Point:
        """The target if it is lower, or else a lower point on the way, or else `at`."""
        if target.objective <= at.objective:
            return target
        solution = target.solution
        primal = solution.half_norm + total_loss(dual, solution.outputs, target.intercept)
        gap = primal - dual.objective(solution.beta, solution.outputs)
        if target.objective <= at.objective + gap + 1e-12 * abs(at.objective):
            return target  # The rise is only the solver's tolerance.
        best = at
        for share in 0.5 ** np.arange(1, 30):
            trial = self._between(at, target, share)
            if trial.objective < best.objective:
                best = trial
            elif best is not at:
                return best
        return best

    def _between(self, first: Point, second: Point, share: float) -> Point:
        one, other = first.solution.scaled(1 - share), second.solution.scaled(share)
        plane = other.plane
        if plane and one.plane:
            plane = Plane(plane.w + one.plane.w, plane.mismatch + one.plane.mismatch)
        elif one.beta.any():
            plane = None
        solution = Solution(one.beta + other.beta, one.outputs + other.outputs, plane=plane)
        return self.point(solution, (1 - share) * first.intercept + share * second.intercept)
