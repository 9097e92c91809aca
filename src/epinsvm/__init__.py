"""Support vector machines with pinball losses, for scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from epinsvm.estimators import (
        SVC,
        AbsoluteSVC,
        AutoSVC,
        BoundedQuantileSVC,
        Candidates,
        CorrentropySVC,
        EpinSVC,
        ExpectileSVC,
        ExponentialSVC,
        FormulaSVC,
        HuberPinSVC,
        InsensitivePinSVC,
        LinexSVC,
        LogisticSVC,
        MarginSVC,
        PinMarginTwinSVC,
        PinSphereTwinSVC,
        PinSVC,
        PinTwinSVC,
        RampSVC,
        RescaledHingeSVC,
        RoBoSSSVC,
        SmoothPinTwinSVC,
        SquaredHingeSVC,
        SquaredSVC,
        SquaredTwinSVC,
        TruncatedPinSVC,
        TwinSVC,
        UnboundedError,
        WaveSVC,
    )
    from epinsvm.losses import Loss
    from epinsvm.search import PathSearchCV

__version__ = "0.1.0"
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
    "Loss",
    "MarginSVC",
    "PathSearchCV",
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
_HOMES = {"Loss": "losses", "PathSearchCV": "search"}


def __getattr__(name: str) -> Any:
    """Import on first use: the command line and most workflow steps need no scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'epinsvm' has no attribute {name!r}")
    return getattr(import_module(f"epinsvm.{_HOMES.get(name, 'estimators')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
