"""Fit many (C, loss) settings on one kernel matrix, each starting from its neighbour."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.estimators.identity import Setting
from epinsvm.losses.base import slope_limit
from epinsvm.solvers.dual import Dual, Solution, Stops

_SWEEP_FROM = 4  # With fewer slopes, SMO crosses the gaps faster than pivots do.


class Solver(Protocol):
    def solve(self, dual: Dual, start: Solution | None = None) -> Solution: ...
    def sweep(self, first: Dual, last: Dual, stops: Stops) -> bool: ...


class _Leg(NamedTuple):
    """Settings that differ in their slope alone, in the order of the walk."""

    places: Indices
    slopes: Floats


class Route:
    """Distinct settings, and an order to visit them in: a snake of slopes inside C."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        self.settings = settings

    def __len__(self) -> int:
        return len(self.settings)

    @cached_property
    def legs(self) -> list[_Leg]:
        groups = defaultdict(list)
        for place, (C, loss) in enumerate(self.settings):
            shape = [getattr(loss, field.name) for field in fields(loss) if field.name != "slope"]
            groups[type(loss).__name__, *shape, C].append((loss.slope, place))
        legs = []
        for turn, key in enumerate(sorted(groups)):
            slopes, places = zip(*sorted(groups[key], reverse=turn % 2 == 1), strict=True)
            legs.append(_Leg(np.array(places), np.array(slopes)))
        return legs


class PathFit(NamedTuple):
    """A row for each setting. An unbounded one has β = 0 and NaN as its intercept.

    Points passed in a sweep have no objective, gap or iterations of their own.
    """

    beta: Floats
    intercept: Floats
    objective: Floats
    dual_gap: Floats
    iterations: Indices
    converged: Mask

    def among(self, rows: Indices, n_rows: int) -> "PathFit":
        """The same models, as those of some rows of a larger set."""
        beta = np.zeros((len(self.beta), n_rows))
        beta[:, rows] = self.beta
        return self._replace(beta=beta)

    @staticmethod
    def side_by_side(paths: Sequence["PathFit"]) -> "PathFit":
        """One fit whose arrays have a second axis, for the paths."""
        if len(paths) == 1:  # A view: copying β would cost as much as some sweeps.
            return PathFit._make(part[:, None] for part in paths[0])
        return PathFit._make(np.stack(parts, axis=1) for parts in zip(*paths, strict=True))


def fit_path(solver: Solver, y: Floats, weights: Floats, route: Route) -> PathFit:
    """Fit every setting of the route to labels ±1 with positive weights."""
    size = len(route)
    path = PathFit(
        beta=np.zeros((size, len(y))),
        intercept=np.full(size, np.nan),
        objective=np.full(size, np.nan),
        dual_gap=np.full(size, np.nan),
        iterations=np.zeros(size, int),
        converged=np.ones(size, bool),
    )
    start, start_C, limit = None, 1.0, slope_limit(y, weights)
    for leg in route.legs:
        C, loss = route.settings[leg.places[0]]
        costs = C * weights
        places, slopes = leg
        if min(slopes[0], slopes[-1]) < 0:
            bounded = slopes > loss.cap * limit
            places, slopes = places[bounded], slopes[bounded]
        if loss.is_pinball and len(places) >= _SWEEP_FROM:
            first, last = (route.settings[places[end]].loss.dual(y, costs) for end in (0, -1))
            shares = (slopes - slopes[0]) / (slopes[-1] - slopes[0])
            if solver.sweep(first, last, Stops(shares, places, path.beta, path.intercept)):
                continue
        for place in places:
            loss = route.settings[place].loss
            if start and start_C != C:
                start = _rescaled(start, C / start_C, y)
            fit = loss.minimise(solver.solve, y, costs, start)
            solution = fit.solution
            path.beta[place], path.intercept[place] = solution.beta, fit.intercept
            path.objective[place], path.dual_gap[place] = fit.objective, fit.dual_gap
            path.iterations[place], path.converged[place] = solution.iterations, solution.converged
            start, start_C = solution if solution.converged else None, C
    return path


def _rescaled(start: Solution, ratio: float, y: Floats) -> Solution:
    """β grows with C while rows lie on their bounds, and stands still once few do."""
    gains = y @ start.beta > (1 + ratio) / 2 * (start.beta @ start.outputs)
    return start.scaled(ratio) if gains or ratio < 1 else start
