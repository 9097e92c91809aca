"""Spare the homotopy most of K: between two looks, only the residuals near zero are kept exact.

The others are hidden. They lack the effect of the free variables' moves, which a look adds in one
pass. A look that finds one on the wrong side of zero reports a miss, and widens the watch.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.jit import helper
from epinsvm.solvers.vectors import add_rows, dot

PIVOTS_PER_LOOK = 20
_NARROWEST, _WIDEST = 40, 400  # Watched variables.
_OVERHEAD = 40_000  # Of a screened pivot, in entries of K that could be read meanwhile.
# Places in the array of scalars.
_ON, _WATCHED, _MEMBERS, _WIDTH, _TOLERANCE = range(5)


class Screen(NamedTuple):
    """The members are the variables that are free or watched. Only they can move."""

    panel: Floats  # K's rows of the watched variables, at the members' columns.
    watched: Indices
    members: Indices
    column: Indices  # Of each variable among the members.
    step: Floats  # Of each member.
    moved: Floats  # Of each member, since the last look.
    hidden: Floats  # Each variable's dead zone, or infinity if it is hidden.
    earlier: Floats  # The residuals at the last look.
    scratch: Floats
    scalars: Floats


def new_screen(n: int, tol: float) -> Screen:
    rows = min(_WIDEST + PIVOTS_PER_LOOK, n)
    scalars = np.array([0, 0, 0, _NARROWEST, tol / 8])
    return Screen._make(
        [np.empty(rows * n), *np.empty((3, n), np.intp), *np.zeros((5, n)), scalars]
    )


@helper
def is_on(screen: Screen) -> bool:
    return bool(screen.scalars[_ON] != 0)


@helper
def switch_off(screen: Screen) -> None:
    screen.scalars[_ON] = 0


@helper
def switch_on(
    screen: Screen, K: Floats, free: Indices, side: Floats, residual: Floats, dead_zone: Floats
) -> None:
    """Watch the bound variables that will cross first, unless reading all of K is as fast."""
    n, f, width = len(side), len(free), int(screen.scalars[_WIDTH])
    if min(f, n - f) * n < 1.5 * (width * (f + width) + 2 * f * n / PIVOTS_PER_LOOK) + _OVERHEAD:
        return
    distance, typical = screen.scratch, 1e-300
    for i in range(n):
        typical += abs(residual[i] - screen.earlier[i]) * abs(side[i]) / (n - f)
    for i in range(n):
        speed = max(side[i] * (screen.earlier[i] - residual[i]), 0.0) * 2 + typical
        distance[i] = max(side[i] * residual[i], 0.0) / speed if side[i] != 0 else np.inf
        screen.earlier[i], screen.hidden[i] = residual[i], np.inf
    reach, count = _reach(distance, width), 0
    m = 0
    for i in range(n):
        if side[i] == 0 or (distance[i] <= reach and m < width):
            screen.members[count], screen.column[i], screen.moved[count] = i, count, 0.0
            count, m = count + 1, m + (side[i] != 0)
    screen.scalars[_ON], screen.scalars[_WATCHED], screen.scalars[_MEMBERS] = 1, 0, count
    for i in screen.members[:count]:
        if side[i] != 0:
            watch(screen, K, i, dead_zone[i])


@helper
def _reach(distance: Floats, width: int) -> float:
    """A distance within which nearly `width` variables lie."""
    low, high, reach = 0.0, np.inf, 2.0
    for _ in range(30):
        count = 0
        for i in range(len(distance)):
            count += distance[i] <= reach
        if 0.85 * width <= count <= width:
            return reach
        low, high = (reach, high) if count < width else (low, reach)
        reach = min((low + high) / 2, 4 * reach)
    return low


@helper
def watch(screen: Screen, K: Floats, i: int, dead_zone: float) -> None:
    if is_on(screen) and screen.hidden[i] == np.inf:
        m, size = int(screen.scalars[_WATCHED]), int(screen.scalars[_MEMBERS])
        row, source = screen.panel[m * size : (m + 1) * size], K[i]
        for k in range(size):
            row[k] = source[uint64(screen.members[k])]
        screen.watched[m], screen.hidden[i] = i, dead_zone
        screen.scalars[_WATCHED] += 1


@helper
def subtract_watched(
    screen: Screen, free: Indices, step: Floats, side: Floats, rate: Floats
) -> None:
    """rate −= K[:, free] @ step, for the watched variables that are on a bound."""
    size = int(screen.scalars[_MEMBERS])
    spread = screen.step[:size]
    for k in range(size):
        spread[k] = 0.0
    for k in range(len(free)):
        spread[uint64(screen.column[uint64(free[k])])] = step[k]
    for m in range(int(screen.scalars[_WATCHED])):
        if side[screen.watched[m]] != 0:
            rate[screen.watched[m]] -= dot(spread, screen.panel[m * size :])


@helper
def note_move(screen: Screen, length: float) -> None:
    if is_on(screen):
        for k in range(int(screen.scalars[_MEMBERS])):
            screen.moved[k] += length * screen.step[k]


@helper
def catch_up(screen: Screen, K: Floats, side: Floats, residual: Floats) -> bool:
    """Complete the hidden residuals, and switch off. False means a miss."""
    if not is_on(screen):
        return True
    switch_off(screen)
    effect, misses = screen.scratch, 0
    for i in range(len(side)):
        effect[i] = 0.0
    add_rows(K, screen.members[: int(screen.scalars[_MEMBERS])], screen.moved, effect)
    for i in range(len(side)):
        if side[i] != 0 and screen.hidden[i] == np.inf:
            residual[i] -= effect[i]
            misses += side[i] * residual[i] < -screen.scalars[_TOLERANCE]
    width = screen.scalars[_WIDTH] * (1.5 if misses else 0.995)
    screen.scalars[_WIDTH] = min(max(width, _NARROWEST), _WIDEST)
    return not misses
