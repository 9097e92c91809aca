"""Estimators whose loss has a ceiling. A fit is a local optimum. Here u₊ = max(u, 0)."""

from dataclasses import dataclass

from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.parameters import check_number
from epinsvm.losses.base import Loss
from epinsvm.losses.bounded import bounded_quantile, correntropy, ramp, rescaled_hinge, roboss, wave
from epinsvm.losses.formula import Formula


@dataclass(eq=False, repr=False)
class RampSVC(MarginSVC):
    """The ramp loss min(u₊, s) of Collobert et al. (2006).

    Parameters
    ----------
    s : float, default=2.0
        The most that a row can cost.
    """

    s: float = 2.0

    def loss(self) -> Loss:
        return Formula.of(ramp, s=check_number("s", self.s, above=0))


@dataclass(eq=False, repr=False)
class RescaledHingeSVC(MarginSVC):
    """The rescaled hinge (1 − e^(−ηu₊)) / (1 − e^−η) of Xu et al. (2017).

    Parameters
    ----------
    eta : float, default=0.5
        How soon the loss levels off. Near 0 it is the hinge.
    """

    eta: float = 0.5

    def loss(self) -> Loss:
        return Formula.of(rescaled_hinge, eta=check_number("eta", self.eta, above=0))


@dataclass(eq=False, repr=False)
class BoundedQuantileSVC(MarginSVC):
    """The bounded quantile loss 1 − 1 / (1 + λ·max(u, −τu)), as in the R package manysvms.

    Parameters
    ----------
    tau : float, default=0.5
        The slope: the price of being right by more than the margin. At least 0.
    lam : float, default=1.0
        λ: how soon the loss levels off.
    """

    tau: float = 0.5
    lam: float = 1.0

    def loss(self) -> Loss:
        return Formula.of(
            bounded_quantile,
            tau=check_number("tau", self.tau, least=0),
            lam=check_number("lam", self.lam, above=0),
        )


@dataclass(eq=False, repr=False)
class CorrentropySVC(MarginSVC):
    """The C-loss 1 − e^(−u²/2σ²) of Singh et al. (2014), scaled so that L(1) = 1.

    Parameters
    ----------
    sigma : float, default=1.0
        The width of the stretch in which it is nearly the squared loss.
    """

    sigma: float = 1.0

    def loss(self) -> Loss:
        return Formula.of(correntropy, sigma=check_number("sigma", self.sigma, above=0))


@dataclass(eq=False, repr=False)
class RoBoSSSVC(MarginSVC):
    """The RoBoSS loss 1 − (au₊ + 1)e^(−au₊) of Akhtar, Tanveer and Arshad.

    Parameters
    ----------
    a : float, default=1.0
        How soon the loss levels off.
    """

    a: float = 1.0

    def loss(self) -> Loss:
        return Formula.of(roboss, a=check_number("a", self.a, above=0))


@dataclass(eq=False, repr=False)
class WaveSVC(MarginSVC):
    """The wave loss (1 − 1 / (1 + λu²e^(au))) / λ of Akhtar, Tanveer and Arshad.

    Parameters
    ----------
    a : float, default=1.5
        How much more it costs to fall short of the margin than to pass it. At least 0.
    lam : float, default=1.0
        λ: no row costs more than 1/λ.
    """

    a: float = 1.5
    lam: float = 1.0

    def loss(self) -> Loss:
        return Formula.of(
            wave, a=check_number("a", self.a, least=0), lam=check_number("lam", self.lam, above=0)
        )
