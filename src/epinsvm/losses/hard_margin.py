"""C = ∞: the model with the least norm among those without any loss."""

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.losses.base import Fit, Loss, Solve


def hard_margin(loss: Loss, solve: Solve, y: Floats, weights: Floats) -> Fit:
    """Raise C until it no longer holds any β back. The objective is then ½‖w‖²."""
    if loss.is_formula:
        raise ValueError(f"The loss {loss} is a formula, which needs a finite C.")
    start = None
    for C in 100.0 ** np.arange(8):
        fit = loss.minimise(solve, y, C * weights, start)
        start = fit.solution
        if not start.converged:
            break
        if np.abs(start.beta / weights).max() < 1e-3 * C:
            bound = fit.objective - fit.dual_gap
            return Fit(start, fit.intercept, start.half_norm, max(start.half_norm - bound, 0.0))
    raise ValueError("C=inf needs a model that fits every row, and none was found. Use a finite C.")
