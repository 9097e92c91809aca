"""Whether a sweep would beat SMO on the next line of stops, judged by SMO's work on the last.

Costs are rough nanoseconds, computed from counts so that the choice never depends on a clock.
"""

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.solvers.dual import Dual, Solution

_GROWTH = 1.7  # Of SMO's work from one C to the next.


class Effort:
    def __init__(self) -> None:
        self._smo = self._pivoting = self._setup = 0.0
        self._sides: Floats | None = None

    def record(self, dual: Dual, solution: Solution) -> None:
        beta, n = solution.beta, len(solution.beta)
        sides = 1.0 * (beta >= dual.upper) - (beta <= dual.lower)
        free = n - np.count_nonzero(sides)
        # Each change of side is a pivot, and some more come and go between two stops.
        pivots = 1.2 * np.abs(sides - self._sides).sum() if self._sides is not None else 0
        self._smo += 100_000 + solution.iterations * (150 + 1.3 * free)
        self._pivoting += pivots * (4 * n + 60 * free + 0.4 * free**2) + 0.1 * free * n
        self._setup, self._sides = 3 * n**2 + free**3 / 60, sides

    def favours_sweep(self) -> bool:
        """This also starts the count for the next line."""
        favours = _GROWTH * self._smo > self._pivoting + self._setup
        self._smo = self._pivoting = 0.0
        return favours
