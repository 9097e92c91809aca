"""The linear kernel on wide, sparse rows: dual coordinate descent with shrinking.

A step costs one row's entries. Σβ = 0 is kept by the method of multipliers, whose multiplier is b.
"""

import numpy as np
from numba import uint64
from sklearn.utils.extmath import row_norms

from epinsvm.arrays import Floats, Indices, Matrix
from epinsvm.solvers.dual import Dual, Solution
from epinsvm.solvers.jit import compiled
from epinsvm.solvers.stopping import check_for_stop

_PENALTY = 0.05  # On (Σβ)², as a share of a typical row's squared norm.
_PASSES = 400  # Over all rows, or as much work. After that, Newton's method is faster.


def coordinate_descent(X: Matrix, dual: Dual, start: Solution, tol: float, limit: int) -> Solution:
    """Solve the dual for K = XXᵀ, in `limit` passes at most. The start need not be feasible."""
    beta, norms = start.beta.clip(dual.lower, dual.upper), row_norms(X, squared=True)
    n, typical = len(beta), float(norms.mean()) or 1.0
    w, intercept = X.T @ beta, dual.intercept(beta, start.outputs) if beta.any() else 0.0
    order, random = np.arange(n), np.random.default_rng(0)
    active, shrink, goal, passes, work = n, np.inf, tol, 0, 0
    while True:
        check_for_stop()
        random.shuffle(order[:active])
        rows = X.indptr, X.indices, X.data, norms
        work, passes = work + active + n // 500 + 1, passes + 1
        active, intercept, spread = _pass(
            *rows, dual, beta, w, order[:active], intercept, _PENALTY * typical, shrink
        )
        excess = beta.sum()
        intercept, shrink = intercept + _PENALTY * typical * excess, spread / 2
        spent = passes >= limit or work > _PASSES * n
        # With no row left to move, b has to find those that can restore the sum.
        if not active:
            active, shrink = n, np.inf
        if spent or (spread < goal and abs(excess) * typical < goal):
            beta = dual.feasible(beta)
            w = X.T @ beta
            outputs = X @ w
            slack = dual.slack(beta, outputs)
            solution = Solution(beta, outputs, passes, slack.violation < tol)
            # Thousands of free variables, each within tol, could still add up to a poor objective.
            bound = dual.objective(beta, outputs)
            if spent or (
                solution.converged and dual.primal(solution) - bound < abs(bound) * tol / 10
            ):
                return solution
            # Go on with the rows that violate or nearly do, also those that were shrunk away.
            near = (slack.rising > slack.lowest - tol) | (slack.falling < slack.highest + tol)
            order, active, goal = np.argsort(~near), int(near.sum()), max(goal / 2, tol / 1000)
            shrink = np.inf


@compiled
def _pass(
    indptr: Indices,
    indices: Indices,
    data: Floats,
    norms: Floats,
    dual: Dual,
    beta: Floats,
    w: Floats,
    order: Indices,
    intercept: float,
    penalty: float,
    shrink: float,
) -> tuple[int, float, float]:
    """Step on each row of `order`, and move to its end those that `shrink` holds on a bound.

    Returns how many remain, the intercept, and the spread of the gradients that were met.
    """
    highest, lowest, kept = -np.inf, np.inf, 0
    for place in range(len(order)):
        i = order[place]
        entries = range(uint64(indptr[i]), uint64(indptr[i + 1]))
        output = 0.0
        for k in entries:
            output += data[k] * w[uint64(indices[k])]
        residual = dual.linear[i] - output - dual.ridge[i] * beta[i] - intercept
        can_rise, can_fall = beta[i] < dual.upper[i], beta[i] > dual.lower[i]
        if (not can_rise and residual > shrink) or (not can_fall and residual < -shrink):
            continue
        order[kept], order[place] = i, order[kept]
        kept += 1
        highest = max(highest, residual) if can_rise else highest
        lowest = min(lowest, residual) if can_fall else lowest
        target = beta[i] + residual / (norms[i] + dual.ridge[i] + penalty)
        target = min(max(target, dual.lower[i]), dual.upper[i])
        step, beta[i] = target - beta[i], target
        if step != 0:
            intercept += penalty * step
            for k in entries:
                w[uint64(indices[k])] += step * data[k]
    return kept, intercept, max(highest, 0.0) - min(lowest, 0.0)
