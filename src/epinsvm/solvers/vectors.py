"""Operations on vectors for compiled loops, which cannot allocate."""

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.jit import helper


@helper
def subtract_rows(K: Floats, which: Indices, weights: Floats, out: Floats) -> None:
    last = len(which) - 1
    for k in range(0, len(which), 4):  # Padded weights are zero, so any row will do for them.
        p, q = K[which[k]], K[which[min(k + 1, last)]]
        r, s = K[which[min(k + 2, last)]], K[which[min(k + 3, last)]]
        a, b, c, d = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(len(out)):
            out[i] -= a * p[i] + b * q[i] + c * r[i] + d * s[i]


@helper
def dot(x: Floats, y: Floats) -> float:
    """Over the length of x. y may be padded."""
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@helper
def add_multiple(factor: float, x: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] += factor * x[i]
