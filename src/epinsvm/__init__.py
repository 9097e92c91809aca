"""Support vector machines with pinball losses, for scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from epinsvm.estimators import (
        SVC,
        AbsoluteSVC,
        Candidates,
        EpinSVC,
        FormulaSVC,
        HuberPinSVC,
        InsensitivePinSVC,
        MarginSVC,
        PinSVC,
        SquaredSVC,
        TruncatedPinSVC,
        UnboundedError,
    )
    from epinsvm.losses import Loss
    from epinsvm.search import PathSearchCV

__version__ = "0.1.0"
__all__ = [
    "SVC",
    "AbsoluteSVC",
    "Candidates",
    "EpinSVC",
    "FormulaSVC",
    "HuberPinSVC",
    "InsensitivePinSVC",
    "Loss",
    "MarginSVC",
    "PathSearchCV",
    "PinSVC",
    "SquaredSVC",
    "TruncatedPinSVC",
    "UnboundedError",
]
_HOMES = {"Loss": "losses", "PathSearchCV": "search"}


def __getattr__(name: str) -> Any:
    """Import on first use: the command line and most workflow steps need no scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'epinsvm' has no attribute {name!r}")
    return getattr(import_module(f"epinsvm.{_HOMES.get(name, 'estimators')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
