"""An active-set method that follows the optimum while the dual moves along a straight line.

With the free set F fixed, β and the gradient are linear in the position t on the line. The path
bends only where a free variable meets a bound or a bound variable's gradient changes sign, so
the grid points between two such pivots cost O(n) each. The Cholesky factor R of (K + ρ11ᵀ) on F
is updated at each pivot and carries over from line to line, because K does not change.

Any feasible point is optimal for some linear term. Moving that term to the real one makes the
same loop finish an inexact solution, and wash out the rounding errors of earlier lines.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.cholesky import Factor, remove_column, solve, solve_transposed
from epinsvm.solvers.dual import Dual, Stops
from epinsvm.solvers.jit import compiled, helper
from epinsvm.solvers.stopping import check_for_stop
from epinsvm.solvers.vectors import add_multiple, dot, subtract_rows

_INDEX_BITS = (1 << 16) - 1
_PIVOT_FLOOR = 1e-13  # Relative to ρ. It lets a singular direction run to a bound.
_WORK_PER_CALL = 300_000_000  # Multiplications between two chances to see Ctrl-C.

# Places in the array of scalars.
_TIME, _INTERCEPT, _SUM_RATE, _SHIFT, _FREE, _NEXT_STOP, _PIVOTS, _NOISE = range(8)


class _Rows(NamedTuple):
    """A value for each variable. A rate is a derivative with respect to t."""

    beta: Floats  # Within a line, current for the free variables only.
    side: Floats  # −1 on the lower bound, 0 free, +1 on the upper bound.
    residual: Floats  # The gradient minus the intercept.
    dead_zone: Floats  # How far the residual may have the wrong sign before a pivot.
    lower: Floats  # The box at t = 0.
    upper: Floats
    lower_rate: Floats
    upper_rate: Floats
    bound_rate: Floats  # The rate of β for bound variables, 0 for free ones.
    drive: Floats  # The gradient's rate if the free variables stood still.
    residual_rate: Floats
    dense_step: Floats


class Homotopy:
    """The optimum of a moving dual over one matrix K. The dual's ridge stays as it is."""

    def __init__(self, K: Floats, dual: Dual, beta: Floats, outputs: Floats, tol: float) -> None:
        n = len(K)
        self.K = _aligned_zeros(n, n)
        self.K[:, :n] = K
        self.K[np.diag_indices(n)] += dual.ridge
        self.rows = rows = _Rows(*_aligned_zeros(len(_Rows._fields), n)[:, :n])
        R, vectors = _aligned_zeros(n + 4, n + 4), _aligned_zeros(5, n + 4)
        self.factor = Factor(R, np.zeros(n, np.intp), *vectors)
        self.scalars = np.zeros(8)
        self._end = Stops(np.ones(1), np.zeros(1, np.intp), np.empty((1, n)), np.empty(1))
        slack = dual.slack(beta, outputs)
        rows.side[:] = np.where(slack.free, 0, np.where(np.isfinite(slack.rising), -1, 1))
        rows.beta[:], rows.lower[:], rows.upper[:] = beta, dual.lower, dual.upper
        # Unequal dead zones break the ties of repeated rows, which could make pivots cycle.
        rows.dead_zone[:] = min(1e-9, tol / 8) * (1 - 0.5 * (np.arange(n) * 0.618033988749895 % 1))
        self.scalars[_INTERCEPT] = dual.intercept(beta, outputs)
        self.scalars[_SHIFT] = self.K.diagonal().max() or 1.0
        free = np.flatnonzero(rows.side == 0)
        for start in range(0, len(free), 64):
            _admit(self.K, rows, self.factor, self.scalars, free[start : start + 64])

    @property
    def beta(self) -> Floats:
        return self.rows.beta

    @property
    def pivots(self) -> int:
        return int(self.scalars[_PIVOTS])

    def follow(self, target: Dual, max_pivots: int, stops: Stops | None = None) -> bool:
        """Move to `target`. False means too many pivots, and then the object is spent.

        At a stop where no variable is strictly free, b is not unique and is recorded as NaN.
        """
        stops = stops or self._end
        state = (self.K, self.rows, self.factor, self.scalars)
        limit = self.pivots + max_pivots
        check_for_stop()
        _aim(*state, target.linear, target.lower, target.upper)
        while not _advance(*state, *stops, limit):
            check_for_stop()
            if self.pivots >= limit:
                return False
        stops.beta[stops.places[-1]].clip(target.lower, target.upper, out=self.rows.beta)
        self.rows.lower[:], self.rows.upper[:] = target.lower, target.upper
        return True


def _aligned_zeros(rows: int, columns: int) -> Floats:
    """A matrix whose rows are padded to whole cache lines, since reading K bounds the speed."""
    width = (columns + 7) & ~7
    space = np.zeros(rows * width + 8)
    start = -space.ctypes.data // 8 % 8
    return space[start : start + rows * width].reshape(rows, width)


@compiled
def _admit(K: Floats, rows: _Rows, factor: Factor, scalars: Floats, variables: Indices) -> None:
    for j in variables:
        _release(K, rows, factor, scalars, j)


@compiled
def _aim(
    K: Floats,
    rows: _Rows,
    factor: Factor,
    scalars: Floats,
    linear: Floats,
    lower: Floats,
    upper: Floats,
) -> None:
    """Set the rates of the line from the present point to the given dual."""
    n, f = len(K), int(scalars[_FREE])
    sum_rate = size = 0.0
    for i in range(n):
        rows.lower_rate[i] = lower[i] - rows.lower[i]
        rows.upper_rate[i] = upper[i] - rows.upper[i]
        rate = rows.upper_rate[i] if rows.side[i] > 0 else rows.lower_rate[i]
        rows.bound_rate[i] = rate * abs(rows.side[i])
        sum_rate += rows.bound_rate[i] + rows.beta[i]
        size += abs(rows.bound_rate[i]) + abs(rows.beta[i])
    scalars[_NOISE] = 1e-14 * size
    for i in range(n):
        residual = linear[i] - scalars[_INTERCEPT] - dot(rows.beta, K[i])
        excess = residual - min(max(residual, -rows.dead_zone[i]), rows.dead_zone[i])
        if rows.side[i] * excess > 0:
            excess = 0.0
        rows.residual[i] = residual - excess
        rows.drive[i] = excess - dot(rows.bound_rate, K[i])
    for k in range(f):
        factor.ones[k] = 1.0
        factor.drive[k] = rows.drive[factor.free[k]]
    solve_transposed(factor, factor.ones, f)
    solve_transposed(factor, factor.drive, f)
    scalars[_TIME], scalars[_NEXT_STOP], scalars[_SUM_RATE] = 0.0, 0.0, sum_rate


@compiled
def _advance(
    K: Floats,
    rows: _Rows,
    factor: Factor,
    scalars: Floats,
    stops: Floats,
    places: Indices,
    betas: Floats,
    intercepts: Floats,
    pivot_limit: int,
) -> bool:
    """Pivot along the line, recording each stop. False means that it paused on the way."""
    work = 0
    while work < _WORK_PER_CALL and scalars[_PIVOTS] < pivot_limit:
        f, time = int(scalars[_FREE]), scalars[_TIME]
        intercept_rate = _direction(K, rows, factor, scalars)
        length, entering = _first_sign_change(rows)
        length, leaving, side = _first_bound_met(rows, factor, f, time, length, scalars[_NOISE])
        for stop in range(int(scalars[_NEXT_STOP]), len(stops)):
            ahead = stops[stop] - time
            if ahead > length:
                break
            place = places[stop]
            pinned = _record(rows, factor, f, stops[stop], ahead, betas[place])
            intercepts[place] = scalars[_INTERCEPT] + ahead * intercept_rate if pinned else np.nan
            scalars[_NEXT_STOP] += 1
        if scalars[_NEXT_STOP] == len(stops):
            scalars[_INTERCEPT] += (1 - time) * intercept_rate
            return True
        scalars[_TIME] += length
        scalars[_INTERCEPT] += length * intercept_rate
        add_multiple(length, rows.residual_rate, rows.residual)
        for k in range(f):
            rows.beta[uint64(factor.free[k])] += length * factor.step[k]
        if leaving >= 0:
            if length == 0:
                # Rounding can send a variable straight back to the bound that it just left.
                # A little more room there keeps it from doing so for ever.
                j = factor.free[leaving]
                rows.residual[j] += side * rows.dead_zone[j] / 8
            _bind(K, rows, factor, scalars, leaving, side)
        else:
            start = rows.upper[entering] if rows.side[entering] > 0 else rows.lower[entering]
            rows.beta[entering] = start + scalars[_TIME] * rows.bound_rate[entering]
            _release(K, rows, factor, scalars, entering)
        scalars[_PIVOTS] += 1
        work += (f + 8) * len(K)
    return False


@helper
def _direction(K: Floats, rows: _Rows, factor: Factor, scalars: Floats) -> float:
    """Find the rates that keep Σβ = 0 and the free residuals still. Returns b's rate."""
    n, f, shift = len(K), int(scalars[_FREE]), scalars[_SHIFT]
    ones, drive, step, rate = factor.ones[:f], factor.drive[:f], factor.step, rows.residual_rate
    # With nothing free, the floor makes b race to the next variable that can restore the sum.
    multiplier = (dot(ones, drive) + scalars[_SUM_RATE]) / max(dot(ones, ones), 1e-13 / shift)
    intercept_rate: float = multiplier - shift * scalars[_SUM_RATE]
    for k in range(f):
        step[k] = drive[k] - multiplier * ones[k]
    solve(factor, step, f)
    for i in range(n):
        rate[i] = rows.drive[i] - intercept_rate
    # K is symmetric, so read whichever are fewer: its free rows or its bound rows.
    if 2 * f < n:
        subtract_rows(K, factor.free[:f], step, rate)
        return intercept_rate
    for i in range(n):
        rows.dense_step[i] = 0.0
    for k in range(f):
        rows.dense_step[uint64(factor.free[k])] = step[k]
    for i in range(n):
        rate[i] = rate[i] - dot(rows.dense_step, K[i]) if rows.side[i] != 0 else 0.0
    return intercept_rate


@helper
def _first_sign_change(rows: _Rows) -> tuple[float, int]:
    """How far until a bound variable wants to be free, and which."""
    side, residual, rate, dead_zone = rows.side, rows.residual, rows.residual_rate, rows.dead_zone
    best = np.int64(0)
    for i in range(len(side)):
        urgency = -side[i] * rate[i] / max(side[i] * residual[i] + dead_zone[i], 1e-30)
        # An argmax does not vectorise; an integer max with the index in the low bits does.
        best = max(best, (np.float64(urgency).view(np.int64) & ~_INDEX_BITS) | i)
    if best <= _INDEX_BITS:
        return np.inf, -1
    j = int(best & _INDEX_BITS)
    return max(side[j] * residual[j] + dead_zone[j], 0.0) / (-side[j] * rate[j]), j


@helper
def _first_bound_met(
    rows: _Rows, factor: Factor, f: int, time: float, length: float, noise: float
) -> tuple[float, int, float]:
    """Shorten the step to where a free variable meets a bound: (length, its place, the side).

    A speed within rounding `noise` is none. With classes of equal weight, a lone free variable
    rides along its bound, and would otherwise be bound and freed again at every step.
    """
    leaving, side = -1, 0.0
    for k in range(f):
        i = uint64(factor.free[k])
        speed = factor.step[k] - rows.upper_rate[i]
        room = max(rows.upper[i] + time * rows.upper_rate[i] - rows.beta[i], 0.0)
        if speed * length > room and speed > noise:
            length, leaving, side = room / speed, k, 1.0
        speed = rows.lower_rate[i] - factor.step[k]
        room = max(rows.beta[i] - rows.lower[i] - time * rows.lower_rate[i], 0.0)
        if speed * length > room and speed > noise:
            length, leaving, side = room / speed, k, -1.0
    return length, leaving, side


@helper
def _record(rows: _Rows, factor: Factor, f: int, time: float, ahead: float, out: Floats) -> bool:
    """Write β at `time`, and say whether a variable strictly inside its box pins b."""
    for i in range(len(out)):
        lower, upper = rows.lower[i], rows.upper[i]
        out[i] = (upper if rows.side[i] > 0 else lower) + time * rows.bound_rate[i]
    pinned = False
    for k in range(f):
        j = uint64(factor.free[k])
        out[j] = rows.beta[j] + ahead * factor.step[k]
        if not pinned:
            lower = rows.lower[j] + time * rows.lower_rate[j]
            upper = rows.upper[j] + time * rows.upper_rate[j]
            pinned = min(out[j] - lower, upper - out[j]) > 1e-8 * (upper - lower)
    return pinned


@helper
def _release(K: Floats, rows: _Rows, factor: Factor, scalars: Floats, j: int) -> None:
    """Make variable j free: R gains a column."""
    f, shift, rate = int(scalars[_FREE]), scalars[_SHIFT], rows.bound_rate[j]
    column, ones, drive = factor.scratch[:f], factor.ones, factor.drive
    rows.side[j] = rows.bound_rate[j] = 0.0
    scalars[_SUM_RATE] -= rate
    for k in range(f):
        column[k] = K[j, uint64(factor.free[k])] + shift
    solve_transposed(factor, factor.scratch, f)
    if rate != 0:
        add_multiple(rate, K[j], rows.drive)
    for k in range(f):
        drive[k] += rate * (column[k] - shift * ones[k])
        factor.R[k, f] = column[k]
    pivot = np.sqrt(max(K[j, j] + shift - dot(column, column), 0.0) + _PIVOT_FLOOR * shift)
    factor.R[f, f], factor.inverse_diagonal[f] = pivot, 1 / pivot
    ones[f] = (1 - dot(column, ones)) / pivot
    drive[f] = (rows.drive[j] - dot(column, drive)) / pivot
    factor.free[f] = j
    scalars[_FREE] += 1


@helper
def _bind(K: Floats, rows: _Rows, factor: Factor, scalars: Floats, k: int, side: float) -> None:
    """Put the kth free variable on a bound: R loses a column."""
    f, j = int(scalars[_FREE]), factor.free[k]
    rate = rows.upper_rate[j] if side > 0 else rows.lower_rate[j]
    rows.side[j], rows.bound_rate[j] = side, rate
    scalars[_SUM_RATE] += rate
    if rate != 0:
        add_multiple(-rate, K[j], rows.drive)
        add_multiple(rate * scalars[_SHIFT], factor.ones, factor.drive[:f])
        for i in range(k + 1):
            factor.drive[i] -= rate * factor.R[i, k]
    remove_column(factor, f, k)
    for i in range(k, f - 1):
        factor.free[i] = factor.free[i + 1]
    scalars[_FREE] -= 1
