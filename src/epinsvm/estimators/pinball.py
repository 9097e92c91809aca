"""Estimators with the pinball loss of u = 1 − y·f(x), at one slope or another."""

import math
from dataclasses import dataclass

from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.parameters import check_number
from epinsvm.losses.base import Loss

_LINKS = {"exp": math.exp, "expm1": math.expm1}


@dataclass(eq=False, repr=False)
class SVC(MarginSVC):
    """The hinge loss max(u, 0): a faster stand-in for `sklearn.svm.SVC`."""

    def loss(self) -> Loss:
        return Loss()


@dataclass(eq=False, repr=False)
class PinSVC(MarginSVC):
    """Pin-SVM: the pinball loss max(u, −τu), for τ above −1. At τ = 0 it is `SVC`.

    Parameters
    ----------
    tau : float, default=0.5
        The slope: the price of being right by more than the margin. Above −1.
    """

    tau: float = 0.5

    def loss(self) -> Loss:
        return Loss(slope=check_number("tau", self.tau, above=-1))


@dataclass(eq=False, repr=False)
class EpinSVC(MarginSVC):
    """Epin-SVM: the loss max(u, −κu), with κ = e^τ (link="exp") or e^τ − 1 (link="expm1").

    Parameters
    ----------
    tau : float, default=0.0
        The exponent of the slope, at most 30.
    link : {"exp", "expm1"}, default="exp"
        Which of the two readings of the paper gives the slope.
    """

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
