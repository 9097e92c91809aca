"""Pinball losses with a flat stretch."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Fit, Loss, Solve, boxed
from epinsvm.solvers.dual import Solution

_TIE = 1e-7  # A row this close to a kink keeps its side, so that rounding cannot make it flip.


@dataclass(frozen=True)
class _SparseLoss(Loss):
    """A pinball loss with a flat stretch, where rows drop out of the model."""

    width: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (
            self.slope >= 0 and 0 <= self.width < math.inf and (self.cap, self.curvature) == (1, 0)
        ):
            raise ValueError(f"{self} needs slope >= 0, width >= 0, cap 1 and no curvature.")


class InsensitiveLoss(_SparseLoss):
    """max(u − ε, 0, −slope·u − ε), with ε = `width`."""

    def __call__(self, u: Floats) -> Floats:
        return (super().__call__(u) - self.width).clip(min=0)

    def rounds(
        self, solve: Solve, y: Floats, costs: Floats, start: Solution | None
    ) -> Iterator[Fit]:
        """The dual has a kink at β = 0: fix each row's side, solve, move the rows stuck at 0."""
        short_kink = self.width
        long_kink = -self.width / self.slope if self.slope else -1.0
        zero = np.zeros(len(y))
        # Both sides at once, as two variables a row: this dual gives b and the gap.
        both = boxed(
            np.tile(y, 2),
            np.concatenate([y * (1 - short_kink), y * (1 - long_kink)]),
            np.concatenate([zero, self.slope * costs]),
            np.concatenate([costs, zero]),
            np.tile(zero, 2),
        )
        long = y * start.beta < 0 if start and self.slope else zero > 0
        while True:
            chosen = np.arange(len(y)) + len(y) * long
            start = solve(both.take(chosen), start)
            beta, outputs = np.zeros(2 * len(y)), np.tile(start.outputs, 2)
            beta[chosen] = start.beta
            intercept = both.intercept(beta, outputs)
            objective = self.objective(y, costs, start, intercept)
            yield Fit(start, intercept, objective, objective - both.objective(beta, outputs))
            # The primal's b can hide a wrong side, where only a few tiny β are free to show it.
            part = both.take(chosen)
            hidden = both.violation(beta, outputs) > part.violation(*start[:2]) + 1e-3
            b = part.intercept(*start[:2]) if hidden else intercept
            shortfall = 1 - y * (start.outputs + b)
            beyond = np.where(long, shortfall - short_kink, long_kink - shortfall) > _TIE
            stuck = beyond & (np.abs(start.beta) <= 1e-9 * costs)
            if not (self.slope and stuck.any()):
                return
            long = long ^ stuck


class TruncatedLoss(_SparseLoss):
    """The pinball loss, flat below u = −s, with s = `width`. It is not convex."""

    def __call__(self, u: Floats) -> Floats:
        return super().__call__(np.maximum(u, -self.width))
