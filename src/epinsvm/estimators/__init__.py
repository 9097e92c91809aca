"""The scikit-learn classifiers, with a file for each family. Pickles find them by these names."""

from epinsvm.estimators.base import MarginSVC, UnboundedError
from epinsvm.estimators.candidates import Candidates
from epinsvm.estimators.formula import FormulaSVC
from epinsvm.estimators.pinball import SVC, AbsoluteSVC, EpinSVC, PinSVC
from epinsvm.estimators.smooth import HuberPinSVC, SquaredSVC
from epinsvm.estimators.sparse import InsensitivePinSVC, TruncatedPinSVC

__all__ = [
    "SVC",
    "AbsoluteSVC",
    "Candidates",
    "EpinSVC",
    "FormulaSVC",
    "HuberPinSVC",
    "InsensitivePinSVC",
    "MarginSVC",
    "PinSVC",
    "SquaredSVC",
    "TruncatedPinSVC",
    "UnboundedError",
]
