"""Losses of the shortfall u = 1 − y·f(x), with a file for each family."""

from epinsvm.losses.base import Fit, Loss
from epinsvm.losses.formula import Formula
from epinsvm.losses.sparse import InsensitiveLoss, TruncatedLoss

__all__ = ["Fit", "Formula", "InsensitiveLoss", "Loss", "TruncatedLoss"]
