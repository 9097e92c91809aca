"""`solver="auto"`: picks an algorithm for each dual, and keeps what one solve leaves the next."""

from contextlib import nullcontext
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.coordinate import coordinate_descent
from epinsvm.solvers.decomposition import decompose
from epinsvm.solvers.dual import Dual, Solution, Stops
from epinsvm.solvers.effort import Effort
from epinsvm.solvers.homotopy import Homotopy, most_free
from epinsvm.solvers.jit import compiled
from epinsvm.solvers.kernels import KernelMatrix
from epinsvm.solvers.newton import newton
from epinsvm.solvers.row_cache import RowCache
from epinsvm.solvers.threads import borrowed_blas_threads

SINGLE_PRECISION_TOL = 1e-4
_SINGLE_PRECISION_ROWS = 100
_THREADED_ROWS = 2048
_SMALL_ROWS = 600  # Up to here, a sweep always pays, and so does the linear kernel's matrix.
_NEWTON_STEPS = 1000
_RETRIES, _RETRIED_ROWS = 3, 1000  # On more rows, each would take too long.
_WIDE = 600  # Features.
_SWEEP_STOPS = 8  # With fewer, Newton's method crosses the gaps faster than pivots do.


class FastSolver:
    """Solves duals over one kernel matrix, within `budget` bytes for its entries.

    `many` says that many duals will come, whose objectives are not reported.
    """

    def __init__(
        self, gram: KernelMatrix, tol: float, max_iter: int, budget: int, many: bool = False
    ) -> None:
        self.gram, self.tol, self.budget, self.many = gram, tol, budget, many
        self.n = n = gram.shape[0]
        self.max_iter = max_iter if max_iter >= 0 else max(20_000_000, 500 * n)
        self._can_follow = most_free(n, budget) >= n / 2
        self._single = tol >= SINGLE_PRECISION_TOL and n > _SINGLE_PRECISION_ROWS
        self._cache: RowCache | None = None
        self._homotopy: Homotopy | None = None
        self._effort, self._wants_sweeps = Effort(), False
        self._sweeping = False  # Whether the homotopy stands at the end of a sweep.

    def solve(self, dual: Dual, start: Solution | None = None) -> Solution:
        """The optimum, found from the solution of a similar dual if one is given.

        A solve that stops short returns the best model that a looser tol would have, at least.
        """
        solution = self._solve(dual, start or self._cold())
        if self._wants_sweeps and self.n > _SMALL_ROWS:
            self._effort.record(dual, solution)
        if solution.converged:
            return solution
        cold = self._cold()
        tried = [solution] if dual.feasible(cold.beta).any() else [solution, cold]
        if self.tol < 1e-3:
            self._cache = self._homotopy = None
            self._sweeping, looser = False, min(1000 * self.tol, 1e-3)
            tried.append(FastSolver(self.gram, looser, self.max_iter, self.budget).solve(dual))
        best = min(tried, key=lambda each: _primal(dual, each))
        return best._replace(iterations=solution.iterations, converged=False)

    def sweep(self, first: Dual, last: Dual, stops: Stops) -> bool:
        """Solve the stops between two boxes. False means that they need solving one by one."""
        self._wants_sweeps = True
        if not (self._can_follow and (self._sweeping or self._sweep_pays(len(stops.shares)))):
            return False
        if not self._sweeping:
            solution = self.solve(first)
            if not self._path().start(first, solution, self.tol):
                return False
        path, self._sweeping = self._path(), False
        limit = path.pivots + min(self.max_iter, 2 * self._pivot_limit)
        if not path.sweep(first, last, stops, limit):
            return False
        if not last.violation(path.beta, path.outputs(path.beta)) < self.tol:
            return False
        self._sweeping = True
        for stop in np.isnan(stops.intercept[stops.places]).nonzero()[0]:
            place, dual = stops.places[stop], first.towards(last, stops.shares[stop])
            beta = stops.beta[place]
            stops.intercept[place] = dual.intercept(beta, path.outputs(beta))
        return True

    def _sweep_pays(self, stops: int) -> bool:
        if self.n <= _SMALL_ROWS:
            return True
        X = self.gram.features
        if X is not None and X.shape[1] <= _WIDE:
            return stops >= _SWEEP_STOPS
        return not sparse.issparse(X) and self._effort.favours_sweep()

    def outputs(self, beta: Floats) -> Floats:
        """Kβ, to the precision of the cached rows."""
        return self._rows().dot(beta) if self.gram.features is None else self.gram.dot(beta)

    def _cold(self) -> Solution:
        return Solution(np.zeros(self.n), np.zeros(self.n))

    def _solve(self, dual: Dual, start: Solution) -> Solution:
        X, steps = self.gram.features, min(self.max_iter, _NEWTON_STEPS)
        if X is None:
            return self._with_kernel(dual, start)
        wide, held = X.shape[1] > _WIDE, 4 * self.n**2 <= self.budget
        if wide and sparse.issparse(X):
            solution = coordinate_descent(X, dual, start, self.tol, self.max_iter)
            if solution.converged or solution.iterations >= self.max_iter:
                return solution
            start = solution
        elif self.n <= _SMALL_ROWS or (wide and held):
            solution = self._with_kernel(dual, start)
            if solution.converged or solution.iterations >= self.max_iter:
                return solution
            # Badly scaled features: XXᵀ has lost digits that X still has.
            start = self._cold()
        else:
            return newton(X, dual, start, self.tol, steps)
        second = newton(X, dual, start, self.tol, steps)
        return min(second, solution, key=lambda s: (not s.converged, _primal(dual, s)))

    def _with_kernel(self, dual: Dual, start: Solution) -> Solution:
        if start.plane:
            start = Solution(start.beta, self.gram.dot(start.beta))
        # After a product of its own, BLAS's idle threads spin on the cores that the tiles need.
        tiled = self.n > _THREADED_ROWS and self.gram.features is None
        with borrowed_blas_threads() if tiled else nullcontext():
            solution = self._descend(dual, start)
            # Exact outputs mend most cases, since the steps from there are short.
            for last_resort in (False, True):
                if not self._rounding_matters(dual, solution):
                    break
                if last_resort and self._single:
                    self._single, self._cache = False, None
                exact = Solution(solution.beta, self._exact_outputs(solution.beta))
                solution = self._descend(dual, exact, solution.iterations)
        if not solution.converged and self._can_follow and solution.iterations < self.max_iter:
            solution = self._finish(dual, solution)
            if self.gram.kernel.name == "rbf" and self.n <= _RETRIED_ROWS:
                solution = self._retry(dual, solution)
        if solution.converged and self.gram.kernel.name != "rbf":
            return solution._replace(converged=self._can_be_evaluated(solution))
        return solution

    def _exact_outputs(self, beta: Floats) -> Floats:
        support = beta.nonzero()[0]
        if self._single:
            return self.gram.take(slice(None), support).dot(beta[support])
        return self._rows().dot(beta)

    def _descend(self, dual: Dual, start: Solution, spent: int = 0) -> Solution:
        """SMO, until it converges or has cost as much as the homotopy would."""
        beta, cache = dual.feasible(start.beta), self._rows()
        solution, change = Solution(beta, start.outputs), beta - start.beta
        if np.count_nonzero(change):
            solution = Solution(beta, start.outputs + cache.dot(change))
        # Without the homotopy's K at hand, a loose tol is worth more steps.
        least = (100 if self._single else 10) * self.n
        steps, patience = spent, least if self._can_follow else self.max_iter
        while True:
            allowed = min(patience, self.max_iter) - steps
            solution = decompose(cache, dual, solution, self.tol, allowed)
            steps += solution.iterations
            if solution.converged or solution.iterations < allowed or steps >= self.max_iter:
                break
            free = int(dual.slack(solution.beta, solution.outputs).free.sum())
            patience = least + free**2 // 2
            if steps >= patience:
                break
            patience = min(patience, 2 * steps)
        return Solution(solution.beta, solution.outputs, steps, solution.converged)

    def _finish(self, dual: Dual, rough: Solution) -> Solution:
        """Pivot to the exact optimum, which SMO nears slowly if K is ill-conditioned."""
        path, self._sweeping = self._path(), False
        limit = min(self.max_iter - rough.iterations, self._pivot_limit)
        if path.start(dual, rough, self.tol):
            for _ in range(5):  # Each further pass removes the rounding errors of the last.
                if not path.reach(dual, limit):
                    break
                beta = dual.feasible(path.beta)
                outputs = path.outputs(beta)
                if dual.violation(beta, outputs) < self.tol:
                    return Solution(beta, outputs, rough.iterations + path.pivots)
        return Solution(rough.beta, path.outputs(rough.beta), rough.iterations + path.pivots, False)

    def _retry(self, dual: Dual, solution: Solution) -> Solution:
        """Pivots can cycle among repeated rows. From a few steps further on, they seldom do."""
        for _ in range(_RETRIES):
            steps = min(10 * self.n, self.max_iter - solution.iterations)
            if solution.converged or steps <= 0:
                break
            moved = decompose(self._rows(), dual, solution, self.tol, steps)
            spent = solution.iterations + moved.iterations
            solution = self._finish(dual, moved._replace(iterations=spent))
        return solution

    @property
    def _pivot_limit(self) -> int:
        return 10_000 + 50 * self.n

    # SMO's rows and the homotopy's matrix are both kept only while the budget holds both.

    def _rows(self) -> RowCache:
        if self._cache is None:
            if 24 * self.n**2 > self.budget:
                self._homotopy, self._sweeping = None, False
            single = self.gram.single_precision() if self._single else None
            self._cache, self._single = RowCache(single or self.gram, self.budget), bool(single)
            if self._cache.holds_all and (self.many or self.gram.features is not None):
                self._cache.load_whole()
        return self._cache

    def _path(self) -> Homotopy:
        if self._homotopy is None:
            if 24 * self.n**2 > self.budget:
                self._cache = None
            self._homotopy = Homotopy(self.gram, self.budget)
        return self._homotopy

    def _rounding_matters(self, dual: Dual, solution: Solution) -> bool:
        """Whether rounded entries or a long sum have moved the outputs by a real share of `tol`."""
        rows, exact = self._probe
        worst, mean, span = _errors(exact.dot(solution.beta), solution.outputs[rows])
        if not (worst <= min(self.tol / 2, span / 100) and mean < np.inf):
            return True
        if self.many:
            return False
        # The objective feels each error through β, and through the kink that a free row lies on.
        beta = solution.beta
        kinks = (dual.upper - dual.lower)[
            (dual.lower < beta) & (beta < dual.upper) & (dual.ridge == 0)
        ]
        drift = mean * np.sqrt(beta @ beta / 4 + kinks @ kinks)
        return bool(drift > self.tol / 100 * abs(dual.objective(beta, solution.outputs)))

    def _can_be_evaluated(self, solution: Solution) -> bool:
        """Whether float64 holds the sums of Kβ, whose terms may be far larger than the result."""
        terms = np.sqrt(row_norms(self._probe[1] * solution.beta, squared=True).max())
        return bool(1e-15 * terms < max(self.tol / 1000, 1e-8))

    @cached_property
    def _probe(self) -> tuple[Indices, Floats]:
        """Some exact rows of K, from the centre of the data to its farthest row."""
        rows = np.linspace(0, self.n - 1, 16).astype(int)
        if self.gram.kernel.name != "precomputed":
            rows = np.argsort(row_norms(self.gram.left, squared=True))[rows]
        return rows, self.gram.take(rows, slice(None)).dense()


@compiled
def _errors(exact: Floats, rounded: Floats) -> tuple[float, float, float]:
    """The largest and the mean error, and the range of the exact values."""
    worst, total, low, high = 0.0, 0.0, np.inf, -np.inf
    for i in range(len(exact)):
        error = abs(exact[i] - rounded[i])
        worst, total = max(worst, error), total + error
        low, high = min(low, exact[i]), max(high, exact[i])
    return worst, total / len(exact), high - low


def _primal(dual: Dual, solution: Solution) -> float:
    return float(np.nan_to_num(dual.primal(solution), nan=np.inf))
