"""For each row, a convex piece that touches a formula at that row's u, and that the dual can hold.

A piece has the slope clip((u − centre) / softness, low, high): a parabola, or with no softness a
kink, between two straight lines. For a concave function of the hinge, this is reweighting; for a
smooth convex loss, Newton's method. The loops are compiled: in NumPy, they cost a small problem
more than its duals do.
"""

import math
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.shape import Outline, Shape
from epinsvm.solvers.dual import Dual
from epinsvm.solvers.jit import compiled

_STEP = 2e-5  # Of the differences that stand in for derivatives.
_TRUST = 4  # How far along u a parabola reaches.
_STRAIGHT = 0.02  # A curvature below this share of the slope is left out.
_REACHES = 10.0 ** np.arange(-7, -1)[:, None]  # How far beside u a close look goes.


class Pieces(NamedTuple):
    """A formula as it looks from the shortfalls `u`."""

    u: Floats
    slope: Floats
    curvature: Floats  # 0 where it is negative, or only rounding.
    kink: Floats  # The nearest, or ∞; and the slopes beside it.
    left: Floats
    right: Floats

    @classmethod
    def at(cls, shape: Shape, u: Floats) -> Pieces:
        rows, points = np.empty((5, len(u))), np.empty(3 * len(u))
        pieces = cls(u, rows[0], rows[1], rows[2], rows[3], rows[4])  # Unpacking is slower.
        _place(shape.outline, pieces, points)
        _differentiate(pieces, points, np.ascontiguousarray(shape.function(points), float))
        return pieces

    def stationarity(self, shape: Shape, pull: Floats, shares: Floats, closely: bool) -> float:
        """The root mean square distance of each row's (u, pull) from the graph of the slope.

        A model is stationary if each row's `pull`, yβ over its cost, is a slope of the loss at u.
        `closely` also looks beside u, for slopes that change too suddenly for a tangent.
        """
        off = np.empty(len(pull))
        size = float(shares.dot(pull * pull)) ** 0.5 + 1e-3 * shape.outline.scale
        _distances(self, pull, size, off)
        if closely:
            beside = self.u + np.array([-_REACHES, _REACHES])
            before, after = Pieces.at(shape, beside.ravel()).slope.reshape(beside.shape)
            crossed = (pull - before) * (pull - after) <= 0
            off = np.where(crossed, np.minimum(off, _REACHES), off).min(axis=0)
        return math.sqrt(shares.dot(off * off))

    def dual(self, shape: Shape, y: Floats, costs: Floats, aimed: Floats, tol: float) -> Dual:
        """A row sees the nearest kink if it is on it, or the last dual `aimed` it that far."""
        rows = np.empty((4, len(y)))
        dual = Dual(rows[0], rows[1], rows[2], rows[3])
        if not _fill(shape.outline, self, y, costs, aimed, 2 * tol + _STEP, dual):
            # Straight pieces would let b run off, so they are bent.
            bent = np.maximum(self.curvature, np.abs(self.slope) + 1e-3 * shape.outline.scale)
            _fill(shape.outline, self._replace(curvature=bent), y, costs, aimed, -np.inf, dual)
        return dual


@compiled
def _place(outline: Outline, pieces: Pieces, points: Floats) -> None:
    """Find each row's kink, and three points for its differences that do not straddle it."""
    n = len(pieces.u)
    for i in range(n):
        u, kink, left, right = pieces.u[i], np.inf, 0.0, 0.0
        for k in range(len(outline.kinks)):
            if abs(u - outline.kinks[k]) < abs(u - kink):
                kink, left, right = outline.kinks[k], outline.left[k], outline.right[k]
        pieces.kink[i], pieces.left[i], pieces.right[i] = kink, left, right
        if abs(u - kink) < 1.01 * _STEP:
            u = kink + (1.01 if u >= kink else -1.01) * _STEP
        points[i], points[n + i], points[2 * n + i] = u - _STEP, u, u + _STEP


@compiled
def _differentiate(pieces: Pieces, points: Floats, values: Floats) -> None:
    n = len(pieces.u)
    for i in range(n):
        below, at, above = values[i], values[n + i], values[2 * n + i]
        second = above + below - 2 * at
        curvature = second / _STEP**2 if second > 1e-14 * abs(at) + 1e-22 else 0.0
        aside = points[n + i] - pieces.u[i]
        pieces.slope[i] = (above - below) / (2 * _STEP) - curvature * aside
        pieces.curvature[i] = curvature


@compiled
def _distances(pieces: Pieces, pull: Floats, size: float, off: Floats) -> None:
    for i in range(len(pull)):
        from_tangent = abs(pull[i] - pieces.slope[i]) / (size + pieces.curvature[i])
        outside = max(pieces.left[i] - pull[i], pull[i] - pieces.right[i]) / size
        off[i] = min(from_tangent, max(abs(pieces.u[i] - pieces.kink[i]), outside))


@compiled
def _fill(
    outline: Outline,
    pieces: Pieces,
    y: Floats,
    costs: Floats,
    aimed: Floats,
    near: float,
    dual: Dual,
) -> bool:
    """Write each row's piece into the dual. Returns whether Σβ = 0 is within reach."""
    least = most = 0.0
    for i in range(len(y)):
        u, slope, curvature, kink = (
            pieces.u[i],
            pieces.slope[i],
            pieces.curvature[i],
            pieces.kink[i],
        )
        clearance = min(u, aimed[i]) - kink if u >= kink else kink - max(u, aimed[i])
        if curvature > _STRAIGHT * abs(slope) and clearance > near:
            centre, softness = u - slope / curvature, 1 / curvature
            low, high = slope - _TRUST * curvature, slope + _TRUST * curvature
            low = max(low, outline.least) if slope > outline.least else low
            high = min(high, outline.most) if slope < outline.most else high
        else:  # Straight from here to the kink, or to where the loss bends most.
            centre, softness, low, high = kink, 0.0, pieces.left[i], pieces.right[i]
            if kink == np.inf:
                centre, softness, reach = (
                    outline.bend,
                    outline.softness,
                    4 * outline.scale + abs(slope),
                )
                low, high = max(outline.least, -reach), min(outline.most, reach)
            beyond = u - centre >= softness * slope
            low, high = (min(low, slope), slope) if beyond else (slope, max(high, slope))
        low, high = (low, high) if y[i] > 0 else (-high, -low)
        dual.linear[i], dual.ridge[i] = y[i] * (1 - centre), softness / costs[i]
        dual.lower[i], dual.upper[i] = low * costs[i], high * costs[i]
        least, most = least + dual.lower[i], most + dual.upper[i]
    return least < 0 < most
