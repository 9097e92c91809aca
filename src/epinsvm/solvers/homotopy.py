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
from epinsvm.solvers.dual import Dual, Solution, Stops
from epinsvm.solvers.jit import compiled, helper
from epinsvm.solvers.kernels import KernelMatrix
from epinsvm.solvers.screening import (
    PIVOTS_PER_LOOK,
    Screen,
    catch_up,
    is_on,
    new_screen,
    note_move,
    subtract_watched,
    switch_off,
    switch_on,
    watch,
)
from epinsvm.solvers.stopping import check_for_stop
from epinsvm.solvers.threads import slices
from epinsvm.solvers.vectors import add_multiple, add_rows, dot

_INDEX_BITS = (1 << 16) - 1
_PIVOT_FLOOR = 1e-13  # Relative to ρ. It lets a singular direction run to a bound.
_WORK_PER_CALL = 300_000_000  # Multiplications between two chances to see Ctrl-C.

# Places in the array of scalars.
_TIME, _INTERCEPT, _SUM_RATE, _SHIFT, _FREE, _NEXT_STOP, _PIVOTS, _NOISE, _LAST_LOOK = range(9)
# How a call of `_advance` ends.
_ARRIVED, _PAUSED, _MISSED, _FULL = range(4)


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


def most_free(n: int, budget: int) -> int:
    """How many free variables the factor has room for, beside K."""
    return min(n, int(max(budget // 8 - n * (n + 8), 0) ** 0.5)) if n <= _INDEX_BITS else 0


class Homotopy:
    """The optimum of a moving dual over one matrix K. The dual's ridge stays as it is."""

    def __init__(self, gram: KernelMatrix, budget: int) -> None:
        n = gram.shape[0]
        self.K, self._room = _aligned_zeros(n, n), most_free(n, budget)
        for rows in slices(n, max(2**20 // n, 256)):
            self.K[rows, :n] = gram.take(rows, slice(None)).dense()
        self._diagonal = self.K.diagonal().copy()
        self._end = Stops(np.ones(1), np.zeros(1, np.intp), np.empty((1, n)), np.empty(1))

    def start(self, dual: Dual, solution: Solution, tol: float) -> bool:
        """Begin at a feasible point. False means too many free variables."""
        n, slack = len(self.K), dual.slack(solution.beta, solution.outputs)
        self._ridge, free = dual.ridge, np.flatnonzero(slack.free)
        self.K[np.diag_indices(n)] = self._diagonal + dual.ridge
        self.rows = rows = _Rows(*_aligned_zeros(len(_Rows._fields), n)[:, :n])
        self.factor = Factor(np.empty((0, 0)), np.empty(0, np.intp), *_aligned_zeros(5, n + 4))
        self.screen, self.scalars = new_screen(n, tol), np.zeros(9)
        rows.side[:] = np.where(slack.free, 0, np.where(np.isfinite(slack.rising), -1, 1))
        rows.beta[:], rows.lower[:], rows.upper[:] = solution.beta, dual.lower, dual.upper
        # Unequal dead zones break the ties of repeated rows, which could make pivots cycle.
        rows.dead_zone[:] = min(1e-9, tol / 8) * (1 - 0.5 * (np.arange(n) * 0.618033988749895 % 1))
        self.scalars[_INTERCEPT] = dual.intercept(solution.beta, solution.outputs)
        self.scalars[_SHIFT] = self.K.diagonal().max() or 1.0
        if not self._make_room(len(free)):
            return False
        for part in slices(len(free), 64):
            check_for_stop()
            _admit(self.K, rows, self.factor, self.scalars, free[part])
        return True

    @property
    def beta(self) -> Floats:
        return self.rows.beta

    @property
    def pivots(self) -> int:
        return int(self.scalars[_PIVOTS])

    def outputs(self, beta: Floats) -> Floats:
        return self.K[:, : len(beta)] @ beta - self._ridge * beta

    def reach(self, target: Dual, limit: int) -> bool:
        """Move to `target`. False means too many pivots in all, or too many free variables."""
        while (status := self._line(target, self._end, limit)) == _MISSED:
            pass
        return status == _ARRIVED

    def sweep(self, first: Dual, last: Dual, stops: Stops, limit: int) -> bool:
        """Record the stops between two duals, as `reach` would.

        At a stop where no variable is strictly free, b is not unique and is recorded as NaN.
        """
        while self.reach(first, limit):
            if (status := self._line(last, stops, limit)) != _MISSED:
                return status == _ARRIVED
            # Mend the error on the way to the next stop, and go on from there.
            done = int(self.scalars[_NEXT_STOP])
            shares, places = stops.shares[done:], stops.places[done:]
            first = first.towards(last, shares[0])
            shares = (shares - shares[0]) / (1 - shares[0]) if len(shares) > 1 else shares
            stops = stops._replace(shares=shares, places=places)
        return False

    def _make_room(self, free: int) -> bool:
        """R grows as it has to, since short rows that lie close together are read faster."""
        old, size = self.factor, min(free + free // 4 + 32, self._room)
        self.factor = old._replace(
            R=_aligned_zeros(size + 4, size + 4), free=np.zeros(size, np.intp)
        )
        self.factor.R[: len(old.R), : len(old.R)] = old.R[:, : len(old.R)]
        self.factor.free[: len(old.free)] = old.free
        return free <= size

    def _line(self, target: Dual, stops: Stops, limit: int) -> int:
        K, rows, scalars = self.K, self.rows, self.scalars
        _aim(K, rows, self.factor, scalars, target.linear, target.lower, target.upper)
        status = _PAUSED
        while status == _PAUSED and self.pivots < limit:
            check_for_stop()
            status = _advance(K, rows, self.factor, scalars, self.screen, *stops, limit)
            if status == _FULL and self._make_room(len(self.factor.free) + 1):
                status = _PAUSED
        if status == _ARRIVED:
            np.clip(stops.beta[stops.places[-1]], target.lower, target.upper, out=rows.beta)
            rows.lower[:], rows.upper[:] = target.lower, target.upper
        elif status == _MISSED:
            rows.lower[:] += self.scalars[_TIME] * rows.lower_rate
            rows.upper[:] += self.scalars[_TIME] * rows.upper_rate
            rows.beta[:] = np.choose(rows.side.astype(int) + 1, [rows.lower, rows.beta, rows.upper])
        return status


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
    scalars[_LAST_LOOK] = scalars[_PIVOTS]


@compiled
def _advance(
    K: Floats,
    rows: _Rows,
    factor: Factor,
    scalars: Floats,
    screen: Screen,
    stops: Floats,
    places: Indices,
    betas: Floats,
    intercepts: Floats,
    pivot_limit: int,
) -> int:
    """Pivot along the line, recording each stop."""
    work = 0
    while True:
        f, time = int(scalars[_FREE]), scalars[_TIME]
        pausing = work >= _WORK_PER_CALL or scalars[_PIVOTS] >= pivot_limit
        due = scalars[_PIVOTS] - scalars[_LAST_LOOK] >= (PIVOTS_PER_LOOK if is_on(screen) else 4)
        if (pausing or due) and not _look(K, rows, factor, scalars, screen, not pausing):
            return _MISSED
        if pausing:
            return _PAUSED
        intercept_rate = _direction(K, rows, factor, scalars, screen)
        length, entering = _first_sign_change(
            rows, screen.hidden if is_on(screen) else rows.dead_zone
        )
        length, leaving, side = _first_bound_met(rows, factor, f, time, length, scalars[_NOISE])
        work += (f + 8) * (len(K) if not is_on(screen) else f + 200)
        ahead = stops[int(scalars[_NEXT_STOP])] - time
        if is_on(screen) and ahead <= length:  # A stop needs a look at the hidden variables.
            _move(rows, factor, scalars, screen, ahead, intercept_rate)
            busy = scalars[_PIVOTS] > scalars[_LAST_LOOK]
            if not _look(K, rows, factor, scalars, screen, busy):
                return _MISSED
            time = scalars[_TIME] = stops[int(scalars[_NEXT_STOP])]
            length, entering, leaving = 0.0, -1, -1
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
            switch_off(screen)
            return _ARRIVED
        if entering < 0 and leaving < 0:
            continue
        _move(rows, factor, scalars, screen, length, intercept_rate)
        if leaving >= 0:
            j = factor.free[leaving]
            if length == 0:
                # Rounding can send a variable straight back to the bound that it just left.
                # A little more room there keeps it from doing so for ever.
                rows.residual[j] += side * rows.dead_zone[j] / 8
            _bind(K, rows, factor, scalars, leaving, side)
            watch(screen, K, j, rows.dead_zone[j])
        elif f == len(factor.free):
            return _FULL
        else:
            start = rows.upper[entering] if rows.side[entering] > 0 else rows.lower[entering]
            rows.beta[entering] = start + scalars[_TIME] * rows.bound_rate[entering]
            _release(K, rows, factor, scalars, entering)
        scalars[_PIVOTS] += 1


@helper
def _look(
    K: Floats, rows: _Rows, factor: Factor, scalars: Floats, screen: Screen, go_on: bool
) -> bool:
    """Bring the hidden residuals up to date. False means that one has crossed unseen."""
    scalars[_LAST_LOOK] = scalars[_PIVOTS]
    right = catch_up(screen, K, rows.side, rows.residual)
    if right and go_on:
        free = factor.free[: int(scalars[_FREE])]
        switch_on(screen, K, free, rows.side, rows.residual, rows.dead_zone)
    return right


@helper
def _move(
    rows: _Rows, factor: Factor, scalars: Floats, screen: Screen, length: float, b_rate: float
) -> None:
    scalars[_TIME] += length
    scalars[_INTERCEPT] += length * b_rate
    add_multiple(length, rows.residual_rate, rows.residual)
    for k in range(int(scalars[_FREE])):
        rows.beta[uint64(factor.free[k])] += length * factor.step[k]
    note_move(screen, length)


@helper
def _direction(K: Floats, rows: _Rows, factor: Factor, scalars: Floats, screen: Screen) -> float:
    """Find the rates that keep Σβ = 0 and the free residuals still. Returns b's rate."""
    n, f, shift = len(K), int(scalars[_FREE]), scalars[_SHIFT]
    ones, drive, step, rate = factor.ones[:f], factor.drive[:f], factor.step, rows.residual_rate
    # With nothing free, the floor makes b race to the next variable that can restore the sum.
    multiplier = (dot(ones, drive) + scalars[_SUM_RATE]) / max(dot(ones, ones), 1e-13 / shift)
    intercept_rate: float = multiplier - shift * scalars[_SUM_RATE]
    for k in range(f):
        step[k] = drive[k] - multiplier * ones[k]
    solve(factor, step, f)
    if is_on(screen):
        for i in range(n):
            rate[i] = (rows.drive[i] - intercept_rate) * abs(rows.side[i])
        subtract_watched(screen, factor.free[:f], step, rows.side, rate)
    elif 2 * f < n:  # K is symmetric, so read whichever are fewer: its free rows or its bound rows.
        for i in range(n):
            rate[i] = rows.drive[i] - intercept_rate
        for k in range(f):
            rows.dense_step[k] = -step[k]
        add_rows(K, factor.free[:f], rows.dense_step, rate)
    else:
        for i in range(n):
            rows.dense_step[i] = 0.0
        for k in range(f):
            rows.dense_step[uint64(factor.free[k])] = step[k]
        for i in range(n):
            bound = rows.side[i] != 0
            rate[i] = rows.drive[i] - intercept_rate - dot(rows.dense_step, K[i]) if bound else 0.0
    return intercept_rate


@helper
def _first_sign_change(rows: _Rows, dead_zone: Floats) -> tuple[float, int]:
    """How far until a bound variable wants to be free, and which."""
    side, residual, rate = rows.side, rows.residual, rows.residual_rate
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
