"""A Cholesky factor RᵀR of the free variables' matrix, kept up to date as they come and go."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.jit import helper


class Factor(NamedTuple):
    """R, and vectors in the order of the free set. All are padded to a multiple of four."""

    R: Floats
    free: Indices
    inverse_diagonal: Floats  # Zero past the free set, which blanks the padding in each solve.
    ones: Floats  # R⁻ᵀ1.
    drive: Floats  # R⁻ᵀ drive.
    step: Floats  # The rate of the free variables.
    scratch: Floats


@helper
def remove_column(factor: Factor, f: int, k: int) -> None:
    """Givens rotations fold row k into the rows below it, which move up by one."""
    R, carry, ones, drive = factor.R, factor.scratch, factor.ones, factor.drive
    for i in range(k):
        row = R[i, k:f]
        for j in range(f - k - 1):
            row[j] = row[j + 1]
    for j in range(k + 1, f):
        carry[j] = R[k, j]
    carried_one, carried_drive = ones[k], drive[k]
    for i in range(k + 1, f):
        inverse = 1 / np.sqrt(R[i, i] ** 2 + carry[i] ** 2)
        cos, sin = R[i, i] * inverse, carry[i] * inverse
        source, target, carried = R[i, i:f], R[i - 1, i - 1 : f - 1], carry[i:f]
        for j in range(f - i):
            a, b = source[j], carried[j]
            target[j], carried[j] = cos * a + sin * b, cos * b - sin * a
        factor.inverse_diagonal[i - 1] = inverse
        ones[i - 1] = cos * ones[i] + sin * carried_one
        carried_one = cos * carried_one - sin * ones[i]
        drive[i - 1] = cos * drive[i] + sin * carried_drive
        carried_drive = cos * carried_drive - sin * drive[i]
    factor.inverse_diagonal[f - 1] = 0.0


# The loops below take four rows at a time, which halves the time of a pivot. Unsigned
# indices spare them Numba's test for negative ones.


@helper
def solve_transposed(factor: Factor, x: Floats, f: int) -> None:
    """x ← R⁻ᵀx."""
    R, inverse, end = factor.R, factor.inverse_diagonal, (f + 3) & ~3
    for k in range(0, end, 4):
        p, q, r, s = uint64(k), uint64(k + 1), uint64(k + 2), uint64(k + 3)
        a = x[p] * inverse[p]
        b = (x[q] - a * R[p, q]) * inverse[q]
        c = (x[r] - a * R[p, r] - b * R[q, r]) * inverse[r]
        d = (x[s] - a * R[p, s] - b * R[q, s] - c * R[r, s]) * inverse[s]
        x[p], x[q], x[r], x[s] = a, b, c, d
        for i in range(uint64(k + 4), uint64(end)):
            x[i] -= a * R[p, i] + b * R[q, i] + c * R[r, i] + d * R[s, i]


@helper
def solve(factor: Factor, x: Floats, f: int) -> None:
    """x ← R⁻¹x."""
    R, inverse, end = factor.R, factor.inverse_diagonal, (f + 3) & ~3
    for k in range(end - 4, -1, -4):
        p, q, r, s = uint64(k), uint64(k + 1), uint64(k + 2), uint64(k + 3)
        a, b, c, d = x[p], x[q], x[r], x[s]
        for i in range(uint64(k + 4), uint64(end)):
            a -= R[p, i] * x[i]
            b -= R[q, i] * x[i]
            c -= R[r, i] * x[i]
            d -= R[s, i] * x[i]
        d *= inverse[s]
        c = (c - d * R[r, s]) * inverse[r]
        b = (b - d * R[q, s] - c * R[q, r]) * inverse[q]
        a = (a - d * R[p, s] - c * R[p, r] - b * R[p, q]) * inverse[p]
        x[p], x[q], x[r], x[s] = a, b, c, d
