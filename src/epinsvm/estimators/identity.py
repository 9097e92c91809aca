"""When two estimators pose the same problem. Nothing else may decide that they share a result."""

from collections.abc import Hashable
from numbers import Number
from typing import NamedTuple

from epinsvm.losses.base import Loss

_PLAIN = (float, str, int, type(None), Number)


class Setting(NamedTuple):
    C: float
    loss: Loss

    @property
    def identity(self) -> Hashable:
        kind: type = type(self.loss)
        return self.C, kind, identity(vars(self.loss))


class Problem(NamedTuple):
    family: Hashable  # Everything but C and the loss: the kernel, the weights and the solver.
    setting: Setting


def identity(value: object) -> Hashable:
    """Equal for equal plain values. Any other object is equal to itself alone."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    return "object", id(value)
