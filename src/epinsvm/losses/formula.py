"""A plain function as a loss."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Loss


@dataclass(frozen=True, kw_only=True, repr=False)
class Formula(Loss):
    """L(u) = function(u, **arguments)."""

    function: Callable[..., Floats]
    arguments: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, function: Callable[..., Floats], /, **arguments: Any) -> Self:
        """An argument `tau` is also the slope of the pinball model that a fit has to beat."""
        tau = arguments.get("tau")
        slope = float(tau) if isinstance(tau, Real) and 0 < float(tau) < np.inf else 0.0
        return cls(slope, function=function, arguments=arguments)

    def __call__(self, u: Floats) -> Floats:
        # A copy, since the function may work in place.
        return np.asarray(self.function(np.array(u, float), **self.arguments), float)

    def __repr__(self) -> str:
        arguments = "".join(f", {name}={value!r}" for name, value in self.arguments.items())
        return f"{getattr(self.function, '__name__', self.function)}(u{arguments})"
