"""For each row, a convex piece that touches a formula at that row's u, and that the dual can hold.

A piece has the slope clip((u − centre) / softness, low, high): a parabola, or with no softness a
kink, between two straight lines. For a concave function of the hinge, this is reweighting; for a
smooth convex loss, Newton's method.
"""

import numpy as np

from epinsvm.arrays import Floats, Mask
from epinsvm.losses.base import boxed
from epinsvm.losses.shape import STEP, Shape, derivatives
from epinsvm.solvers.dual import Dual

_TRUST = 4  # How far along u a parabola reaches.
_STRAIGHT = 0.02  # A curvature below this share of the slope is left out.


class Pieces:
    """A formula as it looks from the shortfalls `u`."""

    def __init__(self, shape: Shape, u: Floats) -> None:
        self.shape, self.u, self.kinked = shape, u, len(shape.kinks) > 0
        if not self.kinked:
            self.slope, self.curvature = derivatives(shape.function, u)
            return
        kinks = shape.kinks
        nearest = np.searchsorted((kinks[1:] + kinks[:-1]) / 2, u) if len(kinks) > 1 else 0
        self.kink, self.left, self.right = kinks[nearest], shape.left[nearest], shape.right[nearest]
        offset = u - self.kink
        self.distance = np.abs(offset)
        # A difference must not straddle the kink, so it is taken aside and carried back.
        aside = np.copysign(np.maximum(1.01 * STEP - self.distance, 0), offset)
        self.slope, self.curvature = derivatives(shape.function, u + aside)
        self.slope -= self.curvature * aside

    def stationarity(self, pull: Floats, shares: Floats, closely: bool) -> float:
        """The root mean square distance of each row's (u, pull) from the graph of the slope.

        A model is stationary if each row's `pull`, yβ over its cost, is a slope of the loss at u.
        `closely` also looks beside u, for slopes that change too suddenly for a tangent.
        """
        size = np.sqrt(shares @ (pull * pull)) + 1e-3 * self.shape.scale
        off = np.abs(pull - self.slope) / (size + self.curvature)
        if self.kinked:
            outside = np.maximum(self.left - pull, pull - self.right) / size
            off = np.minimum(off, np.maximum(self.distance, outside))
        for reach in 10.0 ** np.arange(-7, -1) if closely else ():
            before, after = (
                derivatives(self.shape.function, self.u + s)[0] for s in (-reach, reach)
            )
            off = np.where((pull - before) * (pull - after) <= 0, np.minimum(off, reach), off)
        return float(np.sqrt(shares @ (off * off)))

    def dual(self, y: Floats, costs: Floats, aimed: Floats, tol: float) -> Dual:
        """A row sees the nearest kink if it is on it, or the last dual `aimed` it that far."""
        curved = self.curvature > _STRAIGHT * np.abs(self.slope)
        if self.kinked:
            ahead = (aimed - self.kink) * np.sign(self.u - self.kink)
            curved &= np.minimum(self.distance, ahead) > 2 * tol + STEP
        dual = self._dual(y, costs, curved, self.curvature)
        if dual.lower.sum() < 0 < dual.upper.sum():
            return dual
        # Straight pieces would let b run off, so they are bent.
        bent = np.maximum(self.curvature, np.abs(self.slope) + 1e-3 * self.shape.scale)
        return self._dual(y, costs, np.ones(len(y), bool), bent)

    def _dual(self, y: Floats, costs: Floats, curved: Mask, curvature: Floats) -> Dual:
        shape, u, slope = self.shape, self.u, self.slope
        softness: Floats | float
        if self.kinked:
            centre, softness, low, high = self.kink, 0.0, self.left, self.right
        else:
            reach = 4 * shape.scale + np.abs(slope)
            centre, softness = shape.bend, shape.softness
            low, high = np.maximum(shape.least, -reach), np.minimum(shape.most, reach)
        beyond = u - centre >= softness * slope
        low = np.where(beyond, np.minimum(low, slope), slope)
        high = np.where(beyond, slope, np.maximum(high, slope))
        if curved.any():
            softness = np.where(curved, 1 / (curvature + 1e-300), softness)
            centre = np.where(curved, u - slope * softness, centre)
            down, up = slope - _TRUST * curvature, slope + _TRUST * curvature
            down = np.where(slope > shape.least, np.maximum(down, shape.least), down)
            up = np.where(slope < shape.most, np.minimum(up, shape.most), up)
            low, high = np.where(curved, down, low), np.where(curved, up, high)
        return boxed(y, y * (1 - centre), -low * costs, high * costs, softness / costs)
