"""The functions that turn a product of two rows into a kernel entry, for compiled loops."""

import math

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.solvers.jit import compiled, shared

_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@shared
def exp_single(values: Floats, minus: float) -> None:
    """exp − `minus` in place, for float32 values up to 0. It beats NumPy's threefold.

    With `minus` = 1, values near 0 keep all their digits.
    """
    f4 = np.float32
    for i in range(len(values)):
        x = min(max(values[i], f4(-60)), f4(0)) * f4(1.4426950408889634)
        whole = np.rint(x)
        r = x - whole
        # A minimax polynomial for 2^r − 1 on [−½, ½], good to float32's last digit or so.
        p = f4(1.535336188319500e-4) * r + f4(1.339887440266574e-3)
        p = (p * r + f4(9.618437357674640e-3)) * r + f4(5.550332471162809e-2)
        p = ((p * r + f4(2.402264791363012e-1)) * r + f4(6.931472028550421e-1)) * r
        power = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
        values[i] = p if whole == 0 and minus == 1 else (p + f4(1)) * power - f4(minus)


@compiled
def exp_double(values: Floats) -> None:
    """exp in place, for values up to 0. It vectorises, which NumPy's does only with AVX-512."""
    for i in range(len(values)):
        x = min(max(values[i], -200.0), 0.0) * 1.4426950408889634  # Subnormal numbers are slow.
        whole = np.rint(x)
        r, p = (x - whole) * 0.6931471805599453, 0.0
        for coefficient in _TAYLOR:
            p = p * r + coefficient
        values[i] = p * np.int64(np.int64(np.int32(whole) + 1023) << 52).view(np.float64)


@shared
def polynomial(values: Floats, gamma: float, coef0: float, degree: int) -> None:
    """(gamma · value + coef0)^degree in place, for a degree up to 7. This form vectorises."""
    for i in range(len(values)):
        base = gamma * values[i] + coef0
        square = base * base
        low = (base if degree & 1 else 1.0) * (square if degree & 2 else 1.0)
        values[i] = low * (square * square if degree & 4 else 1.0)
