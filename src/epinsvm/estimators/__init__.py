"""The scikit-learn classifiers, with a file for each family. Pickles find them by these names."""

from epinsvm.estimators.auto import AutoSVC
from epinsvm.estimators.base import MarginSVC, UnboundedError
from epinsvm.estimators.bounded import (
    BoundedQuantileSVC,
    CorrentropySVC,
    RampSVC,
    RescaledHingeSVC,
    RoBoSSSVC,
    WaveSVC,
)
from epinsvm.estimators.candidates import Candidates
from epinsvm.estimators.convex import ExpectileSVC, ExponentialSVC, LinexSVC, LogisticSVC
from epinsvm.estimators.formula import FormulaSVC
from epinsvm.estimators.pinball import SVC, AbsoluteSVC, EpinSVC, PinSVC
from epinsvm.estimators.smooth import HuberPinSVC, SquaredHingeSVC, SquaredSVC
from epinsvm.estimators.sparse import InsensitivePinSVC, TruncatedPinSVC
from epinsvm.estimators.twin import (
    PinMarginTwinSVC,
    PinSphereTwinSVC,
    PinTwinSVC,
    SmoothPinTwinSVC,
    SquaredTwinSVC,
    TwinSVC,
)

__all__ = [
    "SVC",
    "AbsoluteSVC",
    "AutoSVC",
    "BoundedQuantileSVC",
    "Candidates",
    "CorrentropySVC",
    "EpinSVC",
    "ExpectileSVC",
    "ExponentialSVC",
    "FormulaSVC",
    "HuberPinSVC",
    "InsensitivePinSVC",
    "LinexSVC",
    "LogisticSVC",
    "MarginSVC",
    "PinMarginTwinSVC",
    "PinSVC",
    "PinSphereTwinSVC",
    "PinTwinSVC",
    "RampSVC",
    "RescaledHingeSVC",
    "RoBoSSSVC",
    "SmoothPinTwinSVC",
    "SquaredHingeSVC",
    "SquaredSVC",
    "SquaredTwinSVC",
    "TruncatedPinSVC",
    "TwinSVC",
    "UnboundedError",
    "WaveSVC",
]
