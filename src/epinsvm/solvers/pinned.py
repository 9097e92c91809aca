"""Duals in which some variables have little or no room to move."""

import numpy as np

from epinsvm.solvers.dual import Dual, Solution
from epinsvm.solvers.fast import FastSolver
from epinsvm.solvers.newton import newton

_NEWTON_ROWS, _NEWTON_FEATURES = 600, 600  # From and up to here, `FastSolver` uses Newton's method.
_NEWTON_STEPS = (25, 100)  # At w = 0 it would use all that it is given.


class PinnedSolver(FastSolver):
    """With the linear kernel, these need more care than `FastSolver` takes."""

    def _solve(self, dual: Dual, start: Solution) -> Solution:
        X = self.gram.features
        if X is None:
            return super()._solve(dual, start)
        # Its solvers divide by the width of each box.
        sliver = 1e-13 * max(dual.upper.max(), -dual.lower.min())
        dual = dual._replace(upper=np.maximum(dual.upper, dual.lower + sliver))
        if self.n > _NEWTON_ROWS and X.shape[1] <= _NEWTON_FEATURES:
            for steps in _NEWTON_STEPS:
                start = newton(X, dual, start, self.tol, min(self.max_iter, steps))
                if start.converged or self._is_zero(dual, start):
                    return start._replace(converged=True)
            # Newton's method can stall on very unequal boxes, where SMO does not.
            if 4 * self.n**2 <= self.budget and (found := self._with_kernel(dual, start)).converged:
                return found
        return super()._solve(dual, start)

    def _is_zero(self, dual: Dual, solution: Solution) -> bool:
        """If w = 0 is optimal, the objective can be 0, and no share of it can be proved."""
        assert solution.plane
        small = solution.half_norm + solution.plane.mismatch < self.tol**2
        return small and dual.violation(solution.beta, solution.outputs) < self.tol
