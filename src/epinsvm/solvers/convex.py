"""`solver="cvxpy"`: the dual as the paper solves it. It shares no algorithm with the others."""

import warnings
from functools import cached_property
from typing import Any

import cvxpy as cp
import numpy as np
import psutil

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.dual import Dual, Solution, Stops
from epinsvm.solvers.kernels import KernelMatrix

_BYTES_PER_ENTRY = 200  # Measured: cvxpy copies the quadratic form many times over.
_FINEST_TOL = 1e-6  # On a nearly singular K, a gap of 1e-13 can leave this KKT violation.
_POLISH_WORK = 10**11
_MOST_FREED = 100
_CLARABEL = {"solver": "CLARABEL", "tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}
_PIQP = {"solver": "PIQP", "eps_abs": 1e-10, "eps_rel": 1e-12}


class NoSolutionError(RuntimeError):
    """Neither of cvxpy's solvers gave an answer."""


def memory_needed(n_rows: int, linear_entries: int | None) -> int:
    """Bytes for a fit. `linear_entries` counts the values in X if the kernel is linear."""
    return _BYTES_PER_ENTRY * (
        n_rows**2 if linear_entries is None else linear_entries + 20 * n_rows
    )


class CvxpySolver:
    """Solves duals over one kernel matrix with an interior-point method."""

    def __init__(self, gram: KernelMatrix, tol: float) -> None:
        self.gram, self.tol = gram, max(tol, _FINEST_TOL)
        n, X = gram.shape[0], gram.features
        needed, free = (
            memory_needed(n, None if X is None else X.size),
            psutil.virtual_memory().available,
        )
        if needed > free:
            raise MemoryError(
                f'solver="cvxpy" needs about {needed / 1e9:,.0f} GB for {n:,} rows, and '
                f'{free / 1e9:,.1f} GB are free. Use solver="auto", which stays within cache_size.'
            )

    def solve(self, dual: Dual, start: Solution | None = None) -> Solution:
        """The optimum. An interior-point method has no use for a start."""
        # PIQP is two to four times as fast; Clarabel is the second opinion.
        attempts = [
            _PIQP | {"backend": "dense" if self.gram.features is None else "sparse"},
            _CLARABEL,
        ]
        problem, beta = self.problem(dual)
        found = []
        for options in attempts:
            if not _solved(problem, options):
                continue
            polished = self._polish(dual, dual.feasible(np.array(beta.value)))
            outputs = self.outputs(polished)
            violation = dual.violation(polished, outputs)
            steps = problem.solver_stats.num_iters or 1
            found.append((violation, Solution(polished, outputs, steps, violation < self.tol)))
            if violation < self.tol:
                break
        if not found:
            raise NoSolutionError(
                f"cvxpy found no solution (status: {problem.status}). "
                'Scale the features, lower C, or use solver="auto".'
            )
        best = min(found, key=lambda attempt: attempt[0])[1]
        return best if best.converged else self._mend(dual, best)

    def sweep(self, first: Dual, last: Dual, stops: Stops) -> bool:
        """cvxpy solves each point on its own."""
        return False

    def problem(self, dual: Dual) -> tuple[cp.Problem, cp.Variable]:
        # As bounds, the box costs PIQP nothing; as constraints, three quarters of its time.
        beta = cp.Variable(len(dual.linear), bounds=[dual.lower, dual.upper])
        X = self.gram.features
        if X is None:
            quadratic = cp.quad_form(beta, cp.psd_wrap(self._matrix))
        else:
            quadratic = cp.sum_squares(X.T @ beta)
        if dual.ridge.any():
            quadratic += dual.ridge @ cp.square(beta)
        return cp.Problem(
            cp.Minimize(quadratic / 2 - dual.linear @ beta), [cp.sum(beta) == 0]
        ), beta

    @cached_property
    def _matrix(self) -> Floats:
        # cvxpy's own test fails on valid Gram matrices, so those that may be invalid get this one.
        if not (self.gram.kernel.is_semidefinite or self.gram.check_semidefinite(1e-6)):
            raise ValueError('solver="cvxpy" needs a symmetric, positive semidefinite kernel.')
        K = self.gram.dense()
        return (K + K.T) / 2

    def outputs(self, beta: Floats) -> Floats:
        return self._matrix @ beta if self.gram.features is None else self.gram.dot(beta)

    def _polish(self, dual: Dual, rough: Floats) -> Floats:
        """Put the variables that are all but on a bound on it, and solve for the others.

        Interior points leave decision values 1e-6 off, too much for rows that lie exactly on the
        boundary, and make every row a support vector.
        """
        outputs = self.outputs(rough)
        intercept = dual.intercept(rough, outputs)
        residual = dual.gradient(rough, outputs) - intercept
        scale = np.minimum(dual.upper - dual.lower, np.abs(rough).max())
        beta = np.where(dual.upper - rough < scale * residual, dual.upper, rough)
        beta = np.where(rough - dual.lower < -scale * residual, dual.lower, beta)
        free = np.flatnonzero((beta > dual.lower) & (beta < dual.upper))
        beta, before = self._settle(dual, beta, free, intercept), dual.objective(rough, outputs)
        return (
            beta
            if dual.objective(beta, self.outputs(beta)) >= before - 1e-11 * abs(before)
            else rough
        )

    def _mend(self, dual: Dual, flawed: Solution) -> Solution:
        """On a nearly singular K, `_polish` can put a variable on a bound that should be free.

        So free the worst of those, one at a time.
        """
        beta, outputs = flawed.beta, flawed.outputs
        for _ in range(min(_MOST_FREED, _POLISH_WORK // len(beta) ** 3)):
            slack, intercept = dual.slack(beta, outputs), dual.intercept(beta, outputs)
            free = slack.free
            urge = np.maximum(slack.rising - intercept, intercept - slack.falling)
            free[np.where(free, -np.inf, urge).argmax()] = True
            beta = self._settle(dual, beta.copy(), np.flatnonzero(free), intercept)
            outputs = self.outputs(beta)
            if dual.violation(beta, outputs) < self.tol:
                return Solution(beta, outputs, flawed.iterations)
        return flawed

    def _settle(self, dual: Dual, beta: Floats, free: Indices, intercept: float) -> Floats:
        """Solve for the free variables, in place. One that meets a bound stays on it."""
        for _ in range(min(len(free), _POLISH_WORK // (len(free) ** 3 + 1))):
            step = self._newton_step(dual, beta, free, intercept)
            wall = np.where(step > 0, dual.upper[free], dual.lower[free])
            room = np.abs(wall - beta[free]) / (np.abs(step) + 1e-200)
            first = room.argmin()
            beta[free] += min(room[first], 1) * step
            if room[first] >= 1:
                break
            beta[free[first]], free = wall[first], np.delete(free, first)
        return dual.feasible(beta)

    def _newton_step(self, dual: Dual, beta: Floats, free: Indices, intercept: float) -> Floats:
        system = np.ones((len(free) + 1, len(free) + 1))
        system[:-1, :-1] = self.gram.take(free, free).dense()
        diagonal = system.diagonal()[:-1] + dual.ridge[free]
        # The small shift picks the shortest step where the solution is not unique.
        np.fill_diagonal(system, np.append(diagonal + 1e-11 * (diagonal.max() or 1), 0))
        residual = dual.gradient(beta, self.outputs(beta))[free] - intercept
        return np.linalg.solve(system, np.append(residual, -beta.sum()))[:-1]


def _solved(problem: cp.Problem, options: dict[str, Any]) -> bool:
    with warnings.catch_warnings():
        # The KKT violation is checked afterwards, which says more than this warning does.
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            problem.solve(**options)
        except cp.SolverError:
            return False
    # On a singular K, the last iterate is near enough for the polish to finish.
    return problem.status in cp.settings.SOLUTION_PRESENT and bool(np.isfinite(problem.value))
