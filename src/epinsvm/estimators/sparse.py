"""Estimators whose pinball loss has a flat stretch, so that they keep fewer support vectors."""

from dataclasses import dataclass

from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.parameters import check_number
from epinsvm.losses.base import Loss
from epinsvm.losses.sparse import InsensitiveLoss, TruncatedLoss


@dataclass(eq=False, repr=False)
class InsensitivePinSVC(MarginSVC):
    """The ε-insensitive pinball loss max(u − ε, 0, −τu − ε) of Huang, Shi and Suykens (2014).

    Parameters
    ----------
    tau : float, default=0.5
        The slope: the price of being right by more than the margin. At least 0.
    epsilon : float, default=0.1
        The loss that is forgiven. A larger one keeps fewer support vectors.
    """

    tau: float = 0.5
    epsilon: float = 0.1

    def loss(self) -> Loss:
        slope = check_number("tau", self.tau, least=0)
        return InsensitiveLoss(slope, width=check_number("epsilon", self.epsilon, least=0))


@dataclass(eq=False, repr=False)
class TruncatedPinSVC(MarginSVC):
    """The pinball loss, flat below u = −s (Shen et al. 2017). A fit is a local optimum.

    Parameters
    ----------
    tau : float, default=0.5
        The slope: the price of being right by more than the margin. At least 0.
    s : float, default=0.5
        How far beyond the margin the loss stops growing.
    """

    tau: float = 0.5
    s: float = 0.5

    def loss(self) -> Loss:
        slope = check_number("tau", self.tau, least=0)
        return TruncatedLoss(slope, width=check_number("s", self.s, least=0))
