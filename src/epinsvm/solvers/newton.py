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
from epinsvm.solvers.dual import Dual, Plane, Solution, total_loss
from epinsvm.solvers.jit import compiled, helper
from epinsvm.solvers.stopping import check_for_stop

_DIRECT_FEATURES = 600  # Beyond this, conjugate gradients replace the dense Hessian.
_HESSIAN_ROWS_PER_FEATURE = 60  # A sample this large gives nearly the Newton direction.
_STEPS_PER_BAND = 40
_ASTRAY = 30  # Band widths.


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
    w = start.plane.w if start.plane else X.T @ start.beta
    plane = np.append(w, dual.intercept(beta, start.outputs) if warm else 0.0)
    best = np.inf, plane.copy(), beta.copy()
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
        allowed, before = min(max_steps - steps, _STEPS_PER_BAND), (plane.copy(), beta[rows])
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
        if near is not X and violation > _ASTRAY * delta and steps < max_steps:
            # Too few rows held the plane. Coming back from there would take longer than this.
            (plane, beta[rows]), residual, reach = before, previous, 6 * reach
            continue
        if (violation < tol and exact) or steps >= max_steps:
            solution = _solution(X, dual, plane, beta, steps, tol)
            if solution.converged:
                return solution
        if steps > _STEPS_PER_BAND or steps >= max_steps:  # Few fits get here, so few pay for it.
            primal = plane[:-1] @ plane[:-1] / 2 + total_loss(dual, dual.linear - residual, 0.0)
            best = (primal, plane.copy(), beta.copy()) if primal < best[0] else best
        if steps >= max_steps:
            return _solution(X, dual, best[1], best[2], steps, tol)
        # A large violation means that rows outside the step had a say: keep the band as it is.
        if violation < 3 * delta and taken < _STEPS_PER_BAND:
            reach, delta = delta / 2, max(delta / 6, 1e-6)
        else:
            reach = max(delta / 2, np.abs(residual - previous).mean())


def _solution(
    X: Matrix, dual: Dual, plane: Floats, beta: Floats, steps: int, tol: float
) -> Solution:
    """The model is the plane. β is there to prove it optimal."""
    beta, w = dual.feasible(beta), plane[:-1].copy()
    outputs = X @ w
    allowed = tol / 100 * abs(dual.objective(beta, outputs))
    for attempt in range(3):
        excess = w - X.T @ beta
        mismatch = float(excess @ excess) / 2
        if (proved := mismatch <= allowed) or attempt == 2:
            break
        beta = _matched(X, dual, beta, outputs, excess, tol)
    converged = proved and dual.violation(beta, outputs) < tol
    return Solution(beta, outputs, steps, converged, Plane(w, mismatch))


def _matched(
    X: Matrix, dual: Dual, beta: Floats, outputs: Floats, excess: Floats, tol: float
) -> Floats:
    """β with a tiny change that makes Xᵀβ equal w in the long columns, which magnify rounding."""
    residual = dual.gradient(beta, outputs) - dual.intercept(beta, outputs)
    rows = np.flatnonzero(np.abs(residual) < tol)
    columns = np.argsort(-np.abs(excess))[:10]
    columns = columns[np.abs(excess[columns]) > 1e-4 * np.abs(excess).max()]
    values = X[rows][:, columns]
    values = values.toarray() if sparse.issparse(values) else values
    scales = np.abs(values).max(axis=0, initial=1.0)
    system = np.column_stack([values / scales, np.ones(len(rows))]).T
    beta = beta.copy()
    beta[rows] += np.linalg.lstsq(system, np.append(excess[columns] / scales, 0), rcond=None)[0]
    return dual.feasible(beta)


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
        reach = max(shift.max(), -shift.min())
        length = _line_search(band, residual, shift, base, bend, reach)
        plane += length * direction
        residual -= length * shift
        switched = _respond(band, residual, beta, inside)
        moved = length * reach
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
    total = gain.sum() or 1e-6 * band.gain.mean()
    mean = rows.T @ gain / total
    target = mean * gradient[-1] - gradient[:-1]
    if d > _DIRECT_FEATURES:

        def hessian_times(v: Floats) -> Floats:
            return np.asarray(v + rows.T @ (gain * (rows @ v - mean @ v)))

        # Dividing by the diagonal keeps a long column from hiding the others.
        squares = rows.power(2) if sparse.issparse(rows) else rows**2
        scale = 1 / np.sqrt(1 + np.abs(squares.T @ gain - total * mean**2))
        hessian = LinearOperator((d, d), lambda v: scale * hessian_times(scale * v), dtype=float)
        step, unfinished = cg(hessian, scale * target, rtol=1e-6, maxiter=300)
        step *= scale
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
def _line_search(
    band: _Band, residual: Floats, shift: Floats, base: float, bend: float, reach: float
) -> float:
    """The zero of the objective's slope along a direction: Newton within a bracket."""
    low, high, length = 0.0, np.inf, 1.0
    band_width = (band.upper[0] - band.lower[0]) / band.gain[0] / 10
    for _ in range(200):
        pull, curvature = _along(band, residual, shift, length)
        slope, curvature = base + length * bend - pull, curvature + bend
        # A step that is off by this little moves no residual out of its band.
        error = abs(slope) / curvature
        if (error <= 1e-4 * length and error * reach <= band_width) or high - low <= 1e-15 * low:
            break
        low, high = (length, high) if slope < 0 else (low, length)
        guess = length - slope / curvature
        if low < guess < high:
            length = guess
        elif high == np.inf or low == 0:  # A long column can put the zero many decades away.
            length = 4 * low if high == np.inf else high / (2 if high > 0.1 else 100)
        else:
            length = np.sqrt(low * high)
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
