"""The estimators. Each maps its parameters to a loss of u = 1 − y·f(x)."""

import math
from dataclasses import dataclass

from epinsvm.base import MarginSVC, check_number
from epinsvm.losses import InsensitiveLoss, Loss, TruncatedLoss

_LINKS = {"exp": math.exp, "expm1": math.expm1}


@dataclass(eq=False, repr=False)
class PinSVC(MarginSVC):
    """Pin-SVM: the pinball loss max(u, −τu), for τ above −1. At τ = 0 it is `SVC`."""

    tau: float = 0.5

    def loss(self) -> Loss:
        return Loss(slope=check_number("tau", self.tau, above=-1))


@dataclass(eq=False, repr=False)
class EpinSVC(MarginSVC):
    """Epin-SVM: the loss max(u, −κu), with κ = e^τ (link="exp") or e^τ − 1 (link="expm1")."""

    tau: float = 0.0
    link: str = "exp"

    def loss(self) -> Loss:
        if self.link not in tuple(_LINKS):
            raise ValueError(f"link must be one of {tuple(_LINKS)}, not {self.link!r}.")
        if check_number("tau", self.tau) > 30:
            raise ValueError(f"tau is an exponent and must be at most 30, not {self.tau!r}.")
        return Loss(slope=_LINKS[self.link](self.tau))


@dataclass(eq=False, repr=False)
class AbsoluteSVC(MarginSVC):
    """The absolute loss |u|."""

    def loss(self) -> Loss:
        return Loss(slope=1.0)


@dataclass(eq=False, repr=False)
class HuberPinSVC(MarginSVC):
    """The pinball loss, made quadratic for −τδ ≤ u ≤ δ. At τ = 1 it is Huber's loss."""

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
class InsensitivePinSVC(MarginSVC):
    """The ε-insensitive pinball loss max(u − ε, 0, −τu − ε) of Huang, Shi and Suykens (2014)."""

    tau: float = 0.5
    epsilon: float = 0.1

    def loss(self) -> Loss:
        slope = check_number("tau", self.tau, least=0)
        return InsensitiveLoss(slope, width=check_number("epsilon", self.epsilon, least=0))


@dataclass(eq=False, repr=False)
class TruncatedPinSVC(MarginSVC):
    """The pinball loss, flat below u = −s (Shen et al. 2017). A fit is a local optimum."""

    tau: float = 0.5
    s: float = 0.5

    def loss(self) -> Loss:
        slope = check_number("tau", self.tau, least=0)
        return TruncatedLoss(slope, width=check_number("s", self.s, least=0))
