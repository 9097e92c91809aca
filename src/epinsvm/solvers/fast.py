"""`solver="auto"`: picks an algorithm for each dual, and keeps what one solve leaves the next."""

from contextlib import nullcontext
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.decomposition import decompose
from epinsvm.solvers.dual import Dual, Solution, Stops
from epinsvm.solvers.homotopy import Homotopy
from epinsvm.solvers.kernels import KernelMatrix
from epinsvm.solvers.newton import newton
from epinsvm.solvers.row_cache import RowCache
from epinsvm.solvers.threads import borrowed_blas_threads

_THREADED_ROWS = 2048
_NEWTON_ROWS = 600
_NEWTON_STEPS = 1000
_SINGLE_PRECISION_TOL = 1e-4


class FastSolver:
    """Solves duals over one kernel matrix, within `budget` bytes for its entries."""

    def __init__(self, gram: KernelMatrix, tol: float, max_iter: int, budget: int) -> None:
        self.gram, self.tol, self.budget = gram, tol, budget
        self.n = n = gram.shape[0]
        self.max_iter = max_iter if max_iter >= 0 else max(20_000_000, 500 * n)
        # The homotopy adds a copy of K, and a factor.
        self.can_follow = 3 * 8 * n * n <= budget and n < 1 << 16
        single = gram.single_precision() if tol >= _SINGLE_PRECISION_TOL else None
        self._cache = RowCache(single or gram, budget)
        self._sweeping: Homotopy | None = None

    def solve(self, dual: Dual, start: Solution | None = None) -> Solution:
        """The optimum, found from the solution of a similar dual if one is given."""
        start = start or Solution(np.zeros(self.n), np.zeros(self.n))
        X, newton_steps = self.gram.features, min(self.max_iter, _NEWTON_STEPS)
        if X is not None and self.n > _NEWTON_ROWS:
            wide = X.shape[1] > self.n and not sparse.issparse(X)
            if not (wide and self._cache.holds_all):
                return newton(X, dual, start, self.tol, newton_steps)
        # After a product of its own, BLAS's idle threads spin on the cores that the tiles need.
        with borrowed_blas_threads() if self.n > _THREADED_ROWS else nullcontext():
            solution = self._descend(dual, start)
        if self._cache.gram is not self.gram and self._rounding_matters(solution):
            solution = self._descend(dual, self._in_double_precision(solution), solution.iterations)
        if not solution.converged and self.can_follow and solution.iterations < self.max_iter:
            solution = self._finish(dual, solution)
        if not solution.converged and X is not None and solution.iterations < self.max_iter:
            # Badly scaled features: XXᵀ has lost digits that X still has.
            cold = Solution(np.zeros(self.n), np.zeros(self.n))
            solution = _better(dual, solution, newton(X, dual, cold, self.tol, newton_steps))
        return solution

    def sweep(self, first: Dual, last: Dual, stops: Stops) -> bool:
        """Solve the stops between two boxes. False means that they need solving one by one."""
        if not self.can_follow:
            return False
        K, limit = self._double_precision(), min(self.max_iter, self._pivot_limit)
        if self._sweeping is None:
            solution = self.solve(first)
            self._sweeping = Homotopy(K, first, solution.beta, solution.outputs, self.tol)
        path, self._sweeping = self._sweeping, None
        found = path.follow(first, limit) and path.follow(last, limit, stops)
        if not found or not last.violation(path.beta, K @ path.beta) < self.tol:
            return False
        self._sweeping = path
        for stop in np.isnan(stops.intercept[stops.places]).nonzero()[0]:
            place, dual = stops.places[stop], first.towards(last, stops.shares[stop])
            stops.intercept[place] = dual.intercept(stops.beta[place], K @ stops.beta[place])
        return True

    def _descend(self, dual: Dual, start: Solution, spent: int = 0) -> Solution:
        """SMO, until it converges or has cost as much as the homotopy would."""
        beta = dual.feasible(start.beta)
        solution, change = Solution(beta, start.outputs), beta - start.beta
        if change.any():
            solution = Solution(beta, start.outputs + self._cache.dot(change))
        steps, patience = spent, 10 * self.n if self.can_follow else self.max_iter
        while True:
            allowed = min(patience, self.max_iter) - steps
            solution = decompose(self._cache, dual, solution, self.tol, allowed)
            steps += solution.iterations
            if solution.converged or solution.iterations < allowed or steps >= self.max_iter:
                break
            free = int(dual.slack(solution.beta, solution.outputs).free.sum())
            patience = 10 * self.n + free**2 // 2
            if steps >= patience:
                break
            patience = min(patience, 2 * steps)
        return solution._replace(iterations=steps)

    def _finish(self, dual: Dual, rough: Solution) -> Solution:
        """Pivot to the exact optimum, which SMO nears slowly if K is ill-conditioned."""
        K = self._double_precision()
        path = Homotopy(K, dual, rough.beta, rough.outputs, self.tol)
        limit = min(self.max_iter - rough.iterations, self._pivot_limit)
        for _ in range(5):  # Each further pass removes the rounding errors of the last.
            if not path.follow(dual, limit - path.pivots):
                break
            beta = dual.feasible(path.beta)
            outputs = K @ beta
            if dual.violation(beta, outputs) < self.tol:
                return Solution(beta, outputs, rough.iterations + path.pivots)
        return rough._replace(iterations=rough.iterations + path.pivots)

    @property
    def _pivot_limit(self) -> int:
        return 10_000 + 50 * self.n

    def _double_precision(self) -> Floats:
        if self._cache.gram is not self.gram:
            self._cache = RowCache(self.gram, self.budget)
        return self._cache.whole()

    def _in_double_precision(self, solution: Solution) -> Solution:
        self._cache = RowCache(self.gram, self.budget)
        return solution._replace(outputs=self._cache.dot(solution.beta))

    def _rounding_matters(self, solution: Solution) -> bool:
        """Whether float32 entries have moved the outputs by a real share of `tol`."""
        rows, exact = self._probe
        return bool(np.abs(exact @ solution.beta - solution.outputs[rows]).max() > self.tol / 2)

    @cached_property
    def _probe(self) -> tuple[Indices, Floats]:
        """Some exact rows of K, from the centre of the data to its farthest row."""
        by_distance = np.argsort(row_norms(self.gram.left, squared=True))
        rows = by_distance[np.linspace(0, self.n - 1, 16).astype(int)]
        return rows, self.gram.take(rows, slice(None)).dense()


def _better(dual: Dual, first: Solution, second: Solution) -> Solution:
    best = max(first, second, key=lambda s: (s.converged, dual.objective(s.beta, s.outputs)))
    return best._replace(iterations=first.iterations + second.iterations)
