"""The twin models of a route: for each setting, a function for each class."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import row_norms

from epinsvm.arrays import Floats, Matrix
from epinsvm.estimators.design import shifted
from epinsvm.estimators.expansion import Expansion, Planes
from epinsvm.estimators.models import warn_if_unfinished
from epinsvm.estimators.path import Route, Solver
from epinsvm.estimators.precision import ZERO_BAND
from epinsvm.estimators.training import TrainingSet
from epinsvm.losses.twin import Side, Twin
from epinsvm.solvers.dual import Dual, Solution
from epinsvm.solvers.kernels import Kernel, KernelMatrix
from epinsvm.solvers.tolerance import solve_to

_FINEST_TOL = 1e-6


@dataclass(frozen=True)
class TwinExpansion:
    """The decision values of some settings. The arrays have axes for those and for the classes."""

    twin: Twin
    kernel: Kernel
    rows: Matrix
    coef: Floats
    intercept: Floats
    scale: Floats
    planes: Planes | None

    def distances(self, X: Matrix) -> Floats:
        """For each setting, row of X and class."""
        values = self._functions.pair_values(X).reshape(*self.intercept.shape, -1)
        diagonal: Floats = np.zeros(1)
        if self.twin.is_sphere:
            diagonal = _diagonal(self.kernel, shifted(X, self.planes and self.planes.origin))
        distances = self.twin.distances(values, self.scale[..., None], diagonal).swapaxes(1, 2)
        # A row on the margins of two classes is a tie, which rounding must not decide.
        least = distances.min(axis=-1, keepdims=True)
        return np.where(distances <= least + ZERO_BAND, least, distances)

    def scores(self, X: Matrix) -> Floats:
        """Of two classes, how much nearer the second is; of more, minus each distance."""
        distances = self.distances(X)
        return -np.diff(distances) if distances.shape[-1] == 2 else -distances

    @cached_property
    def _functions(self) -> Expansion:
        intercept = self.intercept.reshape(-1, 1)
        coef = self.coef.reshape(len(intercept), 1, -1)
        return Expansion(self.kernel, self.rows, [], coef, intercept, 0 * intercept, self.planes)


class TwinModels:
    def __init__(self, training: TrainingSet, kernel: Kernel, route: Route) -> None:
        self.training, self.kernel, self.route = training, kernel, route
        self.origin = training.design.origin if kernel.name == "linear" else None
        self.X = shifted(training.X, self.origin)
        shape = len(route), len(training.classes)
        self.coef = np.zeros((*shape, self.X.shape[0]))
        self.intercept, self.scale, self.objective, self.dual_gap = np.zeros((4, *shape))
        self.iterations, self.converged = np.zeros(shape, np.int32), np.zeros(shape, bool)
        self.planes = np.zeros((*shape, self.X.shape[1] if kernel.name == "linear" else 0))
        self.unbounded = np.zeros(len(route), bool)

    def fit(self, solver_for: Callable[[KernelMatrix], Solver]) -> None:
        """All classes and settings share one kernel matrix."""
        rows = np.flatnonzero(self.training.weights > 0)
        points, weights = self.X[rows], self.training.weights[rows]
        if self.kernel.name == "precomputed":
            gram = KernelMatrix(self.kernel, self.X, rows, rows)
        else:
            gram = self.kernel.between(points, points)
        solver, sphere = solver_for(gram), self._twin(0).is_sphere
        diagonal = _diagonal(self.kernel, points) if sphere else weights
        for code in range(len(self.training.classes)):
            own = self.training.codes[rows] == code
            shares = weights / np.where(own, weights[own].sum(), weights[~own].sum())
            mean = own * shares * sphere
            side = Side(
                2.0 * own - 1, weights, shares, gram.dot(mean) if sphere else mean, diagonal
            )
            solution = None
            for place in self._order:
                twin, C, at = self._twin(place), self.route.settings[place].C, (place, code)
                dual = twin.posed(side, C)
                solution = _solved(solver, dual, solution)
                factor, *numbers = twin.member(side, C, dual, solution)
                self.intercept[at], self.scale[at], self.objective[at], self.dual_gap[at] = numbers
                self.coef[at][rows] = mean + factor * solution.beta
                self.iterations[at], self.converged[at] = solution.iterations, solution.converged
                if solution.plane:
                    self.planes[at] = points.T @ mean + factor * solution.plane.w
                elif self.kernel.name == "linear":
                    self.planes[at] = self.X.T @ self.coef[at]
        warn_if_unfinished(self.converged)

    @cached_property
    def expansion(self) -> TwinExpansion:
        rows = np.arange(len(self.X)) if self.kernel.name == "precomputed" else self.X
        planes = None
        if self.kernel.name == "linear":
            planes = Planes(self.planes.reshape(-1, self.X.shape[1]).T, self.origin)
        parts = self.coef, self.intercept, self.scale
        return TwinExpansion(self._twin(0), self.kernel, rows, *parts, planes)

    @cached_property
    def _order(self) -> list[int]:
        """Up and down the slopes, by ascending C, so that each setting follows a neighbour."""
        legs = [leg for series in self.route.series for leg in series]
        return [place for n, leg in enumerate(legs) for place in leg.places[:: -1 if n % 2 else 1]]

    def _twin(self, place: int) -> Twin:
        twin = self.route.settings[place].loss
        assert isinstance(twin, Twin)
        return twin


def _solved(solver: Solver, dual: Dual, start: Solution | None) -> Solution:
    """Distances are compared, however little they vary. So `tol` shrinks with f's own range."""
    start = start if start and start.converged else None
    solution, tol = solver.solve(dual, start), solver.tol
    if solution.plane and np.ptp(solution.outputs) < _FINEST_TOL / 100:
        return solution
    while solution.converged and tol > _FINEST_TOL and np.ptp(solution.outputs) < 50 * tol:
        tol = max(float(np.ptp(solution.outputs)) / 200, _FINEST_TOL)
        closer = solve_to(tol, solver, dual, solution)
        if not closer.converged:
            break
        solution = closer
    return solution


def _diagonal(kernel: Kernel, X: Matrix) -> Floats:
    """K(x, x) for each row."""
    if kernel.name == "rbf":
        return np.ones(X.shape[0])
    norms: Floats = row_norms(X, squared=True)
    return (
        norms if kernel.name == "linear" else (kernel.gamma * norms + kernel.coef0) ** kernel.degree
    )
