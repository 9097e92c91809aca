"""What the values of a formula tell about it: its kinks, its slopes, and whether it is convex."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats

Function = Callable[[Floats], Floats]

_SAMPLE = np.sinh(np.linspace(-7, 7, 7001)) / 2  # To ±274, and a thousandth apart around 0.
_FINITE_WITHIN = 16  # Beyond this, a steep loss may overflow.
_ZOOM = np.linspace(-1, 1, 33)


class Outline(NamedTuple):
    """The numbers that compiled code needs."""

    kinks: Floats  # Where the slope jumps up. A jump down needs no care: no optimum rests on it.
    left: Floats  # The slopes beside each kink.
    right: Floats
    least: float  # The range of its slopes.
    most: float
    scale: float  # A typical slope.
    bend: float  # Where it curves most, its slope is about (u − bend) / softness.
    softness: float


class Shape(NamedTuple):
    function: Function
    convex: bool
    outline: Outline


def shape_of(function: Function) -> Shape:
    """Raises a `ValueError` if the function cannot serve as a loss."""
    with np.errstate(all="ignore"):
        u, values = _sampled(function)
        slopes = np.diff(values) / np.diff(u)
        turns = np.diff(slopes)
        noise = 1e-13 * (np.abs(values[1:-1]) + np.abs(values[np.abs(u) < 1]).max())
        noise = noise / np.diff(u)[1:] + 1e-300
        central = np.abs(slopes[np.abs(u[1:]) < 1]).mean()
        scale = float(central or np.abs(slopes).max())
        if not scale:
            raise ValueError(f"The loss {function} is constant, so it prefers no model.")
        kinks, left, right = _kinks(function, u, turns, noise, scale)
    curvature = turns / np.diff(u)[1:] * (np.abs(u[1:-1]) < 2)
    peak = int(curvature.argmax())
    softness = 1 / max(curvature[peak], scale / 10)
    bend = u[peak + 1] - softness * (slopes[peak] + slopes[peak + 1]) / 2
    near = slopes[np.abs(u[1:]) < _FINITE_WITHIN]
    convex = bool((turns > -noise).all())
    outline = Outline(kinks, left, right, near.min(), near.max(), scale, bend, softness)
    return Shape(function, convex, outline)


def _sampled(function: Function) -> tuple[Floats, Floats]:
    values = function(_SAMPLE.copy())
    if np.shape(values) != _SAMPLE.shape or np.asarray(values).dtype != float:
        raise ValueError(f"The loss {function} must return an array with a float for each u.")
    finite = np.isfinite(values)
    if len(broken := _SAMPLE[~finite & (np.abs(_SAMPLE) < _FINITE_WITHIN)]):
        where = broken[np.abs(broken).argmin()]
        raise ValueError(f"The loss {function} is not finite at u = {where:.3g}.")
    for side in (-1, 1):
        near, middle, far = function(side * np.array([1e3, 1e6, 1e9]))
        falls = middle - far > max((near - middle) / 2, 1e-6 * (1 + abs(middle)))
        if falls or -np.inf in (near, middle, far):
            raise ValueError(
                f"The loss {function} has no minimum: it falls without limit as u goes to "
                f"{'−∞' if side < 0 else '∞'}. A loss is a function of u = 1 − y·f(x)."
            )
    return _SAMPLE[finite], values[finite]


def _kinks(
    function: Function, u: Floats, turns: Floats, noise: Floats, scale: float
) -> tuple[Floats, Floats, Floats]:
    """Zoom in on each turn of the slope that stands out, and keep those that stay sharp."""
    own, before, after = turns[2:-2], turns[:-4], turns[4:]
    highest = (own > turns[1:-3]) & (own >= turns[3:-1])
    excess = own - (before + after) / 2 - (np.abs(before) + np.abs(after)) / 4
    suspects = np.flatnonzero(highest & (excess > noise[2:-2] + 1e-7 * scale)) + 3
    places, reach = u[suspects], 2 * (u[suspects + 1] - u[suspects])

    def around(offsets: Floats) -> Floats:
        points = places[:, None] + offsets
        return function(points.ravel()).reshape(points.shape)

    if not len(places):
        return places, places, places
    for _ in range(8):
        sharpest = np.diff(around(reach[:, None] * _ZOOM), 2).argmax(axis=1) + 1
        places, reach = places + reach * _ZOOM[sharpest], reach / 12
    places = places.round(10)
    offsets = np.array([-2e-5, -1e-5, -2e-7, -1e-7, 1e-7, 2e-7, 1e-5, 2e-5])
    rises = np.diff(around(offsets))
    slopes = rises / np.diff(offsets)
    if len(steps := places[np.abs(rises[:, 3]) > 100 * np.abs(rises[:, 2::2]).sum(1) + 1e-9]):
        raise ValueError(
            f"The loss {function} jumps at u = {steps[0]:.3g}, and no descent can see a jump. "
            "Join its two sides with a steep ramp."
        )
    jump = slopes[:, 4] - slopes[:, 2]
    sharp = (jump > 1e-5 * scale) & (jump > (slopes[:, 6] - slopes[:, 0]) / 2)
    # A side that is flat must have a slope of exactly 0, or its rows would be support vectors.
    return places[sharp], slopes[sharp, 2], slopes[sharp, 4]
