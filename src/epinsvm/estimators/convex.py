"""Estimators with a smooth convex loss that is fitted from its formula."""

from dataclasses import dataclass

from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.parameters import check_number
from epinsvm.losses.base import Loss
from epinsvm.losses.convex import expectile, exponential, linex, logistic
from epinsvm.losses.formula import Formula


@dataclass(eq=False, repr=False)
class LinexSVC(MarginSVC):
    """The LINEX loss e^(au) − au − 1 of Ma et al. (2019).

    Parameters
    ----------
    a : float, default=-1.0
        Not 0. Below 0 the loss is linear for rows that fall short; above 0, exponential.
    """

    a: float = -1.0

    def loss(self) -> Loss:
        if self.a == 0:
            raise ValueError("a must not be 0, where the loss is 0 for every row.")
        return Formula.of(linex, a=check_number("a", self.a, least=-20, most=20))


@dataclass(eq=False, repr=False)
class ExpectileSVC(MarginSVC):
    """The expectile loss of Huang, Shi and Suykens (2014): pu² for u ≥ 0, else (1 − p)u².

    Parameters
    ----------
    p : float, default=0.8
        Above 0 and at most 1. At 0.5 it is the squared loss, and at 1 the squared hinge.
    """

    p: float = 0.8

    def loss(self) -> Loss:
        return Formula.of(expectile, p=check_number("p", self.p, above=0, most=1))


@dataclass(eq=False, repr=False)
class LogisticSVC(MarginSVC):
    """The logistic loss log(1 + e^(u − 1)): kernel logistic regression."""

    def loss(self) -> Loss:
        return Formula.of(logistic)


@dataclass(eq=False, repr=False)
class ExponentialSVC(MarginSVC):
    """The exponential loss e^(u − 1), which AdaBoost minimises."""

    def loss(self) -> Loss:
        return Formula.of(exponential)
