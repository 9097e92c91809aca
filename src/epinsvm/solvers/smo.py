"""Sequential minimal optimisation on a matrix held in memory, with second-order selection."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.solvers.dual import Dual
from epinsvm.solvers.entries import exp_single, polynomial
from epinsvm.solvers.jit import helper, shared

MOST_ROWS = 1 << 12
_INDEX_BITS = MOST_ROWS - 1
_BLOCKED = 1e30  # Added to a gradient, it rules the variable out without a branch.


# SMO reads few rows of its matrix. Given one of these, it fills in a row when it first needs it.


class Submatrix(NamedTuple):
    ready: Mask
    matrix: Floats
    rows: Indices


class Features(NamedTuple):
    ready: Mask
    columns: Floats  # A column for each row of the matrix, padded to a multiple of four features.
    gaussian: bool  # If not, polynomial.
    gamma: float
    coef0: float
    degree: int


@shared
def padded(size: int) -> int:
    """The next length at which a vectorised loop has no slow remainder."""
    return (size + 31) & ~31


def smo(
    K: Floats, dual: Dual, beta: Floats, outputs: Floats, tol: float, max_steps: int
) -> tuple[Floats, int]:
    """Improve β pair by pair until its KKT violation is below `tol`. Returns it and the steps."""
    beta, vectors = beta.copy(), np.empty((5, len(K)), K.dtype)
    whole = Submatrix(np.ones(len(K), bool), K, np.arange(0))
    return beta, iterate(K, whole, None, dual, beta, outputs, vectors, tol, max_steps)


@shared
def iterate(
    K: Floats,
    submatrix: Submatrix | None,
    features: Features | None,
    dual: Dual,
    beta: Floats,
    outputs: Floats,
    vectors: Floats,
    tol: float,
    max_steps: int,
) -> int:
    """Improve β in place. K may be larger than β, and has its diagonal filled in already."""
    linear, lower, upper, ridge = dual
    n = len(beta)
    gradient, diagonal, pair = vectors[0, :n], vectors[1, :n], vectors[2]
    rise, fall = vectors[3], vectors[4]
    top, i = -np.inf, 0
    for k in range(n):
        _mark(k, beta, lower, upper, rise, fall)
        value = linear[k] - outputs[k] - ridge[k] * beta[k] + rise[k]
        if value > top:
            top, i = value, k
    for k in range(n):
        # Only differences of gradients matter, and float32 keeps more of them near zero.
        gradient[k] = linear[k] - outputs[k] - ridge[k] * beta[k] - top
        diagonal[k] = K[k, k] + ridge[k]
    _fetch(K[i, :n], i, submatrix, features)
    flattest = 1e-12 * (abs(K[i, i]) + abs(K[i, 0]) + abs(K[i, n - 1])) + 1e-25
    for step in range(max_steps):
        _fetch(K[i, :n], i, submatrix, features)
        j, violation = _pick_partner(K[i], i, gradient, diagonal, fall, flattest)
        if violation < tol or rise[i] != 0:
            return step
        _fetch(K[j, :n], j, submatrix, features)
        curvature = max(diagonal[i] + diagonal[j] - 2 * K[i, j], flattest)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        move = min((gradient[i] - gradient[j]) / curvature, room_i, room_j)
        beta[i] = upper[i] if move == room_i else beta[i] + move
        beta[j] = lower[j] if move == room_j else beta[j] - move
        _mark(i, beta, lower, upper, rise, fall)
        _mark(j, beta, lower, upper, rise, fall)
        pair[0], pair[1] = move, gradient[i] - 2 * violation
        gradient[i] -= ridge[i] * move
        gradient[j] += ridge[j] * move
        i = _update_and_pick(K[i], K[j], pair, gradient, rise)
    return max_steps


@helper
def _fetch(row: Floats, i: int, submatrix: Submatrix | None, features: Features | None) -> None:
    if submatrix is not None and not submatrix.ready[i]:
        submatrix.ready[i] = True
        source, rows = submatrix.matrix[submatrix.rows[i]], submatrix.rows
        for k in range(len(row)):
            row[k] = source[uint64(rows[k])]
    if features is not None and not features.ready[i]:
        features.ready[i] = True
        _compute(row, i, features)


@helper
def _compute(row: Floats, i: int, features: Features) -> None:
    X = features.columns
    for k in range(len(row)):
        row[k] = 0
    for f in range(0, len(X), 4):
        p, q, r, s = X[f], X[f + 1], X[f + 2], X[f + 3]
        a, b, c, d = p[i], q[i], r[i], s[i]
        if features.gaussian:
            for k in range(len(row)):
                row[k] -= (p[k] - a) ** 2 + (q[k] - b) ** 2 + (r[k] - c) ** 2 + (s[k] - d) ** 2
        else:
            for k in range(len(row)):
                row[k] += p[k] * a + q[k] * b + r[k] * c + s[k] * d
    if features.gaussian:
        exp_single(row, 0.0)
    else:
        polynomial(row, features.gamma, features.coef0, features.degree)


@helper
def _mark(k: int, beta: Floats, lower: Floats, upper: Floats, rise: Floats, fall: Floats) -> None:
    rise[k] = 0.0 if beta[k] < upper[k] else -_BLOCKED
    fall[k] = 0.0 if beta[k] > lower[k] else _BLOCKED


@helper
def _update_and_pick(
    row_i: Floats, row_j: Floats, pair: Floats, gradient: Floats, rise: Floats
) -> int:
    """Apply a step to the gradient, and find the variable that most wants to rise.

    An argmax does not vectorise, but an integer max does, so each value's bit pattern carries
    its index in the low bits. Measured from an origin just below the values that matter, they are
    positive, so that they sort as their bits do, and keep enough digits.
    """
    move, origin = pair[0], pair[1]
    best = np.int32(-(1 << 31))
    for k in range(len(gradient)):
        value = gradient[k] - move * (row_i[k] - row_j[k])
        gradient[k] = value
        best = max(best, np.int32((_bits(value - origin + rise[k]) & ~_INDEX_BITS) | k))
    return int(best & _INDEX_BITS)


@helper
def _pick_partner(
    row: Floats, i: int, gradient: Floats, diagonal: Floats, fall: Floats, flattest: float
) -> tuple[int, float]:
    """The variable whose fall gains most against i's rise, and the KKT violation."""
    top, own = gradient[i], diagonal[i]
    best = widest = np.int32(0)
    for k in range(len(gradient)):
        gap = np.float32(top - gradient[k] - fall[k])
        curvature = max(np.float32(own + diagonal[k] - row[k] - row[k]), np.float32(flattest))
        gain = gap * abs(gap) / curvature
        best = max(best, np.int32((_bits(gain) & ~_INDEX_BITS) | k))
        widest = max(widest, _bits(gap))
    return int(best & _INDEX_BITS), float(np.int32(widest).view(np.float32))


@helper
def _bits(value: float | np.float32) -> np.int32:
    return np.float32(value).view(np.int32)
