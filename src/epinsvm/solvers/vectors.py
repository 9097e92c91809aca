"""Operations on vectors for compiled loops, which cannot allocate."""

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.jit import helper, shared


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


@shared
def add_rows(matrix: Floats, which: Indices, weights: Floats, total: Floats) -> None:
    """total += weights @ matrix[which]."""
    count = len(which)
    for k in range(0, count, 4):  # Four rows at a time halve the work on `total`.
        p, a = _weighted_row(matrix, which, weights, k)
        q, b = _weighted_row(matrix, which, weights, k + 1)
        r, c = _weighted_row(matrix, which, weights, k + 2)
        s, d = _weighted_row(matrix, which, weights, k + 3)
        for i in range(len(total)):
            total[i] += a * p[i] + b * q[i] + c * r[i] + d * s[i]


@helper
def _weighted_row(matrix: Floats, which: Indices, weights: Floats, k: int) -> tuple[Floats, float]:
    """Past the last row, that one again with no weight."""
    return matrix[which[min(k, len(which) - 1)]], (weights[k] if k < len(which) else 0.0)
