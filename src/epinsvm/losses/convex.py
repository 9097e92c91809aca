"""Smooth convex losses that are not of the three-number form."""

import numpy as np

from epinsvm.arrays import Floats


def linex(u: Floats, a: float) -> Floats:
    return np.asarray(np.expm1(a * u) - a * u)


def expectile(u: Floats, p: float) -> Floats:
    return np.asarray(np.where(u >= 0, p, 1 - p) * u**2)


def logistic(u: Floats) -> Floats:
    return np.asarray(np.logaddexp(0, u - 1))


def exponential(u: Floats) -> Floats:
    return np.asarray(np.exp(u - 1))
