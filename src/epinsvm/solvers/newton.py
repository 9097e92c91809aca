"""The linear kernel in time linear in the rows: proximal steps on the dual, taken by Newton on w.

A proximal step keeps β near its last value, with a weight δ. Its primal is a smooth problem in
(w, b) alone: the loss with its kink rounded off over a band of width δ. Only the rows in that band
enter the Hessian, and only the rows near it enter the step at all. The steps converge to the exact
optimum whatever δ is; narrowing the band makes them converge fast.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.utils.extmath import safe_sparse_dot

from epinsvm.arrays import Floats, Indices, Mask, Matrix
from epinsvm.solvers.dual import Dual, Solution
from epinsvm.solvers.jit import compiled, helper
from epinsvm.solvers.stopping import check_for_stop

_DIRECT_FEATURES = 600  # Beyond this, conjugate gradients replace the dense Hessian.
_HESSIAN_ROWS_PER_FEATURE = 60  # A sample this large gives nearly the Newton direction.
_STEPS_PER_BAND = 40


class _Band(NamedTuple):
    """The smoothed loss of some rows: β = clip(centre + gain · residual, lower, upper)."""

    centre: Floats
    gain: Floats
    lower: Floats
    upper: Floats


def newton(X: Matrix, dual: Dual, start: Solution, tol: float, max_steps: int) -> Solution:
    """Solve the dual for K = XXᵀ. The start need not be feasible."""
    beta = start.beta.clip(dual.lower, dual.upper)
    width = dual.upper - dual.lower
    warm = start.beta.any()
    plane = np.append(X.T @ start.beta, dual.intercept(beta, start.outputs) if warm else 0.0)
    residual = dual.linear - start.outputs - plane[-1]
    delta, reach, steps = (0.2 if warm else 2.0), np.inf, 0
    while True:
        wall = np.where(residual > 0, dual.upper, dual.lower)
        rows = np.flatnonzero((beta != wall) | (np.abs(residual) < reach))
        fixed = beta.copy()
        fixed[rows] = 0
        if not dual.lower[rows].sum() < -fixed.sum() < dual.upper[rows].sum():
            rows = np.arange(len(beta))  # Those rows alone could not make Σβ = 0.
        if len(rows) > len(beta) / 2:
            part, near, rows, pull = dual, X, np.arange(len(beta)), np.zeros_like(plane)
        else:
            part, near, pull = dual.take(rows), X[rows], np.append(X.T @ fixed, fixed.sum())
        stiffness = delta / width[rows]
        gain = 1 / (stiffness + part.ridge)
        band = _Band(beta[rows] * stiffness * gain, gain, part.lower, part.upper)
        allowed = min(max_steps - steps, _STEPS_PER_BAND)
        beta[rows], taken, exact = _minimise(
            near,
            band,
            residual[rows],
            plane,
            pull,
            0.1 * delta if delta > 10 * tol else 0.0,
            allowed,
        )
        steps += taken
        previous, residual = residual, dual.linear - X @ plane[:-1] - plane[-1]
        violation = dual.violation(beta, dual.linear - residual)
        if (violation < tol and exact) or steps >= max_steps:
            beta = dual.feasible(beta)
            outputs = X @ (X.T @ beta)
            converged = dual.violation(beta, outputs) < tol
            if converged or steps >= max_steps:
                return Solution(beta, outputs, steps, converged)
        # A large violation means that rows outside the step had a say: keep the band as it is.
        if violation < 3 * delta and taken < _STEPS_PER_BAND:
            reach, delta = delta / 2, max(delta / 6, 1e-6)
        else:
            reach = max(delta / 2, np.abs(residual - previous).mean())


def _minimise(
    X: Matrix, band: _Band, residual: Floats, plane: Floats, pull: Floats, slack: float, limit: int
) -> tuple[Floats, int, bool]:
    """Newton's method on plane = (w, b), in place. `pull` is Σβ(x, 1) of the rows left out.

    It stops once a step moves no residual by more than `slack`, or at the exact minimum.
    Returns β, the steps taken, and whether the minimum is exact.
    """
    beta, inside = np.empty(len(residual)), np.zeros(len(residual), bool)
    _respond(band, residual, beta, inside)
    for step in range(1, limit + 1):
        check_for_stop()
        smooth = np.append(plane[:-1], 0.0) - pull
        gradient = smooth - np.append(X.T @ beta, beta.sum())
        direction, solved = _direction(X, band, np.flatnonzero(inside), gradient)
        shift = X @ direction[:-1] + direction[-1]
        base, bend = float(smooth @ direction), float(direction[:-1] @ direction[:-1])
        length = _line_search(band, residual, shift, base, bend)
        plane += length * direction
        residual -= length * shift
        switched = _respond(band, residual, beta, inside)
        moved = length * max(shift.max(), -shift.min())
        exact = moved < 1e-13 or (solved and not switched and abs(length - 1) < 1e-3)
        if exact or moved < slack:
            return beta, step, exact
    return beta, limit, False


def _direction(X: Matrix, band: _Band, inside: Indices, gradient: Floats) -> tuple[Floats, bool]:
    """Solve Hessian · direction = −gradient, and say whether the Hessian was the true one."""
    d = X.shape[1]
    stride = max(len(inside) // (_HESSIAN_ROWS_PER_FEATURE * max(d, 30)), 1)
    rows, gain = X[inside[::stride]], band.gain[inside[::stride]] * stride
    # The optimal step in b follows from the step in w, and what remains is the centred rows.
    total = gain.sum() or band.gain.mean()
    mean = rows.T @ gain / total
    target = mean * gradient[-1] - gradient[:-1]
    if d > _DIRECT_FEATURES:

        def hessian_times(v: Floats) -> Floats:
            return np.asarray(v + rows.T @ (gain * (rows @ v - mean @ v)))

        hessian = LinearOperator((d, d), hessian_times, dtype=float)
        step, unfinished = cg(hessian, target, rtol=1e-6, maxiter=300)
    else:
        if sparse.issparse(rows):
            weighted = sparse.diags_array(gain) @ rows
            spread = safe_sparse_dot(rows.T, weighted, dense_output=True) - total * np.outer(
                mean, mean
            )
        else:
            rows -= mean
            rows *= np.sqrt(gain)[:, None]
            spread = rows.T @ rows
        spread.flat[:: d + 1] += 1 + 1e-15 * spread.diagonal()
        step, unfinished = np.linalg.solve(spread, target), False
    return np.append(step, -gradient[-1] / total - mean @ step), stride == 1 and not unfinished


@compiled
def _respond(band: _Band, residual: Floats, beta: Floats, inside: Mask) -> int:
    """Update β and the rows inside the band. Returns how many rows entered or left it."""
    switched = 0
    for i in range(len(beta)):
        value = band.centre[i] + band.gain[i] * residual[i]
        beta[i] = min(max(value, band.lower[i]), band.upper[i])
        switched += inside[i] != (beta[i] == value)
        inside[i] = beta[i] == value
    return switched


@compiled
def _line_search(band: _Band, residual: Floats, shift: Floats, base: float, bend: float) -> float:
    """The zero of the objective's slope along a direction: Newton within a bracket."""
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(60):
        slope, curvature = _along(band, residual, shift, length)
        slope, curvature = base + length * bend - slope, curvature + bend
        if abs(slope) <= 1e-4 * length * curvature:
            break
        low, high = (length, high) if slope < 0 else (low, length)
        guess = length - slope / curvature
        length = guess if low < guess < high else min((low + high) / 2, 4 * length)
    return length


@helper
def _along(band: _Band, residual: Floats, shift: Floats, length: float) -> tuple[float, float]:
    slope = curvature = 0.0
    for i in range(len(shift)):
        value = band.centre[i] + band.gain[i] * (residual[i] - length * shift[i])
        beta = min(max(value, band.lower[i]), band.upper[i])
        slope += beta * shift[i]
        curvature += band.gain[i] * shift[i] * shift[i] * (beta == value)
    return slope, curvature
