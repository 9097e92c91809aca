"""SMO on a few rows at a time: the free variables, and the bound ones that most want to move."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.solvers.dual import Dual, Solution, fill_slack
from epinsvm.solvers.jit import compiled, helper
from epinsvm.solvers.smo import Submatrix, iterate, padded
from epinsvm.solvers.stopping import check_for_stop
from epinsvm.solvers.vectors import add_rows

_MOST = 3072  # Rows in a working set.
_WHEN_FULL = 256  # From each side, if the free variables are too many to take.
_WORK_PER_CALL = 100_000_000  # Entries read between two chances to see Ctrl-C.


class _Space(NamedTuple):
    block: Floats
    vectors: Floats
    ready: Mask
    rows: Indices
    part: Floats  # The working set's dual, β and outputs.
    slack: Floats


class InMemory:
    """Solves duals over a matrix that is held whole, without returning to Python in between."""

    def __init__(self, K: Floats) -> None:
        self.K, size = K, min(padded(len(K)), _MOST)
        self._space = _Space(
            np.empty(size * (size + 16), K.dtype),
            np.empty((5, size), K.dtype),
            np.empty(size, bool),
            np.empty(size, np.intp),
            np.empty((6, size)),
            np.empty((2, len(K))),
        )

    def solve(self, dual: Dual, start: Solution, tol: float, max_steps: int) -> Solution:
        """Improve a feasible start until it is within `tol`, or steps or digits run out."""
        beta, outputs, steps = start.beta.copy(), start.outputs.copy(), 0
        while True:
            check_for_stop()
            taken, converged, paused = _rounds(
                self.K, dual, beta, outputs, self._space, tol, max_steps - steps
            )
            steps += taken
            if not paused:
                return Solution(beta, outputs, steps, converged)


@compiled
def _rounds(
    K: Floats, dual: Dual, beta: Floats, outputs: Floats, space: _Space, tol: float, max_steps: int
) -> tuple[int, bool, bool]:
    """Returns the steps taken, whether β is within `tol`, and whether this is only a pause."""
    rising, falling, part = space.slack[0], space.slack[1], space.part
    steps = work = 0
    while True:
        highest, lowest = fill_slack(dual, beta, outputs, rising, falling)
        violation = highest - lowest
        if not tol <= violation < np.inf or steps >= max_steps or work > _WORK_PER_CALL:
            return steps, violation < tol, tol <= violation < np.inf and steps < max_steps
        m, all_free = _choose(rising, falling, highest, lowest, space.rows)
        rows, solved = space.rows[: padded(m)], part[4, : padded(m)]
        # Rows that lie close together are read faster. The 16 keeps them in different cache sets.
        block = space.block[: len(rows) * (len(rows) + 16)].reshape(len(rows), len(rows) + 16)
        for k in range(len(rows)):
            i = rows[k] = rows[min(k, m - 1)]
            part[0, k], part[1, k], part[2, k] = dual.linear[i], dual.lower[i], dual.upper[i]
            part[3, k], solved[k], part[5, k] = dual.ridge[i], beta[i], outputs[i]
            if k >= m:  # The padding cannot move.
                part[1, k] = part[2, k] = solved[k]
            block[k, k], space.ready[k] = K[i, i], False
        taken = iterate(
            block,
            Submatrix(space.ready, K, rows),
            None,
            Dual(part[0], part[1], part[2], part[3]),
            solved,
            part[5],
            space.vectors,
            max(0.6 * tol, violation * (0.05 if all_free else 0.4)),
            min(max_steps - steps, 40 * m),
        )
        moved = 0
        for k in range(m):
            i = rows[k]
            if solved[k] != beta[i]:
                rows[moved], part[0, moved], beta[i] = i, solved[k] - beta[i], solved[k]
                moved += 1
        if not moved:  # The precision of the matrix is used up.
            return steps, False, False
        add_rows(K, rows[:moved], part[0], outputs)
        steps, work = steps + taken, work + taken * m + moved * len(K)


@helper
def _choose(
    rising: Floats, falling: Floats, highest: float, lowest: float, rows: Indices
) -> tuple[int, bool]:
    """Fill `rows` with a working set. Returns its size, and whether it has all free variables."""
    n, free = len(rising), 0
    for i in range(n):
        free += rising[i] == falling[i]
    # Free variables interact most, so they all take part while there is room.
    all_free = free <= 0.75 * len(rows) or len(rows) >= n
    each = int(16 + n / 100 + free / 12) if all_free else _WHEN_FULL
    floor = _threshold(rising, falling, 1.0, highest, highest - lowest, each, all_free)
    ceiling = -_threshold(falling, rising, -1.0, -lowest, highest - lowest, each, all_free)
    m, ups, downs = 0, 0, 0
    room = (len(rows) - free * all_free) // 2 - 1 if len(rows) < n else n
    has_highest = has_lowest = False
    for i in range(n):
        if all_free and rising[i] == falling[i]:
            pass
        elif rising[i] == highest and not has_highest:
            has_highest = True
        elif falling[i] == lowest and not has_lowest:
            has_lowest = True
        elif rising[i] >= floor and ups < room:
            ups += 1
        elif falling[i] <= ceiling and downs < room:
            downs += 1
        else:
            continue
        rows[m] = i
        m += 1
    return m, all_free


@helper
def _threshold(
    values: Floats, others: Floats, sign: float, top: float, span: float, wanted: int, bound: bool
) -> float:
    """A level that about `wanted` of sign × values reach; with `bound`, of the bound variables."""
    near, far, distance = 0.0, np.inf, span
    for _ in range(12):
        count = 0
        for i in range(len(values)):
            count += (sign * values[i] >= top - distance) & ((values[i] != others[i]) | (not bound))
        if wanted <= count <= 1.4 * wanted:
            break
        near, far = (distance, far) if count < wanted else (near, distance)
        distance = min((near + far) / 2, 3 * distance) if near else distance / 3
    return top - distance
