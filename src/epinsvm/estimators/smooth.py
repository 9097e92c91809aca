"""Estimators whose loss has no kink."""

import math
from dataclasses import dataclass

from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.parameters import check_number
from epinsvm.losses.base import Loss


@dataclass(eq=False, repr=False)
class HuberPinSVC(MarginSVC):
    """The pinball loss, made quadratic for −τδ ≤ u ≤ δ. At τ = 1 it is Huber's loss.

    Parameters
    ----------
    tau : float, default=0.5
        The slope: the price of being right by more than the margin. Above −1.
    delta : float, default=0.5
        The width of the quadratic stretch. 0 gives the pinball loss.
    """

    tau: float = 0.5
    delta: float = 0.5

    def loss(self) -> Loss:
        slope = check_number("tau", self.tau, above=-1)
        return Loss(slope, curvature=check_number("delta", self.delta, least=0))


@dataclass(eq=False, repr=False)
class SquaredSVC(MarginSVC):
    """LS-SVM: the squared loss u²/2."""

    def loss(self) -> Loss:
        return Loss(slope=math.inf, cap=math.inf, curvature=1.0)


@dataclass(eq=False, repr=False)
class SquaredHingeSVC(MarginSVC):
    """The squared hinge loss max(u, 0)²/2."""

    def loss(self) -> Loss:
        return Loss(cap=math.inf, curvature=1.0)
