"""Losses with a ceiling, so that a wrong label can cost only so much. None is convex."""

import numpy as np

from epinsvm.arrays import Floats


def ramp(u: Floats, s: float) -> Floats:
    return u.clip(0, s)


def rescaled_hinge(u: Floats, eta: float) -> Floats:
    return np.asarray(np.expm1(-eta * np.maximum(u, 0)) / np.expm1(-eta))


def bounded_quantile(u: Floats, tau: float, lam: float) -> Floats:
    return np.asarray(1 - 1 / (1 + lam * np.maximum(u, -tau * u)))


def correntropy(u: Floats, sigma: float) -> Floats:
    return np.asarray(np.expm1(-(u**2) / (2 * sigma**2)) / np.expm1(-1 / (2 * sigma**2)))


def roboss(u: Floats, a: float) -> Floats:
    short = a * np.maximum(u, 0)
    return np.asarray(-np.expm1(-short) - short * np.exp(-short))


def wave(u: Floats, a: float, lam: float) -> Floats:
    grown = u**2 * np.exp(np.minimum(a * u, 300))
    return np.asarray(grown / (1 + lam * grown))
