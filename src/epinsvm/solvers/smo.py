"""Sequential minimal optimisation on a matrix held in memory, with second-order selection."""

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.solvers.dual import Dual
from epinsvm.solvers.jit import compiled, helper

_INDEX_BITS = (1 << 10) - 1  # So a matrix has 1,024 rows at most.
_BLOCKED = 1e30  # Added to a gradient, it rules the variable out without a branch.


def smo(
    K: Floats, dual: Dual, beta: Floats, outputs: Floats, tol: float, max_steps: int
) -> tuple[Floats, int]:
    """Improve β pair by pair until its KKT violation is below `tol`. Returns it and the steps."""
    beta = beta.copy()
    vectors = np.empty((5, len(K)), K.dtype)
    return beta, _iterate(K, *dual, beta, outputs, vectors, tol, max_steps)


@compiled
def _iterate(
    K: Floats,
    linear: Floats,
    lower: Floats,
    upper: Floats,
    ridge: Floats,
    beta: Floats,
    outputs: Floats,
    vectors: Floats,
    tol: float,
    max_steps: int,
) -> int:
    gradient, diagonal, pair = vectors[0], vectors[1], vectors[2]
    rise, fall = vectors[3], vectors[4]
    top = -_BLOCKED
    for k in range(len(K)):
        _mark(k, beta, lower, upper, rise, fall)
        top = max(top, linear[k] - outputs[k] - ridge[k] * beta[k] + rise[k])
    for k in range(len(K)):
        # Only differences of gradients matter, and float32 keeps more of them near zero.
        gradient[k] = linear[k] - outputs[k] - ridge[k] * beta[k] - top
        diagonal[k] = K[k, k] + ridge[k]
    pair[0] = pair[1] = 0.0
    i = _update_and_pick(K[0], K[0], pair, gradient, rise)
    for step in range(max_steps):
        j, violation = _pick_partner(K[i], i, gradient, diagonal, fall)
        if violation < tol or rise[i] != 0:
            return step
        curvature = max(diagonal[i] + diagonal[j] - 2 * K[i, j], 1e-12)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        move = min((gradient[i] - gradient[j]) / curvature, room_i, room_j)
        beta[i] = upper[i] if move == room_i else beta[i] + move
        beta[j] = lower[j] if move == room_j else beta[j] - move
        _mark(i, beta, lower, upper, rise, fall)
        _mark(j, beta, lower, upper, rise, fall)
        pair[0], pair[1] = move, gradient[i]
        gradient[i] -= ridge[i] * move
        gradient[j] += ridge[j] * move
        i = _update_and_pick(K[i], K[j], pair, gradient, rise)
    return max_steps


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
    its index in the low bits. Measured from the last maximum, the values keep enough digits.
    """
    move, origin = pair[0], pair[1]
    best = np.int32(-(1 << 31))
    for k in range(len(gradient)):
        value = gradient[k] - move * (row_i[k] - row_j[k])
        gradient[k] = value
        bits = _bits(value - origin + rise[k])
        ordered = bits ^ ((bits >> 31) & 0x7FFFFFFF)  # Negative floats sort backwards.
        best = max(best, np.int32((ordered & ~_INDEX_BITS) | k))
    return int(best & _INDEX_BITS)


@helper
def _pick_partner(
    row: Floats, i: int, gradient: Floats, diagonal: Floats, fall: Floats
) -> tuple[int, float]:
    """The variable whose fall gains most against i's rise, and the KKT violation."""
    top, own = gradient[i], diagonal[i]
    best = widest = np.int32(0)
    for k in range(len(gradient)):
        gap = np.float32(top - gradient[k] - fall[k])
        curvature = max(np.float32(own + diagonal[k] - row[k] - row[k]), np.float32(1e-12))
        gain = gap * abs(gap) / curvature
        best = max(best, np.int32((_bits(gain) & ~_INDEX_BITS) | k))
        widest = max(widest, _bits(gap))
    return int(best & _INDEX_BITS), float(np.int32(widest).view(np.float32))


@helper
def _bits(value: float | np.float32) -> np.int32:
    return np.float32(value).view(np.int32)
